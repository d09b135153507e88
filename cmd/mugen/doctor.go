package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"mugen/internal/model/claudecode"
	"mugen/internal/prompt/rules"
	"mugen/internal/store"
	"mugen/internal/sys/proc"
	"mugen/internal/sys/safetext"
	"mugen/internal/tool"
	"mugen/internal/tool/device"
	"mugen/internal/tool/mcplink"
)

const doctorTimeout = 30 * time.Second

func doctorCommand(s *settings) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix what is wrong",
		Args:  takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, cancel := context.WithTimeout(cmd.Context(), doctorTimeout)
			defer cancel()
			d := doctor{settings: s, out: cmd.OutOrStdout(), groups: proc.NewGroups("")}
			defer d.groups.Close()
			d.backend(ctx)
			d.dataDir()
			d.terminal()
			d.tmux(ctx)
			d.links(ctx)
			if d.faults > 0 {
				return fmt.Errorf("%d to fix", d.faults)
			}
			return nil
		},
	}
}

// A doctor prints a line for each thing that it checks.
type doctor struct {
	*settings
	out    io.Writer
	groups *proc.Groups
	faults int
}

// report prints what was found, or the fault, which names its own fix.
func (d *doctor) report(topic, found string, fault error) {
	mark := "✓"
	if fault != nil {
		mark, found = "✗", fault.Error()
		d.faults++
	}
	fmt.Fprintf(d.out, "%s %-9s %s\n", mark, topic, safetext.Clean(found))
}

func (d *doctor) backend(ctx context.Context) {
	backend, _ := newBackend(d.settings, d.groups)
	defer backend.Close()
	if claude, ok := backend.(*claudecode.Backend); ok {
		version, err := claude.Version(ctx)
		d.report("claude", version, err)
		if err != nil {
			return
		}
	}
	account, err := backend.Account(ctx)
	if !d.api && d.apiKey != "" {
		account.Payer += "; ANTHROPIC_API_KEY is only used with --api"
	}
	if err != nil && !d.api && keychainLocked(ctx) {
		err = fmt.Errorf("the Keychain is locked, as it is over ssh, and Claude Code keeps its sign-in there: "+
			"run security unlock-keychain. Until then: %w", err)
	}
	d.report("account", account.Payer, err)
}

// keychainLocked asks macOS. Elsewhere there is no such program, and no Keychain.
func keychainLocked(ctx context.Context) bool {
	const interactionNotAllowed = 36
	err := exec.CommandContext(ctx, "security", "show-keychain-info").Run()
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == interactionNotAllowed
}

func (d *doctor) dataDir() {
	found, err := describeDataDir(d.dir)
	d.report("data dir", d.dir+": "+found, err)
	text, err := rules.Read(d.rules)
	d.report("rules", fmt.Sprintf("%s: %d bytes", d.rules, len(text)), err)
}

func describeDataDir(dir string) (string, error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "will be made at the first start", nil
	case err != nil:
		return "", fmt.Errorf("%w: fix that, or set MUGEN_DIR", err)
	case !info.IsDir() || unix.Access(dir, unix.W_OK) != nil:
		return "", fmt.Errorf("%s is not a directory that you can write to: fix that, or set MUGEN_DIR", dir)
	case info.Mode().Perm()&0o077 != 0:
		return "", fmt.Errorf("other users can look into %s: run chmod 700 on it", dir)
	}
	st, err := store.OpenReader(dir, nil)
	if err != nil {
		return "", fmt.Errorf("%w: run mugen check", err)
	}
	defer st.Close()
	return fmt.Sprintf("%d messages; mugen check verifies them", st.Count()), nil
}

func (d *doctor) terminal() {
	name := os.Getenv("TERM")
	locale := cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))
	switch {
	case name == "" || name == "dumb":
		d.report("terminal", "none that can show the full screen; line mode, pipes and -p work", nil)
	case !strings.Contains(strings.ReplaceAll(strings.ToUpper(locale), "-", ""), "UTF8"):
		d.report("terminal", "", fmt.Errorf("the locale %q is not UTF-8, so tmux and mosh garble mugen's symbols: export LANG=C.UTF-8", locale))
	default:
		d.report("terminal", name+", "+locale, nil)
	}
}

func (d *doctor) tmux(ctx context.Context) {
	out, err := exec.CommandContext(ctx, "tmux", "-V").Output()
	version := strings.TrimSpace(string(out))
	var major, minor int
	_, parseErr := fmt.Sscanf(version, "tmux %d.%d", &major, &minor)
	switch {
	case err != nil:
		d.report("tmux", "not installed; only needed to keep mugen running between visits", nil)
	case parseErr == nil && major*100+minor < 302:
		d.report("tmux", "", fmt.Errorf("%s cannot pass on Shift-Enter: install 3.2 or later, or use Alt-Enter", version))
	default:
		d.report("tmux", version, nil)
	}
}

func (d *doctor) links(ctx context.Context) {
	servers := mcplink.Open(d.dir, d.groups)
	defer servers.Close()
	devices, err := device.Check(ctx, d.deviceConfig(d.groups))
	d.report("device", device.LocalName()+": this computer", err)
	d.reportLinks("device", devices)
	servers.AwaitFirstDial(ctx)
	d.reportLinks("mcp", servers.Links())
}

func (d *doctor) reportLinks(topic string, links []tool.Link) {
	for _, link := range links {
		if found := link.Name + ": " + link.State; link.Up {
			d.report(topic, found, nil)
		} else {
			d.report(topic, "", errors.New(found))
		}
	}
}
