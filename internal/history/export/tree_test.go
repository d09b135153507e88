package export_test

import (
	"fmt"
	"os"
	"strconv"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/history/export"
	"mugen/internal/store"
	"mugen/internal/testkit"
)

const (
	markup  = `</script><!--<script><img src=x onerror="document.title='ran'"> {{style}} a.*b`
	spans   = `[...document.querySelectorAll("li")].map((row) => row.dataset.span).join(" ")`
	focused = `document.activeElement.dataset.span`
)

// filled returns a chat whose message 5 is markup, with a summary for every pair or more but the last.
func filled(t *testing.T, count int) *store.Store {
	st := newStore(t)
	var nodes []chat.Node
	for id := range count {
		text := fmt.Sprintf("message number%d.", id)
		if id == 5 {
			text = markup
		}
		must(st.Append(chat.Message{Kind: chat.User, Text: text}))
		for span := chat.Leaf(id).Parent(); span.End() == id+1 && span.End() < count; span = span.Parent() {
			nodes = append(nodes, chat.Node{Span: span, Text: "<i>gist</i> of " + span.String()})
		}
	}
	check(t, st.AddNodes(nodes...))
	return st
}

func TestTreeInABrowser(t *testing.T) {
	view := []chat.Span{{ID: 0, N: 256}, {ID: 256, N: 256}, {ID: 512, N: 2}}
	path := must(export.Tree(filled(t, 514), view))
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 {
		t.Errorf("the page has mode %v", mode)
	}
	b := browse(t, path)
	b.expect(spans, "0+256 256+256 512+2")
	b.expect(`[...document.querySelectorAll(".text")].map((e) => e.textContent).join("|")`,
		"<i>gist</i> of 0+256|<i>gist</i> of 256+256|Not summarized yet.")

	// The keys open a line down to a message, and close it again.
	b.press("ArrowDown", "End", "ArrowRight", "ArrowRight", "ArrowDown", "Enter")
	b.expect(`document.querySelector(".message").textContent`, "message number513.")
	b.press("ArrowLeft", "ArrowLeft", "ArrowLeft")
	b.expect(spans, "0+256 256+256 512+2")

	// The whole tree marks the view.
	b.eval(`document.querySelector("#show-tree").click()`)
	b.eval(`document.querySelector(".line").click()`)
	b.expect(spans, "0+512 0+256 256+256 512+2")
	b.expect(`[...document.querySelectorAll(".badge")].map((e) => e.closest("li").dataset.span).join(" ")`, "0+256 256+256 512+2")

	// The filter takes words literally, and a match leads to its place. Text stays text.
	b.filter("A.*B <IMG", "1 match.")
	b.expect(`document.querySelector("mark").textContent`, "a.*b")
	b.press("Enter", "t")
	b.expect(focused, "5+1")
	b.expect(`document.querySelector(".message").textContent`, markup)
	b.expect(`document.querySelectorAll("img, i").length + document.title`, "0mugen: the tree")

	b.call("Emulation.setDeviceMetricsOverride", `{"width":360,"height":700,"deviceScaleFactor":1,"mobile":true}`)
	b.expect(`document.documentElement.scrollWidth`, "360")

	b.filter("number", "The first 100 matches.")
	b.eval(`document.querySelector("#more").click()`)
	b.until(`document.querySelectorAll("li").length === 200`)
	b.filter("64+32", "Line 64+32.")
	b.expect(spans, "64+32")
}

func TestTreeOfAnEmptyChat(t *testing.T) {
	b := browse(t, must(export.Tree(newStore(t), nil)))
	b.expect(`document.querySelector("#status").textContent`, "The chat is empty so far.")
}

func TestTreeKeepsTheNewestMessagesOfAVeryLongChat(t *testing.T) {
	if !testkit.Long() {
		t.Skip("set MUGEN_LONG=1")
	}
	const count = 140_000
	b := browse(t, must(export.Tree(filled(t, count), chat.Cover(0, count))))
	b.filter("number10000.", "1 match. The oldest messages are not on this page")
	b.press("Enter", "t")
	b.expect(focused, "10000+1")
	if rows := must(strconv.Atoi(b.eval(`document.querySelectorAll("li").length`))); rows > 50 {
		t.Errorf("the page made %d rows to show one message", rows)
	}
	b.filter("4+1", "Line 4+1.")
	b.expect(`document.querySelector(".text").textContent`, "Older than this page has room for. To open it: mugen show 4+1")
}
