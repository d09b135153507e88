package screen

import (
	"slices"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/store"
	"mugen/internal/ui/screen/styled"
	"mugen/internal/ui/screen/transcript"
)

// tabs are the chat and, after it, the log of each agent met in this run.
type tabs struct {
	store   *store.Store
	theme   *styled.Theme
	all     []*tab
	current int
}

type tab struct {
	agent    string // empty for the chat
	log      *transcript.Transcript
	working  bool
	mark     string // how its work ended, if that was in this run
	from, to int    // its columns in the last row
}

func newTabs(st *store.Store, theme *styled.Theme) *tabs {
	t := &tabs{store: st, theme: theme}
	t.find("")
	return t
}

func (t *tabs) chat() *transcript.Transcript  { return t.all[0].log }
func (t *tabs) shown() *transcript.Transcript { return t.all[t.current].log }

// find returns the index of an agent's tab, which it opens if need be.
func (t *tabs) find(agent string) int {
	if i := slices.IndexFunc(t.all, func(tab *tab) bool { return tab.agent == agent }); i >= 0 {
		return i
	}
	t.all = append(t.all, &tab{agent: agent, log: transcript.New(t.store, agent, t.theme)})
	return len(t.all) - 1
}

func (t *tabs) apply(event proto.Event) {
	switch event := event.(type) {
	case proto.Logged:
		i := t.find(event.Agent)
		t.all[i].mark = " ■"
		if event.Message.Kind == chat.Reply {
			t.all[i].mark = " ✓"
		}
	case proto.Status:
		for _, tab := range t.all {
			tab.working = false
		}
		for _, a := range event.Agents {
			i := t.find(a.Agent)
			t.all[i].working = true
		}
	}
	for _, tab := range t.all {
		tab.log.Apply(event)
	}
}

func (t *tabs) step(step int) { t.current = (t.current + step + len(t.all)) % len(t.all) }

// wanted reports whether the row of tabs earns its place.
func (t *tabs) wanted() bool {
	return t.current > 0 || slices.ContainsFunc(t.all, func(tab *tab) bool { return tab.working })
}

// row returns as many of the tabs as fit, the current one among them.
func (t *tabs) row(width int) styled.Line {
	labels, first := make([]styled.Line, len(t.all)), 0
	for i, tab := range t.all {
		labels[i], tab.from, tab.to = t.label(i), 0, 0
	}
	for first < t.current && (styled.Line{}).Append(labels[first:t.current+1]...).Width() > width-2 {
		first++
	}
	var line styled.Line
	if first > 0 {
		line = styled.Text("…", t.theme.Dim)
	}
	for i, tab := range t.all[first:] {
		tab.from = line.Width()
		line = line.Append(labels[first+i])
		tab.to = line.Width()
	}
	if hinted := line.Add("  M-← M-→", t.theme.Dim); hinted.Width() <= width {
		return hinted
	}
	return line.Truncate(width)
}

func (t *tabs) label(i int) styled.Line {
	tab := t.all[i]
	name, style := tab.agent, t.theme.Dim
	switch {
	case i == 0:
		name, style = "chat", t.theme.Plain
	case tab.working:
		style = t.theme.Agent
	default:
		name += tab.mark
	}
	if i == t.current {
		style = t.theme.Selected
	}
	return styled.Text(" "+name+" ", style)
}

// click goes to the tab at a column of the last row.
func (t *tabs) click(x int) {
	if i := slices.IndexFunc(t.all, func(tab *tab) bool { return tab.from <= x && x < tab.to }); i >= 0 {
		t.current = i
	}
}

// toEnd shows the end of the chat, where the answer to an input appears.
func (s *screen) toEnd() *transcript.Transcript {
	s.tabs.current, s.layout.stale = 0, true
	s.tabs.chat().End()
	return s.tabs.chat()
}
