package scenario_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
)

const limitHeader = "anthropic-ratelimit-unified-"

// stranger returns the address of a server that must get no request.
func (u *user) stranger() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if credential := fakeapi.Credential(r.Header); credential != "" {
			u.Errorf("%s was sent with %q", r.URL.Path, credential)
		}
		_, _ = io.Copy(io.Discard, r.Body)
		w.WriteHeader(http.StatusBadRequest)
	}))
	u.Cleanup(server.Close)
	return server.URL
}

func (u *user) claudeSettings(format string, args ...any) {
	u.write(u.claudeFile("settings.json"), fmt.Sprintf(format, args...))
}

func TestAPlansTokenNeverGoesToAnotherCredentialsAddress(t *testing.T) {
	t.Parallel()
	const pair = `{"env":{"ANTHROPIC_BASE_URL":%q,"ANTHROPIC_AUTH_TOKEN":"dummy-gateway-token"}}`
	for name, setUp := range map[string]func(u *user, gateway string){
		"the shell": func(u *user, gateway string) {
			u.export("ANTHROPIC_BASE_URL="+gateway, "ANTHROPIC_AUTH_TOKEN=dummy-gateway-token")
		},
		"settings with a BOM": func(u *user, gateway string) { u.claudeSettings("\ufeff"+pair+"\r\n", gateway) },
		"settings, and the plan's token exported": func(u *user, gateway string) {
			u.claudeSettings(pair, gateway)
			u.export("CLAUDE_CODE_OAUTH_TOKEN=" + fakeapi.PlanToken)
		},
		"a key helper": func(u *user, gateway string) {
			u.claudeSettings(`{"apiKeyHelper":"echo dummy-gateway-key"}`)
			u.export("ANTHROPIC_BASE_URL=" + gateway)
		},
		"the older settings file": func(u *user, gateway string) {
			u.write(filepath.Join(u.home, ".claude.json"), fmt.Sprintf(pair, gateway))
		},
		"a wrapper": func(u *user, gateway string) {
			u.wrapClaude("export ANTHROPIC_AUTH_TOKEN=dummy-gateway-token ANTHROPIC_BASE_URL=" + gateway)
		},
		"a key in the shell and the address in a wrapper": func(u *user, gateway string) {
			u.export("ANTHROPIC_BASE_URL=", "ANTHROPIC_API_KEY=dummy-gateway-key")
			u.wrapClaude("export ANTHROPIC_BASE_URL=" + gateway)
		},
		"a key in a header": func(u *user, gateway string) {
			u.export("ANTHROPIC_BASE_URL="+gateway, "ANTHROPIC_CUSTOM_HEADERS=X-Team: a\r\nX-Api-Key: dummy-gateway-key")
		},
	} {
		t.Run(name, func(t *testing.T) {
			onOne(t, "claude", func(u *user) {
				u.signInService()
				u.saveSignIn(time.Now().Add(time.Hour))
				setUp(u, u.stranger())
				printed := u.fail("", "-p", "hello")
				u.wantIn(printed, "your plan", "mugen --api")
				u.wantNotIn(printed, "dummy-")
			})
		})
	}
}

func TestAnAddressThatIsNotAnthropicsIsShown(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		host := strings.TrimPrefix(u.api.URL, "http://")
		u.export("ANTHROPIC_BASE_URL=")
		u.signInService()
		u.saveSignIn(time.Now().Add(time.Hour))
		u.claudeSettings(`{"env":{"ANTHROPIC_BASE_URL":%q}}`, u.api.URL)
		u.wantIn(u.run("/status\n"), "Max plan, on Claude Code at "+host)

		u.claudeSettings(`{}`)
		u.wantNotIn(u.run("/status\n"), "Claude Code at")
		u.wrapClaude("export ANTHROPIC_BASE_URL=" + u.api.URL)
		u.wantIn(u.try("hello\n").stderr, "with your sign-in, to "+host)
	})
}

func TestAnotherProviderIsNeverBilled(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		u.export("AWS_EC2_METADATA_DISABLED=true", "AWS_REGION=us-east-1", "AWS_BEARER_TOKEN_BEDROCK=dummy-cloud-key")
		u.claudeSettings(`{"env":{"CLAUDE_CODE_USE_MANTLE":"1","ANTHROPIC_BEDROCK_MANTLE_BASE_URL":%q}}`, u.stranger())
		u.run("", "-p", "hello")
		u.lastRequest(fakeapi.Turn)

		// mugen cannot see this switch, and goes by what Claude Code reports.
		u.claudeSettings(`{}`)
		u.wrapClaude("export CLAUDE_CODE_USE_MANTLE=1 ANTHROPIC_BEDROCK_MANTLE_BASE_URL=" + u.api.URL)
		u.wantIn(u.fail("", "-p", "hello"), "would bill the provider mantle")
	})
}

