package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"mugen/internal/chat"
	"mugen/internal/search"
	"mugen/internal/store"
)

// A fixture is a chat and its index.
type fixture struct {
	testing.TB
	store *store.Store
	index *search.Index
}

func open(t testing.TB, dir string) fixture {
	t.Helper()
	st, err := store.Open(dir, store.Options{})
	must(t, err)
	return with(t, st)
}

func with(t testing.TB, st *store.Store) fixture {
	f := fixture{t, st, search.New(st, []string{"search", "zoom"})}
	t.Cleanup(f.close)
	return f
}

func (f fixture) close() {
	f.index.Close()
	f.store.Close()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f fixture) log(m chat.Message) int {
	f.Helper()
	m, err := f.store.Append(m)
	must(f, err)
	return m.ID
}

func (f fixture) say(text string) int { return f.log(chat.Message{Kind: chat.User, Text: text}) }

// pad logs routine messages.
func (f fixture) pad(n int) {
	for i := range n {
		f.say(fmt.Sprintf("run the tests for step %d", i))
	}
}

func (f fixture) search(q search.Query) []search.Hit {
	f.Helper()
	hits, err := f.index.Search(f.Context(), q)
	must(f, err)
	return hits
}

func ids(hits []search.Hit) []int {
	var list []int
	for _, hit := range hits {
		list = append(list, hit.ID)
	}
	return list
}

// finds checks that a text has just these hits, in order.
func (f fixture) finds(text string, want ...int) {
	f.Helper()
	if got := ids(f.search(search.Query{Text: text})); !slices.Equal(got, want) {
		f.Errorf("%q finds %v, want %v", text, got, want)
	}
}

func TestWhatAQueryFinds(t *testing.T) {
	for _, c := range []struct {
		kind       chat.Kind
		text       string
		hit, noHit []string
	}{
		{chat.User, "We bought two kayaks", []string{"What did we buy?", "KAYAK", "kayak's", `"two kayaks"`, `“two kayaks”`, `"kayaks`}, []string{`"kayaks two"`, "canoe", "", "?!"}},
		{chat.User, "call parseHTTPRequest first", []string{"parseHTTPRequest", "request", "parsehttprequest", "parse_http_request"}, []string{"parser_error"}},
		{chat.User, "set MAX_RETRY_COUNT=7 on github", []string{"max_retry_count", "retry", "maxRetryCount", "GitHub"}, nil},
		{chat.Echo, "internal/hub/view.go:12: undefined", []string{"hub/view.go", "view.go", "/home/me/src/internal/hub/view.go"}, []string{"store/log.c"}},
		{chat.User, "我们把缓存放在東京のサーバー", []string{"缓存", "東京", "缓存放在哪里？", "サーバー", "京"}, []string{"北京"}},
		{chat.User, "서울에서 만나요", []string{"서울"}, []string{"부산"}},
		{chat.User, "Café МОСКВА ｆｕｌｌ 🚀", []string{"cafe", "cafe\u0301", "москва", "full", "🚀"}, []string{"🎉"}},
		{chat.User, "to be or not to be", []string{"to be", `"not to be"`, "OR NOT"}, nil},
		{chat.User, "it won't start", []string{"start"}, []string{"win"}},
		{chat.Tool, `write {"content":"one\nmarmot"}`, []string{"marmot"}, []string{"nmarmot"}},
		{chat.Echo, "\x1b[31mpanic\x1b[0m", []string{"panic"}, []string{"31mpanic"}},
		{chat.User, "see kind:weird and after:lunch", []string{"kind:weird", "after:lunch"}, nil},
	} {
		f := open(t, t.TempDir())
		id := f.log(chat.Message{Kind: c.kind, Text: c.text})
		for _, text := range c.hit {
			f.finds(text, id)
		}
		for _, text := range c.noHit {
			f.finds(text)
		}
	}
}

func TestANameThatOccursWholeIsNotTakenApart(t *testing.T) {
	f := open(t, t.TempDir())
	whole := f.say("open hub/view.go")
	f.say("what a view from the hub")
	f.finds("hub/view.go", whole)
}

