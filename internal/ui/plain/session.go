package plain

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"mugen/internal/hub/proto"
	"mugen/internal/ui/command"
)

// A session follows a hub's events.
type session struct {
	Config
	*printer
	status proto.Status
	next   int // the id of the first message of the chat that the printer has not had

	ticket proto.Ticket // of the last input
	reply  string       // to that
	failed bool
	gaveUp bool // at a plan's limit
}

func newSession(c Config, p *printer) *session {
	p.out, p.err = c.Out, c.Err
	return &session{Config: c, printer: p, status: proto.Status{Version: -1}}
}

// ready reports whether mugen is ready for the next line.
func (s *session) ready() bool {
	return s.status.Ready && s.status.Turn.Phase == proto.Idle && len(s.status.Shells) == 0
}

// current reports whether every event so far has been taken.
func (s *session) current() bool { return s.status.Version == s.Hub.Status().Version }

// until takes events until the hub's present status meets a condition. A script
// waits neither for room on the disk nor for a plan's limit to reset.
func (s *session) until(met func() bool) error {
	for !s.current() || !met() {
		e, ok := <-s.Hub.Events()
		if !ok {
			return proto.ErrClosed
		}
		s.take(e)
		if s.status.DiskFault != "" && !s.streams {
			return ErrReported
		}
	}
	if s.gaveUp {
		return ErrReported
	}
	return nil
}

// nextInput returns the next input once mugen is ready for it. There is none
// after the last, or once nobody reads the output.
func (s *session) nextInput(inputs <-chan input) (in input, ok bool, err error) {
	for {
		if err := s.until(s.ready); err != nil || s.broken != nil {
			return input{}, false, err
		}
		select {
		case e, ok := <-s.Hub.Events():
			if !ok {
				return input{}, false, proto.ErrClosed
			}
			s.take(e)
		case in, ok := <-inputs:
			return in, ok, s.until(s.ready) // a report may just have begun a turn
		}
	}
}

func (s *session) take(event proto.Event) {
	switch e := event.(type) {
	case proto.Status:
		s.changed(s.status, e)
		s.status, s.next = e, e.Messages
	case proto.Logged:
		s.logged(e.Agent, e.Message)
		if e.Agent == "" {
			s.next = e.Message.End()
		}
	case proto.Missed:
		s.catchUp(e.Messages)
	case proto.GaveUp:
		if !s.gaveUp {
			s.warn(e.Text)
		}
		s.gaveUp = true
	case proto.TurnEnded:
		s.turnEnded(e)
	default:
		s.event(e)
	}
}

// catchUp prints from the log the chat's messages before an id.
func (s *session) catchUp(end int) {
	for s.next < end {
		m, err := s.Store.Message(s.next)
		if err != nil {
			s.warn(err.Error())
			s.failed = true
			break
		}
		s.logged("", m)
		s.next = m.End()
	}
	s.endStream()
}

func (s *session) turnEnded(e proto.TurnEnded) {
	if slices.Contains(e.Tickets, s.ticket) {
		s.reply = e.Reply
	}
	if !e.Reason.Failed() {
		return
	}
	s.failed = true
	if !s.entries && e.Reason != proto.UsageLimit { // or else a note, or GaveUp, has said it
		s.warn("No reply: " + e.Failure + ".")
	}
}

// run carries out an input, prints how it went, and reports whether to leave.
func (s *session) run(ctx context.Context, in input) (quit bool) {
	if !utf8.ValidString(in.text) || !utf8.ValidString(in.piped) {
		s.warn("the input is not UTF-8, so some of its characters are replaced: convert it first, with iconv for one")
	}
	var outcome command.Outcome
	err := in.err
	if err == nil {
		outcome, err = s.Runner.RunPiped(ctx, in.text, in.piped)
	}
	s.ticket = outcome.Ticket
	switch {
	case errors.Is(err, &proto.Error{Code: proto.DiskFault}) && s.status.DiskFault == "":
		s.failed = true // the next status has the same words
	case err != nil:
		s.warn(err.Error())
		s.failed = true
	case outcome.Copy != "" || outcome.ToggleMouse:
		s.warn("that command needs the full screen")
	default:
		s.show(outcome)
	}
	return err == nil && outcome.Quit
}

// outcome returns the error that the session ends with.
func (s *session) outcome(err error) error {
	if err == nil && s.failed {
		err = ErrReported
	}
	return cmp.Or(s.broken, err)
}