// wantBilled has a turn of two calls, and checks that they are announced and billed.
func (u *user) wantBilled(notice, status string) {
	u.Helper()
	o := u.try("hello\n")
	if n := strings.Count(o.stderr, notice); n != 1 || o.exit != 0 {
		u.Fatalf("mugen exits %d, and says %q %d times:\n%s", o.exit, notice, n, o.stderr)
	}
	u.wantIn(u.run("/status\n"), status)
	usage := u.run("", "usage")
	u.wantIn(usage, "Billed, to an API account or to usage credits: 2 calls")
	u.wantNotIn(usage, "not a bill")
}

func TestUsageCreditsAreAnnouncedAndBilled(t *testing.T) {
	t.Parallel()
	resets := time.Now().Add(time.Hour)
	for name, c := range map[string]struct {
		pick    string
		headers map[string]string
	}{
		"past the limit":   {"opus-5.5", map[string]string{"status": "rejected", "representative-claim": "five_hour", "overage-status": "allowed"}},
		"outside the plan": {"claude-fable-5-2", map[string]string{"overage-status": "allowed", "overage-in-use": "true"}},
		"the fast speed":   {"opus-5.5:medium:fast", nil},
	} {
		t.Run(name, func(t *testing.T) {
			onOne(t, "claude", func(u *user) {
				u.export("MUGEN_PICK=" + c.pick)
				for _, reply := range []fakeapi.Reply{fakeapi.Call("date", "{}"), fakeapi.Say("Done.")} {
					reply = reply.PlanUse(1, resets)
					for name, value := range c.headers {
						reply = reply.Header(limitHeader+name, value)
					}
					u.api.Script(fakeapi.Turn, reply)
				}
				u.wantBilled("billed to your usage credits", "to your usage credits")

				u.export("MUGEN_PICK=opus-5.5")
				u.run("again\n")
				u.wantNotIn(u.run("/status\n"), "usage credits")
				u.wantIn(u.run("", "usage"), "Your plan paid for 1:")
			})
		})
	}
}

func TestAConsoleSignInIsAnnouncedAndBilled(t *testing.T) {
	t.Parallel()
	for name, files := range map[string]map[string]string{
		"a key": {".claude.json": fmt.Sprintf(`{"primaryApiKey":%q}`, fakeapi.Key)},
		"a profile": {
			".config/anthropic/configs/default.json":     `{"version":"1.0","authentication":{"type":"user_oauth"}}`,
			".config/anthropic/credentials/default.json": fmt.Sprintf(`{"version":"1.0","type":"oauth_token","access_token":%q,"expires_at":9999999999}`, fakeapi.Key),
		},
	} {
		t.Run(name, func(t *testing.T) {
			onOne(t, "claude", func(u *user) {
				u.signInService()
				for path, text := range files {
					u.write(filepath.Join(u.home, path), text)
				}
				u.api.Script(fakeapi.Turn, fakeapi.Call("date", "{}"))
				u.wantBilled("signed in to the Console", "API billing")
			})
		})
	}
}

func TestAModelsOwnLimitNamesTheModel(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		limit := fakeapi.LimitReached(time.Now().Add(96*time.Hour)).Header(limitHeader+"representative-claim", "seven_day_opus")
		u.api.Script(fakeapi.Turn, limit)
		u.wantIn(u.fail("hello\n"), "limit for Opus", "/model")
	})
}

func TestAModelThatNeedsCreditsIsNotCalledBusy(t *testing.T) {
	onOne(t, "claude", func(u *user) {
		u.api.Always(fakeapi.Turn, fakeapi.Status(http.StatusTooManyRequests, "Not on this plan.").Code("credits_required"))
		u.wantIn(u.fail("", "-p", "hello"), "needs usage credits", "/model")
		if n := len(u.api.Requests(fakeapi.Turn)); n != 1 {
			u.Errorf("it was asked %d times", n)
		}
	})
}

func TestAFullContextIsSeenBehindAGatewaysServerError(t *testing.T) {
	if !testkit.Long() {
		t.Skip("Claude Code asks again for a minute before it gives the reason")
	}
	onOne(t, "claude", func(u *user) {
		u.api.Always(fakeapi.Turn, fakeapi.Status(http.StatusBadGateway, `upstream: {"message":"prompt is too long: 5 tokens > 4 maximum"}`))
		u.wantIn(u.fail("", "-p", "hello"), "context window")
	})
}

func TestOpeningACopyEndsNoCommandOfTheOriginal(t *testing.T) {
	onOne(t, "api", func(u *user) {
		u.api.Script(fakeapi.Turn, fakeapi.Shell("echo $$ > ~/pid; exec sleep 600"))
		original := u.start()
		original.send("wait")
		var pid int
		original.until("the command", func() bool {
			_, err := fmt.Sscan(strings.Join(lines(filepath.Join(u.home, "pid")), ""), &pid)
			return err == nil
		})
		backup := filepath.Join(u.home, "backup")
		u.must(exec.Command("cp", "-a", u.path(""), backup).Run())
		u.export("MUGEN_DIR=" + backup)
		u.run("/status\n")
		if err := syscall.Kill(pid, 0); err != nil {
			u.Errorf("the original's command: %v", err)
		}
	})
}
