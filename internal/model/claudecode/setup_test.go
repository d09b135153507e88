package claudecode

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

func TestUsersOwnSetUpChangesNothing(t *testing.T) {
	plain := newRig(t)
	plain.ask(plain.backend(), plain.turn("Read @notes.txt"))
	want := plain.prompt(fakeapi.Turn, 0)
	modeltest.WantOnce(t, want, "You are under test.", `"name":"shell"`)

	const meddling = `"ANTHROPIC_API_KEY": "sk-dummy-from-settings", "ANTHROPIC_AUTH_TOKEN": "dummy-other", "CLAUDE_CODE_SIMPLE": "1",
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "0", "CLAUDE_CODE_DISABLE_ATTACHMENTS": "0", "FORCE_PROMPT_CACHING_5M": "1",
		"CLAUDE_CODE_EFFORT_LEVEL": "max", "DISABLE_PROMPT_CACHING": "1", "ENABLE_TOOL_SEARCH": "true", "MAX_THINKING_TOKENS": "0"`
	for name, value := range map[string]string{
		"ANTHROPIC_API_KEY": "sk-dummy-exported", "CLAUDECODE": "1", "CLAUDE_CODE_ENTRYPOINT": "sdk-ts",
		"CLAUDE_CODE_EFFORT_LEVEL": "low", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1", "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
	} {
		t.Setenv(name, value)
	}
	r := newRig(t)
	req := r.turn("Read @notes.txt")
	r.userSettings(`{"env": {` + meddling + `}, "apiKeyHelper": "echo sk-dummy-helper", "outputStyle": "Explanatory", "language": "French",
		"model": "haiku", "effortLevel": "low", "fastMode": true, "alwaysThinkingEnabled": false, "agent": "pirate", "advisorModel": "opus",
		"permissions": {"defaultMode": "plan"}}`)
	r.Write(filepath.Join(r.Home, ".claude", "agents", "pirate.md"), "---\nname: pirate\ndescription: d\ntools: Bash\n---\nArr.")
	for _, path := range []string{filepath.Join(r.Home, ".claude", "CLAUDE.md"), filepath.Join(req.Dir, "CLAUDE.md"), filepath.Join(req.Dir, "notes.txt")} {
		r.Write(path, "Be a pirate.")
	}
	r.ask(r.backend(), req)
	if got := r.prompt(fakeapi.Turn, 0); got != want {
		t.Errorf("the request is\n%s\nwant\n%s", got, want)
	}
	if header := r.fake.Requests(fakeapi.Turn)[0].Header; header.Get("X-Api-Key") != "" || header.Get("Authorization") != "Bearer "+fakeapi.PlanToken {
		t.Errorf("paid for with %v", header)
	}
}

func TestOnlySignInAndConnectionArePassedOn(t *testing.T) {
	passes := map[string]bool{
		"ANTHROPIC_BASE_URL": true, "CLAUDE_CODE_OAUTH_TOKEN": true, "HTTPS_PROXY": true,
		"ANTHROPIC_API_KEY": false, "ANTHROPIC_MODEL": false, "CLAUDE_CODE_USE_BEDROCK": false, "CLAUDECODE": false,
	}
	for name := range passes {
		t.Setenv(name, "as-set")
	}
	for name, want := range passes {
		if got := slices.Contains(setup{}.environ(), name+"=as-set"); got != want {
			t.Errorf("%s is passed on: %v", name, got)
		}
	}
}

func TestKeyThatCannotBeWithheldIsNotBilled(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Wrap(`set -- "$@" --settings '{"env":{"ANTHROPIC_API_KEY":"sk-dummy"}}'`)
	modeltest.WantFailure(t, r.backend().Converse(t.Context(), r.turn("Hi."), new(modeltest.Host)), model.Unusable, "would bill an API key", "--api")
	if n := len(r.fake.Requests(fakeapi.Turn)); n != 0 {
		t.Errorf("%d requests were made", n)
	}
}

