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
	"mugen/internal/hub/proto"
	"mugen/internal/sys/rescue"
	"mugen/internal/ui/plain"
	"mugen/internal/ui/screen"
)

// linkWait is how long a script's first turn waits for devices and MCP servers.
// A person's never does: they connect while the first message is typed.
const linkWait = 2 * time.Second

// A frontEnd is what a person or a script sees of a running chat.
type frontEnd func(ctx context.Context, p *parts, conn proto.Conn) error

// runChat is mugen itself, with the front end that fits how it was started.
func runChat(cmd *cobra.Command, s *settings) error {
	attendance, front := chooseFrontEnd(cmd, s)
	p, err := openParts(s, attendance)
	if err != nil {
		return err
	}
	defer p.close()

	// A signal ends the hub, but not the connection, which has the last events to bring.
	connected, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	conn := p.hub.Connect(connected)

	ctx, stop := context.WithCancel(cmd.Context())
	if attendance != hub.Person {
		p.awaitLinks(ctx, linkWait, cmd.ErrOrStderr())
		conn.Typing("")
	}
	var running sync.WaitGroup
	var hubErr error
	running.Go(func() {
		defer rescue.Terminal()
		hubErr = p.hub.Run(ctx)
	})
	running.Go(func() {
		defer rescue.Terminal()
		p.index.Follow(ctx)
	})

	err = front(ctx, p, conn)
	stop()
	running.Wait()
	if hubErr != nil || errors.Is(err, proto.ErrClosed) && attendance == hub.Person {
		return hubErr
	}
	return err
}

func chooseFrontEnd(cmd *cobra.Command, s *settings) (hub.Attendance, frontEnd) {
	typed := term.IsTerminal(int(os.Stdin.Fd()))
	plainly := func(in io.Reader, run func(context.Context, plain.Config) error) frontEnd {
		return func(ctx context.Context, p *parts, conn proto.Conn) error {
			return run(ctx, plain.Config{
				Hub: conn, Runner: p.runner(s, conn), Store: p.store, In: in, Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr(),
			})
		}
	}
	switch message := cmd.Flag("print"); {
	case message.Changed:
		var piped io.Reader = os.Stdin
		if typed {
			piped = strings.NewReader("")
		}
		return hub.OneOff, plainly(piped, func(ctx context.Context, c plain.Config) error {
			return plain.Once(ctx, c, message.Value.String())
		})
	case !typed:
		return hub.Script, plainly(os.Stdin, plain.Pipe)
	case s.plain || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(os.Stdout.Fd())):
		return hub.Person, plainly(os.Stdin, plain.Lines)
	default:
		return hub.Person, func(ctx context.Context, p *parts, conn proto.Conn) error {
			return screen.Run(ctx, screen.Config{Hub: conn, Runner: p.runner(s, conn), Store: p.store, Dir: p.startDir, NoColor: s.noColor})
		}
	}
}
