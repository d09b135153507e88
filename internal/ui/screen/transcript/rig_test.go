package transcript_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/store"
	"mugen/internal/ui/screen/styled"
	"mugen/internal/ui/screen/transcript"
)

func TestMain(m *testing.M) {
	time.Local = time.UTC
	os.Exit(m.Run())
}

// A rig plays the hub's part: it writes to a store and tells a transcript.
type rig struct {
	*transcript.Transcript
	tb    testing.TB
	store *store.Store
	theme *styled.Theme
	now   time.Time
	cells uv.ScreenBuffer
}

func newRig(tb testing.TB, width, height int) *rig {
	r := &rig{tb: tb, theme: styled.NewTheme(false), now: time.Date(2026, 10, 21, 12, 0, 0, 0, time.UTC)}
	var err error
	r.store, err = store.Open(tb.TempDir(), store.Options{Now: func() time.Time { return r.now }})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { r.store.Close() })
	r.resize(width, height)
	r.reopen("")
	return r
}

// reopen starts a new transcript, which knows only what the store holds.
func (r *rig) reopen(agent string) { r.Transcript = transcript.New(r.store, agent, r.theme) }

func (r *rig) resize(width, height int) { r.cells = uv.NewScreenBuffer(width, height) }

func (r *rig) write(agent string, m chat.Message) proto.Logged {
	m, err := r.store.Log(agent).Append(m)
	if err != nil {
		r.tb.Fatal(err)
	}
	return proto.Logged{Agent: agent, Message: m}
}

func (r *rig) logAs(agent string, m chat.Message) chat.Message {
	e := r.write(agent, m)
	r.Apply(e)
	return e.Message
}

func (r *rig) log(kind chat.Kind, text string) chat.Message {
	return r.logAs("", chat.Message{Kind: kind, Text: text})
}

func (r *rig) answer(call chat.Message, text string) chat.Message {
	return r.logAs("", chat.Message{Kind: chat.Echo, Of: call.ID, Text: text})
}

func (r *rig) show(a chat.Aside) proto.Shown {
	a, err := r.store.Log("").AddAside(a)
	if err != nil {
		r.tb.Fatal(err)
	}
	r.Apply(proto.Shown{Aside: a})
	return proto.Shown{Aside: a}
}

// agentCalls has an agent make a call, which the chat shows.
func (r *rig) agentCalls(agent, text string) chat.Message {
	if r.store.Log(agent).Count() == 0 {
		r.logAs(agent, chat.Message{Kind: chat.Note, Text: "subagent"})
	}
	call := r.logAs(agent, chat.Message{Kind: chat.Tool, Text: text})
	r.show(chat.Aside{Kind: chat.AgentCall, Agent: agent, Call: call.ID})
	return call
}

// fill logs n messages that say their number.
func (r *rig) fill(n int) {
	for range n {
		r.log(chat.User, fmt.Sprintf("message %d", r.store.Count()))
	}
}

func (r *rig) draw() { r.Draw(r.cells, r.cells.Bounds()) }

// rows draws and returns the text of each row.
func (r *rig) rows() []string {
	r.draw()
	rows := make([]string, r.cells.Height())
	for y := range rows {
		rows[y] = strings.TrimRight(r.cells.Line(y).String(), " ")
	}
	return rows
}

func (r *rig) text() string { return strings.Trim(strings.Join(r.rows(), "\n"), "\n") }

// find returns the first row that holds text.
func (r *rig) find(text string) int {
	r.tb.Helper()
	for y, row := range r.rows() {
		if strings.Contains(row, text) {
			return y
		}
	}
	r.tb.Fatalf("%q is not on the screen:\n%s", text, r.text())
	return 0
}

func (r *rig) wantText(want string) {
	r.tb.Helper()
	if got := r.text(); got != want {
		r.tb.Fatalf("the screen shows:\n%s\nwant:\n%s", got, want)
	}
}

func (r *rig) wantBelow(want string) {
	r.tb.Helper()
	r.draw()
	if r.Below() != want {
		r.tb.Fatalf("Below() = %q, want %q:\n%s", r.Below(), want, r.text())
	}
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}
