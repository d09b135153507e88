// Package claudecode runs conversations on Claude Code, which a Claude plan pays for.
//
// Each conversation has a `claude -p` process to itself, which speaks JSON a
// line on its stdin and stdout. Claude Code runs the tool loop, and calls
// mugen's tools over MCP on those same pipes.
//
//	Backend       takes a process from the pool or starts one, and replaces one that fails
//	pool          the spare for the next turn, and rewound processes for summaries
//	launcher      command lines, and the life of every process
//	payer         who a process would bill and where it would send, checked before any message
//	conversation  one process's events, turned into calls on the host
//	recap         what has happened so far, for a process that has to take over
package claudecode

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"mugen/internal/model"
	"mugen/internal/sys/home"
	"mugen/internal/sys/proc"
)

// Config says how to run Claude Code. Every field may be left out.
type Config struct {
	Program     string // default "claude"
	RunDir      string // holds limits.json and scratch files
	Transcripts string // which calls Claude Code saves: "chat" (the default), "all" or "none"
	DebugDir    string // where Claude Code writes debug logs
	ConfigDir   string // Claude Code's own; default $CLAUDE_CONFIG_DIR, or ~/.claude
	Groups      *proc.Groups

	Idle    time.Duration // how long an unused process is kept; default a minute
	Silence time.Duration // how long to wait for an event; default ten minutes
}

// Backend is the model.Backend for Claude Code.
type Backend struct {
	launcher *launcher
	pool     pool
	limits   limits
	// noMark is set once the service has refused our cache mark. It allows four,
	// and some versions of Claude Code use them all.
	noMark atomic.Bool
}

// New returns a backend. It starts nothing yet.
func New(cfg Config) *Backend {
	cfg.Program = cmp.Or(cfg.Program, "claude")
	usual, _ := home.Expand("~/.claude") // without a home there are no settings
	cfg.ConfigDir = cmp.Or(cfg.ConfigDir, os.Getenv("CLAUDE_CONFIG_DIR"), usual)
	cfg.Idle = cmp.Or(cfg.Idle, time.Minute)
	cfg.Silence = cmp.Or(cfg.Silence, 10*time.Minute)
	if cfg.Groups == nil {
		cfg.Groups = proc.NewGroups("")
	}
	return &Backend{launcher: newLauncher(cfg), pool: pool{idle: cfg.Idle}, limits: limits{dir: cfg.RunDir}}
}

// Converse implements model.Backend.
func (b *Backend) Converse(ctx context.Context, req model.Request, host model.Host) error {
	s := b.launcher.setup(req)
	soFar := &recap{Host: host}
	p := b.pool.take(ctx, s)
	for replaced := false; ; p = nil {
		reused, opening := p != nil, b.withoutRefusedMark(req.Blocks)
		err := b.attempt(ctx, p, s, slices.Concat(opening, soFar.blocks()), soFar)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errMarkRefused) && slices.ContainsFunc(opening, isMarked):
			b.noMark.Store(true)
		case reused && (errors.Is(err, errDied) || errors.Is(err, errNoSignIn)):
			// It died in the pool, or was started before the user signed in.
		case errors.Is(err, errDied) && !replaced && req.Role != model.Summary:
			replaced = true
		default:
			return asFailure(err)
		}
	}
}

// attempt runs a conversation on p, or on a new process if p is nil.
func (b *Backend) attempt(ctx context.Context, p *process, s setup, opening []model.Block, host model.Host) (err error) {
	if p == nil {
		p, err = b.launcher.open(ctx, s)
		if err != nil {
			return err
		}
	}
	c := newConversation(p, host, &b.limits)
	err = c.run(ctx, opening)
	switch cause := model.CauseOf(err); {
	case !c.atRest():
		p.kill()
	case s.reusable() && cause != model.Unusable && cause != model.Rejected:
		// After a rejection Claude Code lays its requests out differently.
		b.pool.put(s, func() *process { return p.rewound(c.inbox.first, c.inbox.last) })
	default:
		p.finish()
	}
	return err
}

func isMarked(block model.Block) bool { return block.Mark }

func (b *Backend) withoutRefusedMark(blocks []model.Block) []model.Block {
	if !b.noMark.Load() {
		return blocks
	}
	blocks = slices.Clone(blocks)
	for i := range blocks {
		blocks[i].Mark = false
	}
	return blocks
}

// Warm implements model.Backend: it starts a process, unless one is waiting.
func (b *Backend) Warm(req model.Request) {
	s := b.launcher.setup(req)
	b.pool.ensure(s, func() *process {
		p, _ := b.launcher.open(context.Background(), s) // Converse will meet the error again, and report it
		return p
	})
}

// Close gives the processes a moment to finish their transcripts and hooks,
// and then ends them.
func (b *Backend) Close() error {
	b.pool.close()
	b.launcher.close()
	return nil
}
