package claudecode

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
	"mugen/internal/testkit/fakeapi"
)

// TestMain lets the test binary stand between mugen and the real Claude Code,
// to play a version that is older, newer or broken.
func TestMain(m *testing.M) {
	quirk, ok := quirks[os.Getenv("CLAUDECODE_TEST_QUIRK")]
	if !ok {
		os.Exit(m.Run())
	}
	claude := exec.Command(os.Args[1], os.Args[2:]...)
	stdin, _ := claude.StdinPipe()
	stdout, _ := claude.StdoutPipe()
	if err := claude.Start(); err != nil {
		panic(err)
	}
	go func() {
		filter(stdin, os.Stdin, quirk.in)
		stdin.Close()
	}()
	filter(os.Stdout, stdout, quirk.out)
	_ = claude.Wait()
}

var quirks = map[string]struct{ in, out func(line string) string }{
	"no rewind":     {in: strings.NewReplacer(`"rewind_conversation"`, `"unheard_of"`).Replace},
	"no initialize": {in: strings.NewReplacer(`"subtype":"initialize"`, `"subtype":"unheard_of"`).Replace},
	"no composing":  {in: strings.NewReplacer(`"client_composed":true,`, ``).Replace},
	"no receipts":   {out: strings.NewReplacer(`command_lifecycle`, `other`, `user_message_uuids`, `others`).Replace},
	"no tools":      {in: strings.NewReplacer(`"protocolVersion":"`, `"protocolVersion":"unheard of `).Replace},
	"noisy": {out: func(line string) string {
		if !strings.Contains(line, `"message_start"`) {
			return line
		}
		return "not JSON\n\n[1]\n{\"type\":\"assistant\",\"mess\n\xff\xfe\n" +
			`{"type":"novelty","message":"a string","result":7}` + "\n" +
			`{"type":"assistant","aborted":true,"message":{"id":"cut","content":[{"type":"text","text":"Hal"}]}}` + "\n" +
			`{"type":"control_request","request_id":"x","request":{"subtype":"novelty"}}` + "\n" +
			fmt.Sprintf("{\"type\":\"novelty\",\"data\":%q}\n", strings.Repeat("x", 15<<20)) + line
	}},
}

func filter(to io.Writer, from io.Reader, change func(string) string) {
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadString('\n')
		if change != nil {
			line = change(line)
		}
		_, _ = io.WriteString(to, line)
		if err != nil {
			return
		}
	}
}

func TestOtherVersionsStillConverse(t *testing.T) {
	t.Parallel()
	for _, quirk := range []string{"noisy", "no initialize", "no composing", "no receipts"} {
		t.Run(quirk, func(t *testing.T) {
			t.Parallel()
			r, h := newRig(t), new(modeltest.Host)
			r.quirk(quirk)
			r.script(fakeapi.Call("shell", "{}"), fakeapi.Say("One."), fakeapi.Say("Two."))
			h.Type(model.Block{Text: "Also this."})
			h.OnEvent = func(e model.Event) {
				if e == (model.Said{Text: "One."}) {
					h.Type(model.Block{Text: "/help"})
				}
			}
			r.must(r.backend().Converse(t.Context(), r.turn("/model"), h))
			modeltest.WantStory(t, h, "shell: {}", "user: Also this.", "said: One.", "answered", "user: /help", "said: Two.", "answered")
			modeltest.WantOnce(t, r.prompt(fakeapi.Turn, 2), "/model", modeltest.Output, "Also this.", "/help")
		})
	}
}

func TestVersionThatCannotTakeOurToolsSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.quirk("no tools")
	modeltest.WantFailure(t, r.backend().Converse(t.Context(), r.turn("Hi."), new(modeltest.Host)), model.Unusable, "mugen's tools", "MUGEN_DEBUG_DIR")
}

// The service here refuses our mark from the second step on, as it would if
// Claude Code then placed four of its own.
func TestRefusedMarkIsDroppedAndRemembered(t *testing.T) {
	t.Parallel()
	r, h := newRig(t), new(modeltest.Host)
	marks := func(req *fakeapi.Request) int { return strings.Count(req.Body, "cache_control") }
	r.script(fakeapi.Call("shell", "{}"))
	r.fake.Handle(fakeapi.Turn, func(req *fakeapi.Request) fakeapi.Reply {
		if slices.ContainsFunc(req.Messages[0].Blocks, func(b *fakeapi.Block) bool { return b.Text == modeltest.View && b.TTL != 0 }) {
			return fakeapi.Status(http.StatusBadRequest, "A maximum of 4 blocks with cache_control may be provided. Found 5.")
		}
		return fakeapi.Say("Done.")
	})
	b := r.backend()
	r.must(b.Converse(t.Context(), r.turn("Go."), h))
	modeltest.WantStory(t, h, "shell: {}", "said: Done.", "answered")
	got := r.fake.Requests(fakeapi.Turn)
	modeltest.WantOnce(t, got[len(got)-1].Opening(), modeltest.View, modeltest.Output)

	r.ask(b, r.turn("Again."))
	if next := r.fake.Requests(fakeapi.Turn)[len(got):]; marks(got[0]) != 4 || len(next) != 1 || marks(next[0]) != 3 {
		t.Errorf("%d marks at first; the next turn took %d requests and had %d", marks(got[0]), len(next), marks(next[0]))
	}
}

func TestVersionThatCannotRewindGetsAProcessEach(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.quirk("no rewind")
	b := r.backend()
	r.ask(b, modeltest.Summary("The first."))
	r.ask(b, modeltest.Summary("The second."))
	if strings.Contains(r.prompt(fakeapi.Summary, 1), "The first.") {
		t.Error("one summary saw another")
	}
	r.wantProcesses(2)
	r.awaitExits()
}

func TestVersionThatLacksAFlag(t *testing.T) {
	t.Parallel()
	lacking := func(flag string) string {
		return fmt.Sprintf(`case "$*" in *%s*) echo "error: unknown option '%[1]s'" >&2; exit 1; esac`, flag)
	}
	r := newRig(t)
	r.Wrap(lacking("--thinking-display"))
	b := r.backend()
	r.ask(b, r.turn("One."))
	r.ask(b, r.turn("Two."))
	r.wantProcesses(3)

	r.Wrap(lacking("--strict-mcp-config"))
	modeltest.WantFailure(t, b.Converse(t.Context(), r.turn("Three."), new(modeltest.Host)), model.Unusable, "--strict-mcp-config", "claude update")
}
