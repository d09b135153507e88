package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/history/importer"
	"mugen/internal/store"
)

// A rig is a chat, and a folder of histories to import into it.
type rig struct {
	testing.TB
	st      *store.Store
	dir     string
	options importer.Options
	preview importer.Preview // of the last import
	logged  []chat.Message   // by the last import
}

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, dir: t.TempDir()}
	r.options = importer.Options{Paths: []string{r.dir}, Compactor: chat.Pick{Model: "haiku-5.5"}}
	r.open(t.TempDir())
	return r
}

func (r *rig) open(dataDir string) {
	st, err := store.Open(dataDir, store.Options{})
	r.must(err)
	r.Cleanup(func() { st.Close() })
	r.st = st
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name string, lines ...string) string {
	path := filepath.Join(r.dir, name)
	r.must(os.MkdirAll(filepath.Dir(path), 0o700))
	r.must(os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

// run imports, and returns what was logged as "kind: text", with a note cut before its date.
func (r *rig) run() (shown []string) {
	r.Helper()
	plan, err := importer.Scan(r.Context(), r.st, r.options)
	r.must(err)
	defer plan.Close()
	r.preview, r.logged = plan.Preview, nil
	from, total := r.st.Count(), plan.Total()
	if total.Messages > 0 {
		_, err = plan.Run(r.Context(), func(int, int) {})
		r.must(err)
	}
	for id := from; id < r.st.Count(); {
		m, err := r.st.Message(id)
		r.must(err)
		r.logged, id = append(r.logged, m), m.End()
		if m.Kind == chat.Note {
			m.Text, _, _ = strings.Cut(m.Text, ", from ")
		}
		shown = append(shown, string(m.Kind)+": "+m.Text)
	}
	if len(shown) != total.Messages+total.Conversations {
		r.Fatalf("the preview promised %v, but this was logged: %.200q", total, shown)
	}
	return shown
}

func (r *rig) expect(want ...string) {
	r.Helper()
	if got := r.run(); !slices.Equal(got, want) {
		r.Fatalf("imported\n%q\nwant\n%q\nproblems: %v", got, want, r.preview.Problems)
	}
}

func (r *rig) expectProblems(starts ...string) {
	r.Helper()
	if !slices.EqualFunc(r.preview.Problems, starts, func(p importer.Problem, start string) bool {
		return strings.HasPrefix(p.String(), filepath.Join(r.dir, start))
	}) {
		r.Fatalf("problems %q, want %q", r.preview.Problems, starts)
	}
}

func at(minute int) time.Time { return time.Date(2025, 3, 1, 9, minute, 0, 0, time.UTC) }

func iso(minute int) string { return at(minute).Format(time.RFC3339) }

func quoted(text string) string {
	b, _ := json.Marshal(text)
	return string(b)
}

// claude returns a record of a transcript; rest is its fields beside the usual ones.
func claude(kind, uuid, parent string, minute int, rest string) string {
	link := strings.Replace(quoted(parent), `""`, "null", 1)
	return fmt.Sprintf(`{"type":%q,"uuid":%q,"parentUuid":%s,"timestamp":%q,"cwd":"/src/kiln",%s}`, kind, uuid, link, iso(minute), rest)
}

func prompt(uuid, parent string, minute int, text string) string {
	return claude("user", uuid, parent, minute, `"message":{"content":`+quoted(text)+`}`)
}

func reply(uuid, parent string, minute int, text string) string {
	return claude("assistant", uuid, parent, minute, `"message":{"content":[{"type":"text","text":`+quoted(text)+`}]}`)
}

func codex(kind string, minute int, payload string) string {
	return fmt.Sprintf(`{"timestamp":%q,"type":%q,"payload":{%s}}`, iso(minute), kind, payload)
}

func codexSays(role string, minute int, text string, rest ...string) string {
	return codex("response_item", minute, fmt.Sprintf(`"type":"message","role":%q,"content":[{"type":"input_text","text":%s}]%s`,
		role, quoted(text), strings.Join(rest, "")))
}

// webChat returns a claude.ai conversation in which the user and Claude take turns.
func webChat(name string, minute int, texts ...string) string {
	var messages []string
	for i, text := range texts {
		messages = append(messages, fmt.Sprintf(`{"uuid":"%s-%d","sender":%q,"created_at":%q,"text":%s}`,
			name, i, []string{"human", "assistant"}[i%2], iso(minute+i), quoted(text)))
	}
	return fmt.Sprintf(`{"uuid":%q,"name":%[1]q,"created_at":%q,"chat_messages":[%s]}`, name, iso(minute), strings.Join(messages, ","))
}

const kiln = "note: Claude session in /src/kiln"
