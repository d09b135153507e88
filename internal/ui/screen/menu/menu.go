// Package menu is the list of completions above the input, and completes paths.
package menu

import (
	"fmt"

	"mugen/internal/ui/screen/styled"
)

// An Item is one completion.
type Item struct {
	Text  string // takes the place of what was typed
	Label string
	Help  string
}

// A Menu offers items in the place of some typed text.
type Menu struct {
	Items []Item

	inInput string // what the next choice replaces: the typed text at first, later the last choice
	chosen  int    // -1 before the first choice
	top     int
}

// New returns a menu with nothing chosen, or nil if there are no items.
func New(typed string, items []Item) *Menu {
	if len(items) == 0 {
		return nil
	}
	return &Menu{Items: items, inInput: typed, chosen: -1}
}

// An Input is where a choice is put.
type Input interface{ ReplaceBefore(n int, text string) }

// Step chooses the next item for 1 and the previous for -1, going round.
func (m *Menu) Step(in Input, step int) {
	if m.chosen < 0 && step < 0 {
		m.chosen = 0
	}
	m.chosen = (m.chosen + step + len(m.Items)) % len(m.Items)
	m.put(in, m.Items[m.chosen].Text)
}

// Choose chooses the item on a row of the last Lines.
func (m *Menu) Choose(in Input, row int) {
	m.chosen = m.top + row
	m.put(in, m.Items[m.chosen].Text)
}

// Extend puts in what all the items start with, and reports whether that is
// more than was typed.
func (m *Menu) Extend(in Input) bool {
	shared := []rune(m.Items[0].Text)
	for _, item := range m.Items {
		n := 0
		for _, r := range item.Text {
			if n == len(shared) || shared[n] != r {
				break
			}
			n++
		}
		shared = shared[:n]
	}
	longer := len(string(shared)) > len(m.inInput)
	if longer {
		m.put(in, string(shared))
	}
	return longer
}

func (m *Menu) put(in Input, text string) {
	in.ReplaceBefore(len(m.inInput), text)
	m.inInput = text
}

// Lines returns at most height rows, the chosen one among them.
func (m *Menu) Lines(theme *styled.Theme, width, height int) []styled.Line {
	height = min(height, len(m.Items))
	if height < 1 {
		return nil
	}
	m.top = min(max(m.top, m.chosen-height+1), max(m.chosen, 0), len(m.Items)-height)
	shown := m.Items[m.top : m.top+height]
	lines := make([]styled.Line, height)
	column := 0
	for i, item := range shown {
		lines[i] = styled.Text(" "+item.Label+" ", theme.Accent)
		column = max(column, lines[i].Width())
	}
	for i, item := range shown {
		label := lines[i].Pad(column, theme.Plain)
		if m.top+i == m.chosen {
			label = label.Restyle(theme.Selected)
		}
		var more styled.Line
		if below := len(m.Items) - m.top - height; below > 0 && i == height-1 {
			more = styled.Text(fmt.Sprintf("  ↓ %d more", below), theme.Dim)
		}
		line := styled.Spaces(1).Append(label).Add(" "+item.Help, theme.Dim)
		lines[i] = line.Truncate(width-more.Width()).Pad(width-more.Width(), theme.Plain).Append(more)
	}
	return lines
}
