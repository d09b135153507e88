package block

import (
	"cmp"
	"fmt"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/search"
	"mugen/internal/sys/safetext"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// Intro returns the opening status: a title, then lines as in Info.
func Intro(text string) *Block {
	title, rest, _ := strings.Cut(text, "\n")
	name, motto, _ := strings.Cut(title, "  ")
	b := Info(rest)
	b.head = func(look flow.Look, _ bool) []styled.Line {
		return styled.Text(name, look.Title).Add("  "+motto, look.Dim).Wrap(look.Width)
	}
	return b
}

// Info returns preformatted lines. One that has a label, two or more spaces and
// a value is wrapped under its value.
func Info(text string) *Block {
	unframed := func(t *styled.Theme) (first, rest styled.Line, style styled.Style) { return first, rest, t.Plain }
	return &Block{body: flow.New(strings.TrimRight(text, "\n"), flow.ByLine(labelled)), frame: unframed}
}

func labelled(text string, look flow.Look) []styled.Line {
	text = styled.ExpandTabs(safetext.Clean(text), 0)
	words := strings.TrimLeft(text, " ")
	margin := styled.Spaces(min(len(text)-len(words), look.Width/2))
	_, value, _ := strings.Cut(words, "  ")
	value = strings.TrimLeft(value, " ")
	if value == "" {
		return styled.Hang(styled.Text(words, look.Plain).Wrap(look.Width-margin.Width()), margin, margin)
	}
	label := margin.Add(strings.TrimSuffix(words, value), look.Dim)
	shown := styled.Text(value, look.Plain)
	if room := look.Width - label.Width(); shown.Width() <= room || room >= look.Width/2 {
		rows := shown.Wrap(room)
		rows[0] = label.Append(rows[0])
		under := styled.Spaces(label.Width())
		styled.Hang(rows[1:], under, under)
		return rows
	}
	under := margin.Append(indent)
	return append(label.Wrap(look.Width), styled.Hang(shown.Wrap(look.Width-under.Width()), under, under)...)
}

// Error returns the block of something that went wrong.
func Error(text string) *Block {
	frame := func(t *styled.Theme) (first, rest styled.Line, style styled.Style) {
		return styled.Text("✗ ", t.Plain), indent, t.Error
	}
	return &Block{body: flow.New(strings.TrimSpace(text), plain), frame: frame}
}

// kindNames are for the kinds whose names in the log mean nothing to a reader.
var kindNames = map[chat.Kind]string{chat.Reply: "reply", chat.Echo: "result", chat.Work: "report"}

// Hit returns the block of a search's hit: where it is, and the words found.
func Hit(h search.Hit) *Block {
	about := fmt.Sprintf("  %s · %s", cmp.Or(kindNames[h.Kind], string(h.Kind)), h.Date.Local().Format("2006-01-02 15:04"))
	if h.Imported {
		about += " · imported"
	}
	return &Block{head: func(look flow.Look, _ bool) []styled.Line {
		place := styled.Text(fmt.Sprintf("#%d", h.ID), look.Link)
		if h.Agent != "" {
			place = styled.Text("["+h.Agent+"] ", look.Agent).Append(place)
		}
		rows := place.Add(about, look.Dim).Wrap(look.Width - 2)
		rows = append(rows, styled.Text(chat.Flatten(h.Snippet), look.Plain).Wrap(look.Width-2)...)
		return styled.Hang(rows, styled.Text("→ ", look.Accent), indent)
	}}
}
