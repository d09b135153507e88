package claudecode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"mugen/internal/model"
	"mugen/internal/sys/proc"
)

const (
	startLimit = 2 * time.Minute // the user's hooks may run first
	closeWait  = 2 * time.Second
)

// A launcher starts processes, and sees that all have ended when it is closed.
type launcher struct {
	Config
	life    context.Context // of every process
	end     context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	closed  bool
	lacking []string // flags that this Claude Code does not know
}

func newLauncher(cfg Config) *launcher {
	l := &launcher{Config: cfg}
	l.life, l.end = context.WithCancel(context.Background())
	return l
}

func (l *launcher) scratchDir() string { return cmp.Or(l.RunDir, os.TempDir()) }

// refreshLock is taken while Claude Code renews its sign-in. The old token works
// only once, so ending it then would sign the user out.
func (l *launcher) refreshLock() proc.Lock {
	dir := cmp.Or(os.Getenv("CLAUDE_SECURESTORAGE_CONFIG_DIR"), l.ConfigDir)
	return proc.Lock(filepath.Join(dir, ".oauth_refresh.lock"))
}

func (l *launcher) setup(req model.Request) setup {
	req.Blocks = nil
	if req.Role == model.Summary || req.Dir == "" {
		req.Dir = l.scratchDir() // Claude Code may tell the model its directory, so one serves all
	}
	quiet := req.Role == model.Summary && l.Transcripts != "all"
	return setup{Request: req, quiet: quiet, transcript: !quiet && l.Transcripts != "none"}
}

var unknownOption = regexp.MustCompile(`unknown option '(--[\w-]+)`)

// open returns a new process that is ready for its first message.
func (l *launcher) open(ctx context.Context, s setup) (*process, error) {
	prompt, err := l.prepare(s)
	if err != nil {
		return nil, model.Failf(model.Unusable, "cannot prepare for Claude Code: %v", err)
	}
	defer os.Remove(prompt)
	user := readUserConfig(l.ConfigDir)
	for {
		p, err := l.start(s, user, prompt)
		if err != nil {
			return nil, err
		}
		err = p.greet(ctx, min(startLimit, l.Silence))
		if err == nil {
			return p, nil
		}
		p.kill()
		if !errors.Is(err, errDied) {
			return nil, err
		}
		exit := p.describeExit()
		flag := unknownOption.FindStringSubmatch(p.child.Stderr.String())
		switch {
		case flag == nil:
			return nil, cannotRun(exit)
		case !slices.Contains(dispensable, flag[1]) || !slices.Contains(p.args, flag[1]):
			return nil, tooOld("it does not know " + flag[1])
		}
		l.mu.Lock()
		l.lacking = append(l.lacking, flag[1])
		l.mu.Unlock()
	}
}

// prepare makes the directories that a process needs, and a file with its
// system prompt, which can be too long for a command line.
func (l *launcher) prepare(s setup) (prompt string, err error) {
	// Not its parent: a data dir that was moved must stay away.
	if err := os.Mkdir(l.scratchDir(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	for _, dir := range []string{s.Dir, cmp.Or(l.DebugDir, s.Dir)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
	}
	prompt, err = filepath.Abs(filepath.Join(l.scratchDir(), "prompt-"+uuid.NewString()))
	if err != nil {
		return "", err
	}
	return prompt, os.WriteFile(prompt, []byte(s.System), 0o600)
}

func (l *launcher) start(s setup, user userConfig, prompt string) (*process, error) {
	session := uuid.NewString()
	options := append(s.options(user), option{"--system-prompt-file", prompt}, option{"--session-id", session})
	var debugLog string
	if l.DebugDir != "" && !s.quiet {
		name := fmt.Sprintf("%s-mugen-%s-%.8s.debug.log", time.Now().Format("2006-01-02_1504"), filepath.Base(s.Dir), session)
		debugLog = filepath.Join(l.DebugDir, name)
		options = append(options, option{"--debug-file", debugLog})
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, proc.ErrClosed
	}
	options = slices.DeleteFunc(options, func(o option) bool { return slices.Contains(l.lacking, o[0]) })
	cmd, err := l.command(context.Background(), s, slices.Concat(options...)...)
	if err != nil {
		return nil, err
	}
	p := &process{setup: s, user: user, lock: l.refreshLock(), silence: l.Silence, debugLog: debugLog}
	err = p.start(l.life, cmd, l.Groups)
	if errors.Is(err, proc.ErrClosed) {
		return nil, err
	}
	if err != nil {
		return nil, cannotRun(err.Error())
	}
	l.running.Go(p.supervise)
	return p, nil
}

// command returns Claude Code with the environment and directory of s.
func (l *launcher) command(ctx context.Context, s setup, args ...string) (*exec.Cmd, error) {
	program, err := exec.LookPath(l.Program)
	if err == nil {
		program, err = filepath.Abs(program) // it is run in another directory
	}
	if notFound, ok := errors.AsType[*exec.Error](err); ok {
		return nil, cannotRun(fmt.Sprintf("%s: %v", notFound.Name, notFound.Err))
	} else if err != nil {
		return nil, cannotRun(err.Error())
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.Dir, s.environ()
	cmd.WaitDelay = drainWait
	return cmd, nil
}

func (l *launcher) close() {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	deadline := time.AfterFunc(closeWait, l.end)
	l.running.Wait()
	deadline.Stop()
	l.end()
}
