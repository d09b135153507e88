// Package plain is mugen without the full screen: driven from a pipe, asked one
// thing with -p, or talked to line by line. It writes no escape codes.
package plain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"mugen/internal/hub"
	"mugen/internal/ui/command"
)

// Config connects a front end to a hub, and to the outside.
type Config struct {
	Hub      *hub.Hub
	Runner   *command.Runner
	In       io.Reader
	Out, Err io.Writer
}

// ErrReported says that something failed, and the user has been told.
var ErrReported = errors.New("failed")

// A session follows a hub's events.
type session struct {
	Config
	*printer
	status hub.Status
	reply  string
	failed bool
	gaveUp bool // at a plan's limit
}

func newSession(c Config, p *printer) *session {
	p.out, p.err = c.Out, c.Err
	return &session{Config: c, printer: p}
}

// Pipe sends each line of input once the turn before it has ended, and prints
// what is logged. It returns when the input has ended and the work is done.
func Pipe(ctx context.Context, c Config) error {
	s := newSession(c, &printer{entries: true, users: true})
	inputs := readInputs(ctx, decode(c.In))
	for {
		if err := s.until(s.ready); err != nil {
			return err
		}
		select {
		case e, ok := <-s.Hub.Events():
			if !ok {
				return hub.ErrClosed
			}
			s.take(e)
		case in, ok := <-inputs:
			if !ok {
				return s.outcome(s.until(func() bool { return !s.status.Busy() && !s.status.Summarizing }))
			}
			if err := s.until(s.ready); err != nil { // a report may just have begun a turn
				return err
			}
			if !in.blank() && s.run(ctx, in) {
				return s.outcome(nil)
			}
		}
	}
}

// Once sends one message, with the input after it, and prints the final reply.
func Once(ctx context.Context, c Config, text string) error {
	s := newSession(c, &printer{})
	piped, err := readAll(decode(c.In))
	if err != nil {
		return err
	}
	if strings.TrimSpace(piped) != "" {
		text = strings.TrimPrefix(text+"\n\n", "\n\n") + piped
	}
	if err := s.until(s.ready); err != nil {
		return err
	}
	s.entries = strings.HasPrefix(text, "!") // a command has no reply, only its result
	s.run(ctx, input{text: text})
	err = s.until(func() bool { return !s.status.Busy() })
	if s.reply != "" && err == nil && !s.failed {
		s.print(s.reply)
	}
	return s.outcome(err)
}

// Lines talks with a person, who may type while mugen works.
func Lines(ctx context.Context, c Config) error {
	s := newSession(c, &printer{entries: true, streams: true})
	if err := s.until(func() bool { return s.status.Account.Payer != "" }); err != nil {
		return err
	}
	s.print(s.Runner.Status() + "\n" + `Type a message, or /help. A line of """ starts a long message, and another ends it.`)
	inputs := readInputs(ctx, c.In)
	for {
		if s.current() && s.ready() {
			s.prompt()
		}
		select {
		case e, ok := <-s.Hub.Events():
			if !ok {
				return hub.ErrClosed
			}
			s.take(e)
		case in, ok := <-inputs:
			if s.prompted = false; !ok || !in.blank() && s.run(ctx, in) {
				return nil
			}
		}
	}
}

// ready reports whether mugen is ready for the next line.
func (s *session) ready() bool {
	return s.status.Account.Payer != "" && s.status.Turn.Phase == hub.Idle && len(s.status.Shells) == 0
}

// current reports whether every event so far has been taken.
func (s *session) current() bool { return s.status.Version == s.Hub.Status().Version }

// until takes events until the hub's present status meets a condition. A script
// waits neither for room on the disk nor for a plan's limit to reset.
func (s *session) until(met func() bool) error {
	for !s.current() || !met() {
		e, ok := <-s.Hub.Events()
		if !ok {
			return hub.ErrClosed
		}
		if s.take(e); s.status.DiskFault != "" && !s.streams {
			return ErrReported
		}
	}
	if s.gaveUp {
		return ErrReported
	}
	return nil
}

func (s *session) take(event hub.Event) {
	switch e := event.(type) {
	case hub.Status:
		s.changed(s.status, e)
		s.status = e
	case hub.GaveUp:
		if !s.gaveUp {
			s.warn(e.Text)
		}
		s.gaveUp = true
	case hub.TurnEnded:
		s.reply = e.Reply
		if s.failed = s.failed || e.Err != nil; e.Err != nil && !s.entries && !s.gaveUp {
			s.warn(fmt.Sprintf("No reply: %v.", e.Err))
		}
	default:
		s.event(e)
	}
}

// run carries out an input, prints how it went, and reports whether to leave.
func (s *session) run(ctx context.Context, in input) (quit bool) {
	if !utf8.ValidString(in.text) {
		s.warn("the input is not UTF-8, so some of its characters are replaced: convert it first, with iconv for one")
	}
	var outcome command.Outcome
	err := in.err
	if err == nil {
		outcome, err = s.Runner.Run(ctx, in.text)
	}
	switch {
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

func (s *session) outcome(err error) error {
	if err == nil && s.failed {
		return ErrReported
	}
	return err
}
