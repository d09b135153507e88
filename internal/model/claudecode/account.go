package claudecode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"syscall"
	"time"

	"mugen/internal/model"
	"mugen/internal/sys/proc"
)

// queryLimit is how long mugen waits for the answer to a query.
const queryLimit = 30 * time.Second

// A SignIn is who Claude Code is signed in as, leaving aside any API key in the
// environment or the user's settings, which mugen never lets it use.
type SignIn struct {
	SignedIn bool   `json:"loggedIn"`
	Method   string `json:"authMethod"` // "claude.ai", "oauth_token" ...
	Email    string `json:"email"`
	payer
}

// OnPlan reports whether a plan pays. After a sign-in to the Console, none does.
func (s SignIn) OnPlan() bool {
	unnamedPlan := s.Method == "claude.ai" && cmp.Or(s.KeySource, "none") == "none"
	return s.SignedIn && (s.onPlan() || unnamedPlan)
}

// String says who pays: "me@example.com · Max plan".
func (s SignIn) String() string {
	payment := "Claude plan"
	switch {
	case !s.SignedIn:
		return "not signed in"
	case !s.OnPlan():
		payment = "API billing"
	case s.Plan != "":
		payment = strings.ToUpper(s.Plan[:1]) + s.Plan[1:] + " plan"
	}
	who := s.Email
	if s.hasPlanToken() {
		who = cmp.Or(who, planVariable)
	}
	if who == "" {
		return payment
	}
	return who + " · " + payment
}

// Account implements model.Backend.
func (b *Backend) Account(ctx context.Context) (model.Account, error) {
	signIn, err := b.SignIn(ctx)
	if err != nil {
		return model.Account{}, err
	}
	if !signIn.SignedIn {
		return model.Account{}, notSignedIn("")
	}
	if err := signIn.check(readUserConfig(b.launcher.ConfigDir)); err != nil {
		return model.Account{}, err
	}
	account := model.Account{Payer: signIn.String() + ", on Claude Code", OnPlan: signIn.OnPlan()}
	if gateway := model.Gateway(signIn.address); gateway != "" {
		account.Payer += " at " + gateway
	}
	if account.OnPlan {
		account.Limits = b.limits.get()
	}
	return account, nil
}

// SignIn asks Claude Code who is signed in. Being signed out is no error.
func (b *Backend) SignIn(ctx context.Context) (SignIn, error) {
	user := readUserConfig(b.launcher.ConfigDir)
	out, err := b.query(ctx, "--settings", setup{}.settings(user), "auth", "status", "--json")
	// It exits 1 when signed out, and a wrapper may print something first.
	status := out[max(bytes.IndexByte(out, '{'), 0):]
	var signIn SignIn
	if !bytes.Contains(status, []byte(`"loggedIn"`)) || json.NewDecoder(bytes.NewReader(status)).Decode(&signIn) != nil {
		return SignIn{}, cmp.Or[error](err, cannotRun("it does not answer claude auth status as Claude Code does"))
	}
	signIn.address = user.get(addressVariable)
	if signIn.Method != "oauth_token" {
		return signIn, nil
	}
	// That word stands for any token: a plan's, a gateway's or the Console's.
	if user.get(planVariable) != "" {
		signIn.TokenSource = planVariable
		return signIn, nil
	}
	signIn.payer, err = b.askProcess(ctx)
	return signIn, err
}

// askProcess starts a process only to learn who would pay. It leaves nothing in
// the data dir, which may not exist.
func (b *Backend) askProcess(ctx context.Context) (payer, error) {
	cfg := b.launcher.Config
	cfg.RunDir, cfg.DebugDir, cfg.Transcripts = "", "", "none"
	l := newLauncher(cfg)
	defer l.close()
	p, err := l.open(ctx, l.setup(model.Request{Role: model.Summary}))
	if err != nil {
		return payer{}, err
	}
	p.finish()
	return p.payer, nil
}

// Version returns Claude Code's version, such as "2.1.358".
func (b *Backend) Version(ctx context.Context) (string, error) {
	out, err := b.query(ctx, "--version")
	version, _, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	return version, err
}

// query runs Claude Code and returns its output, even if it fails.
//
// Claude Code may renew its sign-in first, and is signed out for good if it is
// ended meanwhile. So a query is never ended: it runs in a session of its own,
// unknown to the watchdog, and mugen merely stops waiting.
func (b *Backend) query(ctx context.Context, args ...string) ([]byte, error) {
	cmd, err := b.launcher.command(context.Background(), setup{}, args...)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	var stderr proc.Tail
	cmd.Stdout, cmd.Stderr = &out, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Run() }()

	limit := min(queryLimit, b.launcher.Silence)
	select {
	case err := <-exited:
		if err != nil {
			return out.Bytes(), cannotRun(describeExit(err, &stderr))
		}
		return out.Bytes(), nil
	case <-time.After(limit):
		return nil, cannotRun(fmt.Sprintf("no answer in %v", limit))
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Login runs Claude Code's sign-in, which talks to the user.
func (b *Backend) Login(ctx context.Context, in io.Reader, out, errOut io.Writer) error {
	return b.auth(ctx, "login", in, out, errOut)
}

// Logout signs Claude Code out.
func (b *Backend) Logout(ctx context.Context, in io.Reader, out, errOut io.Writer) error {
	return b.auth(ctx, "logout", in, out, errOut)
}

// auth stays in mugen's own process group, since it needs the terminal.
func (b *Backend) auth(ctx context.Context, verb string, in io.Reader, out, errOut io.Writer) error {
	cmd, err := b.launcher.command(ctx, setup{}, "auth", verb)
	if err != nil {
		return err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, errOut
	cmd.Cancel = func() error {
		b.launcher.refreshLock().Await()
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("claude auth %s failed: %w", verb, err)
	}
	return nil
}
