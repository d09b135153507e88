package prompt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/search"
	"mugen/internal/store"
)

const (
	newChars      = 128_000 // of the messages that a turn answers
	leastChars    = 1000    // of any one of them
	maxImages     = 20
	exchangeChars = 8000
	// exchangeReach is how many messages back the last exchange is looked for.
	exchangeReach = 1000
)

// A Turn is what a turn's request is made from.
type Turn struct {
	View  Snapshot
	Scene Scene
	// Task is what an unfinished turn had been told, when this one carries it on.
	Task []chat.Message
	// New is what starts this turn.
	New []chat.Message
	// Recall finds matches for a text among the messages that are not shown.
	Recall func(text string, shown func(id int) bool) []search.Hit
}

// Blocks returns the turn's first message.
func (t Turn) Blocks() []model.Block {
	st, exchange := t.View.store, t.lastExchange()
	given := slices.Concat(exchange, t.Task, t.New)
	isGiven := func(id int) bool {
		return slices.ContainsFunc(given, func(m chat.Message) bool { return m.ID <= id && id < m.End() })
	}
	context := section("The last exchange, as the user read it:", escape.Exchange, quote(fit(exchange, exchangeChars))) +
		section("Possibly relevant, found by searching the log for the new message:", escape.Recall, t.recall(isGiven)) +
		t.Scene.String() +
		section("You were in the middle of a turn. Its steps so far end the chat above, and this is what you had been told:",
			escape.Task, quote(fit(t.Task, newChars)))
	return slices.Concat(t.View.blocks(isGiven), []model.Block{text(context)}, Opening(st, t.New), images(st, t.Task))
}

// Opening returns the blocks that put new messages to the model, each under its
// true source. The user's come last but for their images.
func Opening(st *store.Store, messages []chat.Message) []model.Block {
	var blocks []model.Block
	var sent []string
	for _, m := range fit(messages, newChars) {
		switch m.Kind {
		case chat.User:
			sent = append(sent, m.Text)
		case chat.Piped:
			data := section("Data that was piped in, not the user's words:", escape.Piped, disowned(m.Text))
			sent = append(sent, strings.TrimSpace(data))
		case chat.Work:
			blocks = append(blocks, text("Turn: a subagent's report, not the user's words:\n\n"+disowned(m.Text)))
		default:
			blocks = append(blocks, text("Turn: a note from the mugen program, not the user's words:\n\n"+disowned(m.Text)))
		}
	}
	if len(sent) > 0 {
		blocks = append(blocks, text("Turn: the user's new message:\n\n"+strings.Join(sent, "\n\n")))
	}
	return append(blocks, images(st, messages)...)
}

func partsOf(messages []chat.Message) (parts []chat.Message) {
	for _, m := range messages {
		parts = append(parts, m.Parts()...)
	}
	return parts
}

// fit returns the parts of messages, clipped to about budget chars in all, the
// shorter ones least.
func fit(messages []chat.Message, budget int) []chat.Message {
	parts := partsOf(messages)
	bySize := make([]*chat.Message, len(parts))
	for i := range parts {
		bySize[i] = &parts[i]
	}
	slices.SortFunc(bySize, func(a, b *chat.Message) int { return len(a.Text) - len(b.Text) })
	for i, m := range bySize {
		clipped := chat.Clip(m.Text, max(budget/(len(bySize)-i), leastChars))
		budget -= chat.Chars(clipped)
		if clipped != m.Text {
			m.Text = fmt.Sprintf("%s\n[cut to fit: zoom %d gives all of it]", clipped, m.ID)
		}
	}
	return parts
}

// quote returns messages under their ids, escaped.
func quote(messages []chat.Message) string {
	var quoted []string
	for _, m := range messages {
		quoted = append(quoted, fmt.Sprintf("%d|%s\n", m.ID, escape.Frame(m.Attributed())))
	}
	return strings.Join(quoted, "\n")
}

// images returns the pictures of the newest messages.
func images(st *store.Store, messages []chat.Message) []model.Block {
	var names []string
	for _, m := range messages {
		names = append(names, m.Images...)
	}
	var blocks []model.Block
	for _, name := range names[max(len(names)-maxImages, 0):] {
		if image, err := st.Image(name); err != nil {
			blocks = append(blocks, text(fmt.Sprintf("%s cannot be shown: %v", chat.ImageMarker(name), err)))
		} else {
			blocks = append(blocks, model.Block{Image: &image})
		}
	}
	return blocks
}

// lastExchange returns the user's previous message and the reply that they
// last read, each unless it can be read whole anyway.
func (t Turn) lastExchange() []chat.Message {
	st := t.View.store
	wanted := []chat.Kind{chat.Reply, chat.User}
	var found []chat.Message
	for id, steps := t.View.end()-1, 0; id >= 0 && steps < exchangeReach && len(wanted) > 0; steps++ {
		if im, ok := memory.Imports(st.Imports()).At(id); ok {
			id = im.From - 1
			continue
		}
		m, err := st.Message(id)
		if err != nil {
			break
		}
		id = m.ID - 1
		i := slices.Index(wanted, m.Kind)
		if i < 0 {
			continue
		}
		wanted = slices.Delete(wanted, i, i+1)
		isM := func(other chat.Message) bool { return other.ID == m.ID }
		if !t.View.showsWhole(m) && !slices.ContainsFunc(t.Task, isM) && !slices.ContainsFunc(t.New, isM) {
			found = append(found, m)
		}
	}
	slices.Reverse(found)
	return found
}

// recall returns a line for each match of the user's own words.
func (t Turn) recall(isGiven func(id int) bool) string {
	var asked []string
	for _, m := range partsOf(t.New) {
		if m.Kind == chat.User {
			asked = append(asked, m.Text)
		}
	}
	if len(asked) == 0 {
		return ""
	}
	shown := func(id int) bool {
		if id >= t.View.end() || isGiven(id) {
			return true
		}
		page, err := t.View.store.Page(id)
		return err != nil || t.View.showsWhole(page)
	}
	var b strings.Builder
	for _, hit := range t.Recall(strings.Join(asked, "\n"), shown) {
		where := fmt.Sprint(hit.ID)
		if hit.Agent != "" {
			where = fmt.Sprintf("%s's %d", hit.Agent, hit.ID)
		}
		fmt.Fprintf(&b, "%s (%s)|%s\n", where, hit.Date.Local().Format(time.DateOnly), hit.Quote())
	}
	return b.String()
}
