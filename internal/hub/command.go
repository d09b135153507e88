package hub

import "mugen/internal/chat"

// A Command is something that a front end asks of the hub with Do.
type Command interface{ command() }

type (
	// Send starts a turn with a message, or has it wait for the running one.
	Send struct {
		Text   string
		Images []string // names from store.AddImage
	}

	// TakeBack withdraws the newest waiting message, which comes back as TakenBack.
	TakeBack struct{}

	// SendNow delivers the waiting messages at once: it cuts the running command,
	// or else stops the turn and starts the next.
	SendNow struct{}

	// StopTurn stops the turn, the goal check, the wait for a plan's limit and
	// the user's own command. Agents go on.
	StopTurn struct{}

	// StopAgent stops one agent.
	StopAgent struct{ Name string }

	// StopAll is StopTurn, and stops every agent too.
	StopAll struct{}

	// SetPick changes the model or its effort from the next turn on.
	SetPick struct{ Pick chat.Pick }

	// SetPlan switches between plan mode and auto mode.
	SetPlan struct{ On bool }

	// SetGoal has mugen work until a check finds the goal met.
	SetGoal struct{ Text string }

	// Halt drops the goal.
	Halt struct{}

	// RunShell runs the user's own command in the directory mugen was started in.
	// It is logged as a user message "!command" and an echo whose Of names that.
	RunShell struct{ Command string }
)

func (Send) command()      {}
func (TakeBack) command()  {}
func (SendNow) command()   {}
func (StopTurn) command()  {}
func (StopAgent) command() {}
func (StopAll) command()   {}
func (SetPick) command()   {}
func (SetPlan) command()   {}
func (SetGoal) command()   {}
func (Halt) command()      {}
func (RunShell) command()  {}
