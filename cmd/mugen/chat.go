package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mugen/internal/hub"
	"mugen/internal/sys/rescue"
	"mugen/internal/ui/plain"
	"mugen/internal/ui/screen"
)

// linkWait is how long a script's first turn waits for devices and MCP servers.
// A person's never does: they connect while the first message is typed.
const linkWait = 2 * time.Second

// A frontEnd is what a person or a script sees of a running chat.
type frontEnd func(ctx context.Context, h *house) error

// runChat is mugen itself, with the front end that fits how it was started.
func runChat(cmd *cobra.Command, s *settings) error {
	attendance, front := chooseFrontEnd(cmd, s)
	h, err := openHouse(s, attendance)
	if err != nil {
		return err
	}
	defer h.close()

	ctx, stop := context.WithCancel(cmd.Context())
	var running sync.WaitGroup
	var hubErr error
	if attendance != hub.Person {
		h.awaitLinks(ctx, linkWait)
		h.hub.Typing("")
	}
	running.Go(func() {
		defer rescue.Terminal()
		hubErr = h.hub.Run(ctx)
	})
	running.Go(func() {
		defer rescue.Terminal()
		h.index.Follow(ctx)
	})

	err = front(ctx, h)
	stop()
	for range h.hub.Events() { // the hub ends once its events are read
	}
	running.Wait()
	if hubErr != nil || errors.Is(err, hub.ErrClosed) && attendance == hub.Person {
		return hubErr
	}
	return err
}

func chooseFrontEnd(cmd *cobra.Command, s *settings) (hub.Attendance, frontEnd) {
	typed := term.IsTerminal(int(os.Stdin.Fd()))
	connect := func(h *house, in io.Reader) plain.Config {
		return plain.Config{Hub: h.hub, Runner: h.runner, In: in, Out: os.Stdout, Err: os.Stderr}
	}
	switch message := cmd.Flag("print"); {
	case message.Changed:
		var piped io.Reader = os.Stdin
		if typed {
			piped = strings.NewReader("")
		}
		return hub.Errand, func(ctx context.Context, h *house) error {
			return plain.Once(ctx, connect(h, piped), message.Value.String())
		}
	case !typed:
		return hub.Script, func(ctx context.Context, h *house) error { return plain.Pipe(ctx, connect(h, os.Stdin)) }
	case s.plain || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(os.Stdout.Fd())):
		return hub.Person, func(ctx context.Context, h *house) error { return plain.Lines(ctx, connect(h, os.Stdin)) }
	default:
		return hub.Person, func(ctx context.Context, h *house) error {
			return screen.Run(ctx, screen.Config{Hub: h.hub, Runner: h.runner, Store: h.store, Dir: h.startDir, NoColor: s.noColor})
		}
	}
}
