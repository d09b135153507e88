package proto

import "mugen/internal/chat"

// A Command is something that a front end asks of the hub.
type Command interface{ command() }

type (
	// Send starts a turn with a message, or has it wait for the running one.
	Send struct {
		Text   string   `json:"text"`
		Images []string `json:"images,omitempty"` // names from store.AddImage
		Piped  string   `json:"piped,omitempty"`  // data to go with it, which is not the user's words
	}

	// SetGoal sends a goal as a message. From its delivery on, mugen works until
	// a check finds the goal met.
	SetGoal struct {
		Text  string `json:"text"`
		Piped string `json:"piped,omitempty"`
	}

	// TakeBack withdraws the newest waiting message, as if it had not been sent.
	// The receipt has it.
	TakeBack struct{}

	// SendNow delivers the waiting messages at once: it cuts the running command,
	// or else stops the turn and starts the next.
	SendNow struct{}

	// StopTurn stops the turn, the goal, the wait for a plan's limit and the
	// user's own commands. Agents go on.
	StopTurn struct{}

	// StopAgent stops one agent.
	StopAgent struct {
		Name string `json:"name"`
	}

	// StopAll is StopTurn, and stops every agent too.
	StopAll struct{}

	// SetPick changes the model or its effort from the next turn on. Work that
	// waits for a plan's limit tries a new model at once.
	SetPick struct {
		Pick chat.Pick `json:"pick"`
	}

	// SetPlan switches between plan mode and auto mode.
	SetPlan struct {
		On bool `json:"on"`
	}

	// Halt drops the goal.
	Halt struct{}

	// RunShell runs the user's own command in the directory mugen was started in.
	// It is logged as a user message "!command" and an echo whose Of names that.
	RunShell struct {
		Command string `json:"command"`
	}
)

func (Send) command()      {}
func (SetGoal) command()   {}
func (TakeBack) command()  {}
func (SendNow) command()   {}
func (StopTurn) command()  {}
func (StopAgent) command() {}
func (StopAll) command()   {}
func (SetPick) command()   {}
func (SetPlan) command()   {}
func (Halt) command()      {}
func (RunShell) command()  {}
