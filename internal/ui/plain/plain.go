// Package plain is mugen without the full screen: driven from a pipe, asked one
// thing with -p, or talked to line by line. It writes no escape codes.
package plain

import (
	"context"
	"errors"
	"io"
	"strings"

	"mugen/internal/hub/proto"
	"mugen/internal/store"
	"mugen/internal/ui/command"
)

// Config connects a front end to a hub, and to the outside.
type Config struct {
	Hub      proto.Conn
	Runner   *command.Runner
	Store    *store.Store
	In       io.Reader
	Out, Err io.Writer
}

// ErrReported says that something failed, and the user has been told.
var ErrReported = errors.New("failed")

// Pipe sends each line of input once the turn before it has ended, and prints
// what is logged. It returns when the input has ended and the work is done.
func Pipe(ctx context.Context, c Config) error {
	s := newSession(c, &printer{entries: true, users: true})
	inputs := readInputs(ctx, decode(c.In))
	for {
		in, ok, err := s.nextInput(inputs)
		if err != nil {
			return err
		}
		if !ok {
			return s.outcome(s.until(func() bool { return !s.status.Busy() && !s.status.Summarizing }))
		}
		if !in.blank() && s.run(ctx, in) {
			return s.outcome(nil)
		}
	}
}

// Once carries out text, with all the input as data to go with it, and prints
// the final reply.
func Once(ctx context.Context, c Config, text string) error {
	s := newSession(c, &printer{})
	all, _, err := s.nextInput(readAll(decode(c.In)))
	if err != nil {
		return err
	}
	s.entries = strings.HasPrefix(text, "!") // a command has no reply, only its result
	s.run(ctx, input{text: text, piped: all.text, err: all.err})
	err = s.until(func() bool { return !s.status.Busy() })
	if s.reply != "" && err == nil && !s.failed {
		s.print(s.reply)
	}
	return s.outcome(err)
}

// Lines talks with a person, who may type while mugen works.
func Lines(ctx context.Context, c Config) error {
	s := newSession(c, &printer{entries: true, streams: true})
	if err := s.until(func() bool { return s.status.Ready }); err != nil {
		return err
	}
	s.print(s.Runner.Status() + "\n" + `Type a message, or /help. A line of """ starts a long message, and another ends it.`)
	inputs := readInputs(ctx, c.In)
	for s.broken == nil {
		if s.current() && s.ready() {
			s.prompt()
		}
		select {
		case e, ok := <-s.Hub.Events():
			if !ok {
				return proto.ErrClosed
			}
			s.take(e)
		case in, ok := <-inputs:
			s.prompted = false
			if !ok || !in.blank() && s.run(ctx, in) {
				return nil
			}
		}
	}
	return s.outcome(s.until(s.ready))
}
