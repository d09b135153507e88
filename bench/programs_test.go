package bench

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/testkit"
	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
)

// A program is an agent with a home of its own and a fake service to itself.
type program struct {
	*testing.B
	name, path, home string
	env              []string
	fake             *fakeapi.Server
	requests         chan time.Time // when each turn's request arrived
	samples
}

// Every program gets the same answers: a long one if it asks for an essay.
const (
	essayAsk   = "write the essay"
	essayLines = 1200
	essayPace  = 8 * time.Millisecond
	answerEnd  = "FINIS"
)

func answer(ask string) (text string, pace time.Duration) {
	if !strings.Contains(ask, essayAsk) {
		return answerEnd, 0
	}
	var b strings.Builder
	words := bigchat.NewWriter(3)
	for i := range essayLines {
		fmt.Fprintf(&b, "- **%d** `item` %s\n", i, strings.ReplaceAll(words.Prose(60), "\n", " "))
	}
	return b.String() + "\n" + answerEnd, essayPace
}

func newProgram(b *testing.B, name, path, wire string) *program {
	p := &program{B: b, name: name, path: path, home: b.TempDir(), fake: fakeapi.Start(), requests: make(chan time.Time, 1000), samples: samples{}}
	b.Cleanup(p.fake.Close)
	b.Cleanup(p.endAll)
	p.fake.ForgetRequests()
	p.fake.Handle(fakeapi.Turn, p.reply)
	// The fake is the proxy too, so that nothing reaches another host.
	p.env = append(testkit.Environ(b, p.home, p.fake, wire),
		"TERM=xterm-256color", "HTTPS_PROXY="+p.fake.URL, "NO_PROXY=127.0.0.1")
	return p
}

func (p *program) reply(r *fakeapi.Request) fakeapi.Reply {
	if len(r.Tools) == 0 {
		return fakeapi.Say("A title")
	}
	p.requests <- r.Arrived
	news := r.News()
	text, pace := answer(news[max(strings.LastIndex(news, "Turn: the user"), 0):])
	return fakeapi.Say(text).Pace(pace)
}

// newMugen returns mugen on a chat of so many messages.
func newMugen(b *testing.B, wire string, messages int) *program {
	p := newProgram(b, fmt.Sprint(messages, " messages"), testkit.Release(b), wire)
	if messages > 0 {
		p.env = append(p.env, "MUGEN_DIR="+chatDir(messages))
		if _, err := os.Stat(chatDir(messages)); err != nil {
			check(bigchat.Write(chatDir(messages), messages))
		}
		p.run("", "search", "anything") // which builds the index
	}
	return p
}

func chatDir(messages int) string { return filepath.Join(*chatsDir, strconv.Itoa(messages)) }

func newClaudeCode(b *testing.B) *program {
	p := newProgram(b, "Claude Code", testkit.Claude(b), "api")
	for _, name := range []string{
		"DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
	} {
		p.env = append(p.env, name+"=1")
	}
	p.write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding":true,"theme":"dark","customApiKeyResponses":{"approved":[%q]},
		"projects":{%q:{"hasTrustDialogAccepted":true,"hasCompletedProjectOnboarding":true}}}`, fakeapi.Key[len(fakeapi.Key)-20:], p.workDir()))
	return p
}

func newCodex(b *testing.B) *program {
	found, _ := filepath.Glob(filepath.Join(testkit.Root(), ".tools/codex/node_modules/@openai/codex-*/vendor/*/bin/codex"))
	if len(found) == 0 {
		b.Fatal("there is no Codex in .tools: run make bench")
	}
	p := newProgram(b, "Codex", found[0], "api")
	service := httptest.NewServer(http.HandlerFunc(p.respond))
	b.Cleanup(service.Close)
	p.write(".codex/config.toml", fmt.Sprintf(`model_provider = "fake"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false, daemon_updates = false, in_app_updates = false }
model_providers.fake = { name = "fake", base_url = %q, env_key = "ANTHROPIC_API_KEY", wire_api = "responses" }
projects.%q.trust_level = "trusted"
`, service.URL, p.workDir()))
	return p
}

// respond is as much of OpenAI's Responses API as Codex needs.
func (p *program) respond(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	arrived, request := time.Now(), gjson.ParseBytes(body)
	if !strings.HasSuffix(r.URL.Path, "/responses") {
		http.NotFound(w, r)
		return
	}
	text, pace := "A title", time.Duration(0)
	if !request.Get("text.format").Exists() {
		p.requests <- arrived
		text, pace = answer(request.Get("input|@reverse|0").Raw)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, fields string) {
		fmt.Fprintf(w, "event: response.%s\ndata: {\"type\":\"response.%[1]s\",%s}\n\n", kind, fields)
		_ = http.NewResponseController(w).Flush()
	}
	const item = `"item":{"type":"message","role":"assistant","id":"m","content":[{"type":"output_text","text":%q}]}`
	send("created", `"response":{"id":"r"}`)
	send("output_item.added", fmt.Sprintf(item, ""))
	for line := range strings.Lines(text) {
		time.Sleep(pace)
		if r.Context().Err() != nil {
			return
		}
		send("output_text.delta", fmt.Sprintf(`"delta":%q`, line))
	}
	send("output_item.done", fmt.Sprintf(item, text))
	send("completed", `"response":{"id":"r"}`)
}

func (p *program) workDir() string {
	dir := filepath.Join(p.home, "project")
	check(os.MkdirAll(dir, 0o700))
	return dir
}

func (p *program) write(name, text string) {
	path := filepath.Join(p.home, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
}

func (p *program) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(p.Context()), p.path, args...)
	cmd.Env, cmd.Dir = p.env, p.workDir()
	return cmd
}

// run runs the program to its end, and returns what it used.
func (p *program) run(stdin string, args ...string) *os.ProcessState {
	var stderr strings.Builder
	cmd := p.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	if err := cmd.Run(); err != nil {
		p.Fatalf("%s %q: %v\n%s", p.name, args, err, &stderr)
	}
	return cmd.ProcessState
}

// nextRequest waits for a turn's request and returns when it arrived.
func (p *program) nextRequest() time.Time {
	select {
	case at := <-p.requests:
		return at
	case <-time.After(time.Minute):
		p.Fatalf("%s sent no request: %q", p.name, p.fake.TakeInvalid())
		return time.Time{}
	}
}