func day(year int, month time.Month, d int) time.Time {
	return time.Date(year, month, d, 12, 0, 0, 0, time.Local)
}

func TestFilters(t *testing.T) {
	f := open(t, t.TempDir())
	march := f.log(chat.Message{Kind: chat.User, Text: "otter one", Date: day(2026, 3, 10)})
	may := f.log(chat.Message{Kind: chat.Reply, Text: "otter two", Date: day(2026, 5, 10)})
	older := f.log(chat.Message{Kind: chat.Echo, Text: "otter three", Date: day(2024, 1, 10)})
	april := f.log(chat.Message{Kind: chat.User, Text: "otter four", Date: day(2026, 4, 10)})
	f.finds("otter kind:unii", may)
	f.finds("Kind:Reply,echo otter", may, older)
	f.finds("otter before:2026", older)
	f.finds("otter after:2026-03-10 before:2026-04-10", march)
	f.finds("otter after:2027")
	f.finds("kind:user", april, march)
	f.finds("after:2026-04", april, may)
	q := search.Query{Text: "otter", Kinds: []chat.Kind{chat.User}, After: day(2026, 3, 11)}
	if got := ids(f.search(q)); !slices.Equal(got, []int{april}) {
		t.Errorf("got %v, want only %d", got, april)
	}
	if got := f.search(search.Query{Text: "otter", Limit: 3}); len(got) != 3 {
		t.Errorf("a limit of 3 gave %d hits", len(got))
	}
}

func TestRanking(t *testing.T) {
	user := func(text string) chat.Message { return chat.Message{Kind: chat.User, Text: text} }
	dated := func(date time.Time) chat.Message {
		return chat.Message{Kind: chat.User, Text: "deployed it", Date: date}
	}
	far := strings.Repeat(" filler", 60)
	for name, c := range map[string]struct {
		query         string
		better, worse []chat.Message // each ends with the message to compare
	}{
		"coverage over repetition": {"staging port", []chat.Message{user("staging has port 81")}, []chat.Message{user("port port port port")}},
		"closeness":                {"staging port", []chat.Message{user("staging port" + far)}, []chat.Message{user("staging" + far + " port")}},
		"an answer to a question":  {"staging port", []chat.Message{user("and staging?"), user("port 81 there")}, []chat.Message{user("port 82 there")}},
		"people over tools":        {"staging", []chat.Message{user("staging a")}, []chat.Message{{Kind: chat.Echo, Text: "staging b"}}},
		"a leading label":          {"what does Ann like", []chat.Message{user("Ann: Bob, I like tea")}, []chat.Message{user("Bob: Ann, I like tea")}},
		"a named month":            {"deployed in June 2025", []chat.Message{dated(day(2025, 6, 3))}, []chat.Message{dated(day(2026, 6, 3))}},
		"a named day":              {"deployed on 3rd June", []chat.Message{dated(day(2025, 6, 4))}, []chat.Message{dated(day(2025, 6, 24))}},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, t.TempDir())
			var last [2]int
			for i, messages := range [][]chat.Message{c.better, c.worse} { // the newer would win a tie
				for _, m := range messages {
					last[i] = f.log(m)
				}
				f.pad(40)
			}
			got := ids(f.search(search.Query{Text: c.query}))
			if better := slices.Index(got, last[0]); better < 0 || slices.Contains(got[:better], last[1]) {
				t.Errorf("got %v, want %d before %d", got, last[0], last[1])
			}
		})
	}
}

func TestAnOldMessageOfCommonWordsIsFound(t *testing.T) {
	f := open(t, t.TempDir())
	fact := f.say("the staging port is 81")
	for i := range 2400 {
		f.say([]string{"staging is up", "the port is free"}[i%2])
	}
	const question = "which port does staging listen on?"
	f.say(question)
	if got := ids(f.search(search.Query{Text: question})); !slices.Contains(got, fact) {
		t.Errorf("got %v, want %d among them", got, fact)
	}
}

