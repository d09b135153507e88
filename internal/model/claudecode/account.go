package claudecode

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"mugen/internal/model"
)

// queryLimit bounds a question that Claude Code answers without the network.
const queryLimit = 30 * time.Second

// A SignIn is who Claude Code is signed in as, leaving aside any API key in the
// environment or the user's settings, which mugen never lets it use.
type SignIn struct {
	SignedIn  bool   `json:"loggedIn"`
	Method    string `json:"authMethod"` // "claude.ai", "oauth_token" ...
	Email     string `json:"email"`
	Plan      string `json:"subscriptionType"` // "max", "pro" ...
	KeySource string `json:"apiKeySource"`     // set if an API key pays
}

// OnPlan reports whether a plan pays. After a sign-in to the Console, none does.
func (s SignIn) OnPlan() bool { return s.SignedIn && (s.KeySource == "" || s.KeySource == "none") }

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
	if s.Method == "oauth_token" {
		who = cmp.Or(who, "CLAUDE_CODE_OAUTH_TOKEN")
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
	if err := checkKeySource(signIn.KeySource); err != nil {
		return model.Account{}, err
	}
	account := model.Account{Payer: signIn.String() + ", on Claude Code", OnPlan: signIn.OnPlan()}
	if account.OnPlan {
		account.Limits = b.limits.get()
	}
	return account, nil
}

// SignIn asks Claude Code who is signed in. Being signed out is no error.
func (b *Backend) SignIn(ctx context.Context) (SignIn, error) {
	out, err := b.query(ctx, "--settings", setup{}.settings(), "auth", "status", "--json")
	var signIn SignIn
	// It exits 1 when signed out, and a wrapper may print something first.
	status := out[max(bytes.IndexByte(out, '{'), 0):]
	if bytes.Contains(status, []byte(`"loggedIn"`)) && json.NewDecoder(bytes.NewReader(status)).Decode(&signIn) == nil {
		return signIn, nil
	}
	if err == nil {
		err = cannotRun("it does not answer claude auth status as Claude Code does")
	}
	return SignIn{}, err
}

// Version returns Claude Code's version, such as "2.1.358".
func (b *Backend) Version(ctx context.Context) (string, error) {
	out, err := b.query(ctx, "--version")
	version, _, _ := strings.Cut(strings.TrimSpace(string(out)), " ")
	return version, err
}

// query runs Claude Code and returns its output, even if it fails.
func (b *Backend) query(ctx context.Context, args ...string) ([]byte, error) {
	limit := min(queryLimit, b.launcher.Silence)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd, err := b.launcher.command(limited, setup{}, args...)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	var complaint tail
	cmd.Stdout, cmd.Stderr = &out, &complaint
	child, err := b.launcher.Groups.Start(cmd)
	if err == nil {
		defer child.Stop()
		err = child.Wait()
	}
	switch {
	case err == nil:
		return out.Bytes(), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, cannotRun(fmt.Sprintf("no answer in %v", limit))
	}
	return out.Bytes(), cannotRun(complaint.explain(err))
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
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("claude auth %s failed: %w", verb, err)
	}
	return nil
}
