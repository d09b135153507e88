package hub

import (
	"fmt"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/hub/inbox"
	"mugen/internal/hub/proto"
	"mugen/internal/store"
)

// handle carries out a command, and gives it a ticket.
func (h *Hub) handle(command proto.Command) (receipt proto.Receipt, err error) {
	if h.workers.closing() {
		return receipt, proto.ErrClosed
	}
	h.tickets++
	switch c := command.(type) {
	case proto.Send:
		err = h.send(c, "")
	case proto.SetGoal:
		err = h.setGoal(c)
	case proto.TakeBack:
		receipt.TakenBack, err = h.turn.takeBack(h.saveNow)
	case proto.SendNow:
		if h.turn.run == nil {
			h.shells.cut()
		}
		h.turn.hurry()
	case proto.StopTurn:
		h.stopTurn()
	case proto.StopAgent:
		err = h.agents.stop(c.Name)
	case proto.StopAll:
		h.stopTurn()
		h.agents.stopAll()
		h.stopDeferred()
	case proto.SetPick:
		err = h.setPick(c.Pick)
	case proto.SetPlan:
		h.plan = c.On
	case proto.Halt:
		err = h.turn.haltGoal()
	case proto.RunShell:
		err = h.shells.run(c.Command)
	default:
		err = refusef(proto.Invalid, "%T is not a command", command)
	}
	if err != nil {
		return proto.Receipt{}, err
	}
	if h.journal.Fault() != nil {
		h.outbox.notice("While the disk fails, a stop or a change of mode, model or goal is not saved. If you quit first, the next start will not know of it.")
	}
	receipt.Ticket = h.tickets
	return receipt, nil
}

// send accepts a message only once it is on the disk: in the log or, while the
// model is at work, in the saved state.
func (h *Hub) send(s proto.Send, goal string) error {
	message, err := userMessage(s)
	if err != nil {
		return err
	}
	item := &inbox.Item{Source: inbox.User, Ticket: h.tickets, Message: message, Goal: goal}
	if h.config.Attendance == OneOff {
		item.Source = inbox.OneOff
	}
	return h.turn.accept(item, h.saveNow)
}

func (h *Hub) setGoal(c proto.SetGoal) error {
	if isBlank(c.Text) {
		return refusef(proto.Invalid, "say what the goal is: /goal TEXT")
	}
	return h.send(proto.Send{Text: "/goal " + c.Text, Piped: c.Piped}, c.Text)
}

func (h *Hub) stopTurn() {
	h.shells.stop()
	h.gate.pauseGoal()
	h.turn.stop()
}

// stopDeferred stops the work that a one-off would leave for the next start.
func (h *Hub) stopDeferred() {
	for _, name := range h.deferred.names() {
		noteStop(h.shared, name)
	}
	h.deferred = h.deferred.stopped()
}

func (h *Hub) setPick(pick chat.Pick) error {
	pick, err := chat.ParsePick(pick.String(), h.pick())
	if err != nil {
		return refusef(proto.Invalid, "%v", err)
	}
	otherModel := pick.Model != h.pick().Model
	h.chosen = pick
	if otherModel { // a limit may be the old model's alone
		h.turn.tryOtherModel()
		h.checker.clearWait()
		for _, a := range h.agents.all {
			a.tryOtherModel()
		}
	}
	return nil
}

// userMessage returns a message as it is to be logged, or why it cannot be.
func userMessage(s proto.Send) (chat.Message, error) {
	m := chat.Message{Kind: chat.User, Text: s.Text, Images: s.Images}
	if !isBlank(s.Piped) {
		if m.Text != "" {
			m.Text += "\n\n"
		}
		m.Piped = strings.Count(m.Text, "\n") + 1
		m.Text += s.Piped
	}
	if isBlank(m.Text) && len(m.Images) == 0 {
		return m, refusef(proto.Invalid, "there is nothing to send")
	}
	if len(m.Text) > chat.MaxMessageBytes {
		return m, refusef(proto.Invalid, "that is over the limit of %d MB: put it in a file, and send its path", chat.MaxMessageBytes>>20)
	}
	for _, name := range m.Images {
		if err := store.CheckImageName(name); err != nil {
			return m, refusef(proto.Invalid, "%v", err)
		}
	}
	return m, nil
}

func refusef(code proto.Code, format string, args ...any) error {
	return &proto.Error{Code: code, Text: fmt.Sprintf(format, args...)}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