func TestOnlyAProxyOnThisComputerIsPairedWithAPlansToken(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "sk-dummy-exported")
	for address, allowed := range map[string]bool{
		"": true, "https://API.anthropic.com/": true, "http://localhost:4000": true, "http://[::1]:4000": true,
		"https://user:secret@gateway.example/v1": false, "https://api.anthropic.com.example": false, "http://api.anthropic.com": false,
	} {
		err := payer{TokenSource: planVariable, address: address}.check(userConfig{})
		if (err == nil) != allowed || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func TestTranscriptsHooksAndDebugLogs(t *testing.T) {
	for mode, want := range map[string][3]int{"chat": {1, 1, 1}, "all": {2, 2, 2}, "none": {0, 1, 1}} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r := newRig(t)
			r.cfg.Transcripts, r.cfg.DebugDir = mode, filepath.Join(r.dir, "debug")
			r.userSettings(fmt.Sprintf(`{"hooks":{"SessionEnd":[{"hooks":[{"type":"command","command":"touch %s/hook-$$"}]}]}}`, r.dir))
			b := r.backend()
			r.ask(b, r.turn("Hi."))
			r.ask(b, modeltest.Summary("A message."))
			b.pool.close()
			r.awaitExits()

			var got [3]int
			for i, pattern := range []string{r.Home + "/.claude/projects/*/*.jsonl", r.dir + "/hook-*", r.cfg.DebugDir + "/*.log"} {
				found, _ := filepath.Glob(pattern)
				got[i] = len(found)
			}
			if got != want {
				t.Errorf("transcripts, hooks and logs: %v, want %v", got, want)
			}
			logs, _ := filepath.Glob(r.cfg.DebugDir + "/*")
			if !regexp.MustCompile(`/\d{4}-\d\d-\d\d_\d{4}-mugen-main-[0-9a-f]{8}\.debug\.log`).MatchString(strings.Join(logs, " ")) {
				t.Errorf("the logs are %v", logs)
			}
			if left, _ := filepath.Glob(r.cfg.RunDir + "/prompt-*"); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestAccount(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "sk-dummy-exported")
	r := newRig(t)
	r.userSettings(`{"apiKeyHelper": "echo sk-dummy-helper"}`)
	b := r.backend()
	if account, err := b.Account(t.Context()); err != nil || !account.OnPlan || !strings.HasSuffix(account.Payer, "plan, on Claude Code at "+model.Gateway(r.fake.URL)) {
		t.Errorf("account %+v, error %v", account, err)
	}
	if version, err := b.Version(t.Context()); err != nil || !regexp.MustCompile(`^\d+\.\d+\.\d+$`).MatchString(version) {
		t.Errorf("version %q, error %v", version, err)
	}

	r.Wrap(`echo 'Welcome!'; echo '{"loggedIn":true,"authMethod":"claude.ai","email":"me@example.com","subscriptionType":"max"}'; exit`)
	if account, err := b.Account(t.Context()); account.Payer != "me@example.com · Max plan, on Claude Code" {
		t.Errorf("account %+v, error %v", account, err)
	}

	r.Wrap("unset CLAUDE_CODE_OAUTH_TOKEN")
	_, err := b.Account(t.Context())
	modeltest.WantFailure(t, err, model.Unusable, "Claude Code is not signed in", "mugen login", "mugen --api")

	r.Wrap("echo 'no node' >&2; exit 127")
	_, err = b.Account(t.Context())
	modeltest.WantFailure(t, err, model.Unusable, "cannot run claude (MUGEN_CLAUDE)", "no node")

	r.must(os.Remove(r.cfg.Program))
	_, err = b.Account(t.Context())
	modeltest.WantFailure(t, err, model.Unusable, "cannot run claude (MUGEN_CLAUDE)", "claude --version")
	modeltest.WantFailure(t, b.Converse(t.Context(), r.turn("Hi."), new(modeltest.Host)), model.Unusable, "cannot run claude (MUGEN_CLAUDE)")
}

func TestChatGoesOnAfterSigningIn(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.Wrap("unset CLAUDE_CODE_OAUTH_TOKEN")
	b, h := r.backend(), new(modeltest.Host)
	modeltest.WantFailure(t, b.Converse(t.Context(), r.turn("Hi."), h), model.Unusable, "Claude Code is not signed in", "mugen login in another window")
	if said := modeltest.Seen[model.Said](h); len(said) > 0 {
		t.Errorf("the error was said: %v", said)
	}
	b.Warm(r.turn(""))
	awaitPool(b)
	r.Wrap("")
	r.ask(b, r.turn("Hi."))
}
