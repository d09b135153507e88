package scenario_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
)

const renewedToken = "dummy-renewed-refresh-token"

// A signInService answers all of Claude Code's HTTPS requests, on loopback. It
// renews a sign-in when told to, and knows nothing else.
type signInService struct {
	asked, answer chan struct{}
}

func (s *signInService) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/v1/oauth/token" {
		http.NotFound(w, r)
		return
	}
	_, _ = io.Copy(io.Discard, r.Body)
	s.asked <- struct{}{}
	select {
	case <-s.answer:
		fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"expires_in":28800,"scope":"user:inference user:profile"}`, fakeapi.PlanToken, renewedToken)
	case <-r.Context().Done():
	}
}

// signInService takes the plan's token out of the environment, and puts the
// service in place as the proxy for HTTPS.
func (u *user) signInService() *signInService {
	s := &signInService{asked: make(chan struct{}, 100), answer: make(chan struct{})}
	secure := httptest.NewTLSServer(s)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		server, err := net.Dial("tcp", secure.Listener.Addr().String())
		if err != nil {
			return
		}
		defer server.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go io.Copy(client, server) //nolint:errcheck // ends when either side closes
		_, _ = io.Copy(server, client)
	}))
	u.Cleanup(secure.Close)
	u.Cleanup(secure.CloseClientConnections)
	u.Cleanup(proxy.Close)
	u.export("CLAUDE_CODE_OAUTH_TOKEN=", "HTTPS_PROXY="+proxy.URL, "NO_PROXY=127.0.0.1", "NODE_TLS_REJECT_UNAUTHORIZED=0")
	return s
}

func (u *user) claudeFile(name string) string { return filepath.Join(u.home, ".claude", name) }

// saveSignIn stores a plan's sign-in as Claude Code does.
func (u *user) saveSignIn(expires time.Time) {
	u.write(u.claudeFile(".credentials.json"), fmt.Sprintf(`{"claudeAiOauth":{"accessToken":%q,"refreshToken":"dummy-refresh-token",`+
		`"expiresAt":%d,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`, fakeapi.PlanToken, expires.UnixMilli()))
}

// script writes a program, and returns its path.
func (u *user) script(name, text string) string {
	path := filepath.Join(u.home, "bin", name)
	syscall.ForkLock.RLock() // a child that inherited the open file would make it unrunnable
	defer syscall.ForkLock.RUnlock()
	u.write(path, "#!/bin/sh\n"+text+"\n")
	u.must(os.Chmod(path, 0o700))
	return path
}

// wrapClaude has a prelude run before Claude Code.
func (u *user) wrapClaude(prelude string) {
	u.export("MUGEN_CLAUDE=" + u.script("claude", fmt.Sprintf("%s\nexec %q \"$@\"", prelude, testkit.Claude(u))))
}

func TestEndingMugenWhileTheSignInIsRenewedKeepsIt(t *testing.T) {
	t.Parallel()
	const (
		onlyQueries = `[ "$1" = -p ] && exec sleep 600`
		onlyTurns   = `[ "$1" = -p ] || { echo '{"loggedIn":true,"authMethod":"claude.ai"}'; exit; }`
	)
	for name, c := range map[string]struct {
		prelude string
		signal  syscall.Signal
		args    []string
		renewal time.Duration // outlasts the grace that the signal would leave
	}{
		"the sign-in check, TERM": {onlyQueries, syscall.SIGTERM, nil, 3 * time.Second},
		"the sign-in check, KILL": {onlyQueries, syscall.SIGKILL, nil, time.Second},
		"the doctor, INT":         {onlyQueries, syscall.SIGINT, []string{"doctor"}, 3 * time.Second},
		"a turn's process, HUP":   {onlyTurns, syscall.SIGHUP, nil, 6 * time.Second},
		// Claude Code ends by itself two seconds after its input does.
		"a turn's process, KILL": {onlyTurns, syscall.SIGKILL, nil, 700 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			onOne(t, "claude", func(u *user) {
				service := u.signInService()
				u.saveSignIn(time.Now().Add(-time.Hour))
				u.wrapClaude(c.prelude)
				mugen := u.start(c.args...)
				<-service.asked
				family := mugen.descendants()
				u.must(mugen.cmd.Process.Signal(c.signal))
				time.Sleep(c.renewal)
				close(service.answer)
				<-mugen.exited
				u.awaitGone(family...)
				u.wantIn(u.read(u.claudeFile(".credentials.json")), renewedToken)
			})
		})
	}
}

func TestWithAKeyAndNoClaudeCodeBothWaysAreNamed(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		u.export("MUGEN_CLAUDE="+filepath.Join(u.home, "claude"), "ANTHROPIC_API_KEY="+fakeapi.Key)
		for _, args := range [][]string{{"-p", "hello"}, {"doctor"}} {
			u.wantIn(u.fail("", args...), "mugen --api", "npm install -g @anthropic-ai/claude-code")
		}
	})
}

func TestTheDoctorNamesALockedKeychain(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		security := u.script("security", `[ "$1" = show-keychain-info ] && [ -e "$0.locked" ] && exit 36; exit 0`)
		u.export("CLAUDE_CODE_OAUTH_TOKEN=", "PATH="+filepath.Dir(security)+":"+os.Getenv("PATH"))
		if printed := u.fail("", "doctor"); strings.Contains(printed, "Keychain is locked") {
			u.Errorf("with the Keychain open:\n%s", printed)
		}
		u.write(security+".locked", "")
		u.wantIn(u.fail("", "doctor"), "Keychain is locked", "security unlock-keychain", "1 to fix")
	})
}