func TestLookupsAreNotHits(t *testing.T) {
	f := open(t, t.TempDir())
	call := func(text string) int { return f.log(chat.Message{Kind: chat.Tool, Text: text}) }
	echo := func(of int, text string) int { return f.log(chat.Message{Kind: chat.Echo, Of: of, Text: text}) }
	f.pad(1)
	searching, reading := call(`search {"query":"walrus"}`), call(`read {"path":"a"}`)
	f.finds("walrus") // so that the results fall in another batch than their calls
	read := echo(reading, "a walrus")
	echo(searching, strings.Repeat("walrus\n", 9000))
	call(`mcp__mugen__zoom {"id":"walrus"}`)
	echo(0, "walrus")
	f.finds("walrus", read)

	web := f.log(chat.Message{Kind: chat.Tool, Text: `search {"q":"narwhal"}`, Imported: true})
	f.finds("narwhal", web)
}

func TestAgentsLogsAreSearched(t *testing.T) {
	f := open(t, t.TempDir())
	f.pad(3)
	for _, agent := range []string{"SlowLoris", "BraveOtter", "SlowLoris"} {
		text := fmt.Sprintf("finding%d", len(f.search(search.Query{Text: "kind:unii"})))
		m, err := f.store.Log(agent).Append(chat.Message{Kind: chat.Reply, Text: text})
		must(t, err)
		if hits := f.search(search.Query{Text: text}); len(hits) != 1 || hits[0].Agent != agent || hits[0].ID != m.ID {
			t.Errorf("%s: got %+v, want record %d of %s", text, hits, m.ID, agent)
		}
	}
}

func TestALongMessageIsFoundByItsPage(t *testing.T) {
	f := open(t, t.TempDir())
	first := f.say(strings.Repeat("x ", chat.PageChars/2-2) + "straddling " + strings.Repeat("y ", 100) + "tailword")
	f.finds("straddling", first)
	f.finds("tailword", first+1)
}

func TestASnippetIsCentredOnTheBestMatch(t *testing.T) {
	f := open(t, t.TempDir())
	filler := strings.Repeat("línea de relleno\n", 200)
	f.say("staging " + filler + "the staging port is 8443\n" + filler + " port")
	f.pad(5)
	snippet := f.search(search.Query{Text: "staging port"})[0].Snippet
	before, after, found := strings.Cut(snippet, "the staging port is 8443")
	if !found || len(before) < 100 || len(after) < 100 || len(snippet) > 400 || strings.Contains(snippet, "\n") {
		t.Errorf("snippet %q", snippet)
	}
}

func TestAHugeQueryIsReadAtBothEnds(t *testing.T) {
	f := open(t, t.TempDir())
	id := f.say("pangolin")
	var paste strings.Builder
	for i := 0; paste.Len() < chat.MaxMessageBytes; i++ {
		fmt.Fprintf(&paste, "w%d ", i)
	}
	for _, text := range []string{paste.String() + "pangolin", "pangolin " + paste.String()} {
		if got := ids(f.search(search.Query{Text: text})); !slices.Equal(got, []int{id}) {
			t.Errorf("got %v", got)
		}
	}
}

// FuzzSearch checks that any text can be logged, searched for and recalled.
func FuzzSearch(f *testing.F) {
	for _, seed := range []string{`"`, `a" OR "b`, "NEAR(a b)", "text:a*^", "kind: after:2026-13", "'; DROP TABLE words", "\x00\xff",
		"31 February 2023", "May 0000", "2023-02-30", "§y2026", "ﷺ½ǅ", "缓a存", "e\u0301\u0301 \u0301", "it's O'Ne'll", "aB.cDe_F"} {
		f.Add(seed)
	}
	shared := open(f, f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		c := fixture{t, shared.store, shared.index}
		c.say(text)
		for _, hit := range append(c.search(search.Query{Text: text}), c.recall(text)...) {
			if !utf8.ValidString(hit.Snippet) || strings.ContainsAny(hit.Snippet, "\n\x1b") {
				t.Errorf("snippet %q", hit.Snippet)
			}
		}
	})
}
