package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strings"
	"sync"
	"time"
	"unicode"

	"mugen/internal/sys/proc"
	"mugen/internal/sys/rescue"
	"mugen/internal/tool"
	"mugen/internal/tool/mcplink"
)

const (
	defaultPatience = 20 * time.Second
	probeTimeout    = 30 * time.Second

	exitNotFound  = 127 // a shell's
	exitSSHFailed = 255
)

// searchPath is where mugen gets installed. ssh runs a command without the
// login files that would put these on PATH.
const searchPath = "$HOME/go/bin:$HOME/.local/bin:$HOME/.nix-profile/bin:$HOME/.local/state/nix/profile/bin:" +
	"/etc/profiles/per-user/$USER/bin:/nix/var/nix/profiles/default/bin:/run/current-system/sw/bin:" +
	"/usr/local/bin:/opt/homebrew/bin"

// Config says where the devices are listed and how they are reached.
type Config struct {
	Dir    string // the data dir
	SSH    string // the program
	Groups *proc.Groups
	// Patience is how long a link may be silent before both ends give it up.
	// Zero is 20 seconds.
	Patience time.Duration
}

// dial starts mugen at the destination.
func (c Config) dial(ctx context.Context, destination string) (*mcplink.Session, error) {
	if !isDestination(destination) {
		return nil, fmt.Errorf("%q is not an ssh destination, such as host, user@host or ssh://user@host:2222", destination)
	}
	patience := cmp.Or(c.Patience, defaultPatience)
	// The login shell may be fish or csh, which agree with sh on single quotes.
	// The echo ends any line that a start-up file has left open.
	farCommand := fmt.Sprintf(`exec sh -c 'echo; PATH="$PATH:%s"; exec mugen device serve %v'`, searchPath, patience)
	session, err := mcplink.Program{
		Groups:   c.Groups,
		Patience: patience,
		Command: []string{
			c.SSH, "-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10",
			"-o", "ServerAliveInterval=10", "-o", "ServerAliveCountMax=3",
			"-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none",
			"--", destination, farCommand,
		},
	}.Dial(ctx)
	if err != nil {
		return nil, withAdvice(err, destination)
	}
	if far := session.Server(); far.Name != serviceName || far.Version != protocolVersion {
		session.Close()
		return nil, errors.New("its mugen is another version: install the same on both computers")
	}
	return session, nil
}

// isDestination refuses whatever ssh could take for an option, or hand to a
// shell in a ProxyCommand.
func isDestination(text string) bool {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-@:/[]%+", r)
	}
	return text != "" && text[0] != '-' && !strings.Contains(text, "@-") && !strings.Contains(text, "/-") &&
		!strings.ContainsFunc(text, odd)
}

// withAdvice adds the next step to a failure to connect.
func withAdvice(err error, destination string) error {
	exit, exited := errors.AsType[*mcplink.ExitError](err)
	switch {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w; install OpenSSH's client, or set MUGEN_SSH", err)
	case exited && exit.Code == exitNotFound:
		return fmt.Errorf("mugen is not installed there: put its binary for that system in ~/.local/bin "+
			"(if the systems match: scp \"$(command -v mugen)\" to there), or install it with Go or Nix; "+
			"then run mugen device add %s", destination)
	case exited && exit.Code == exitSSHFailed:
		return fmt.Errorf("%w; check that ssh %s works with no question asked (a known host, and a key from ssh-copy-id)", err, destination)
	}
	return err
}

// probe connects once, and returns the far host's name.
func (c Config) probe(ctx context.Context, destination string) (host string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, probeTimeout, fmt.Errorf("no answer for %v", probeTimeout))
	defer cancel()
	session, err := c.dial(ctx, destination)
	if err != nil {
		return "", err
	}
	defer session.Close()
	return session.Server().Title, nil
}

// Check tries every device at once. A link that is down says how to fix that.
func Check(ctx context.Context, config Config) ([]tool.Link, error) {
	devices, err := List(config.Dir)
	links := make([]tool.Link, len(devices))
	var probing sync.WaitGroup
	for i, d := range devices {
		probing.Go(func() {
			defer rescue.Terminal()
			_, err := config.probe(ctx, d.Destination)
			links[i] = d.link(err)
		})
	}
	probing.Wait()
	return links, err
}

// link describes the device, given why it is down.
func (d Device) link(err error) tool.Link {
	if err != nil {
		return mcplink.Down(d.Name, err)
	}
	return tool.Link{Name: d.Name, Up: true, State: "ssh " + d.Destination}
}
