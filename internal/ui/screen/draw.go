package screen

import (
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/sys/home"
	"mugen/internal/ui/screen/editor"
	"mugen/internal/ui/screen/status"
	"mugen/internal/ui/screen/styled"
)

const (
	menuRows    = 8
	promptWidth = 2
)

// A layout is where the parts of the screen were last drawn. From the top:
// chat, rule, tabs, status lines, menu, input. The menu pushes the rows above
// it over the chat, which thus stays still as the menu grows and shrinks.
type layout struct {
	chat, rule, tabs, menu, input uv.Rectangle

	cursor uv.Position
	stale  bool // the chat must be drawn again
}

// A flash is a note in the rule. It lasts until the next key, or until due.
type flash struct {
	text string
	due  <-chan time.Time
}

func (s *screen) say(text string) { s.flash = flash{text, time.After(3 * time.Second)} }

// draw shows a frame. Unless whole is set, the hub's changes to the chat are left
// for a later frame, so that they do not delay the echo of a key.
func (s *screen) draw(whole bool) {
	now, scr := time.Now(), s.term.Screen
	width, y := scr.Width(), scr.Height()
	// stack draws lines above those before them, as far as there are rows.
	stack := func(lines ...styled.Line) uv.Rectangle {
		lines = lines[:min(len(lines), y)]
		y -= len(lines)
		for i, line := range lines {
			line.Draw(scr, 0, y+i, width)
		}
		return uv.Rect(0, y, width, len(lines))
	}

	old, l := s.layout, &s.layout
	view := s.input.View(s.theme, width-promptWidth, max(y/3, 1))
	l.input = stack(s.prompted(view)...)
	l.cursor = uv.Pos(min(view.Column+promptWidth, width-1), y+view.Row)
	room := y // the rows above the input, counted as if no menu were open
	l.menu = stack(s.popup(width, min(menuRows, room/2))...)
	stack(s.panel(width, now).Lines(room / 2)...)
	l.tabs = uv.Rectangle{}
	if s.tabs.wanted() && room > 4 {
		l.tabs = stack(s.tabs.row(width))
	}
	l.rule = uv.Rect(0, y-1, width, min(max(y-1, 0), 1))
	l.chat = uv.Rect(0, 0, width, y-l.rule.Dy()+l.menu.Dy())

	if l.stale || l.chat != old.chat || l.menu != old.menu || whole && s.tabs.shown().Dirty() {
		s.drawChat(clipped{scr, y - l.rule.Dy()})
	}
	if !l.rule.Empty() {
		stack(status.Rule(s.theme, s.ruleLabel(), width))
	}
	s.term.Show(l.cursor)
	if whole {
		s.frames.drawn(now, s.status)
	}
}

// drawChat draws the part of the chat that nothing covers. It holds still under a drag.
func (s *screen) drawChat(visible uv.Screen) {
	s.layout.stale = false
	if s.drag.active() {
		s.drag.draw(visible, s.theme)
	} else if !s.layout.chat.Empty() {
		s.tabs.shown().Draw(visible, s.layout.chat)
	}
}

// clipped is a screen that can be drawn on only in its first rows.
type clipped struct {
	uv.Screen
	rows int
}

func (c clipped) SetCell(x, y int, cell *uv.Cell) {
	if y < c.rows {
		c.Screen.SetCell(x, y, cell)
	}
}

// prompted puts the prompt before the input's rows, and arrows where there are more.
func (s *screen) prompted(view editor.View) []styled.Line {
	for i, line := range view.Lines {
		mark := styled.Spaces(promptWidth)
		switch {
		case i == 0 && view.Above:
			mark = styled.Text("↑ ", s.theme.Dim)
		case i == 0:
			mark = styled.Text("λ ", s.theme.Prompt)
		case i == len(view.Lines)-1 && view.Below:
			mark = styled.Text("↓ ", s.theme.Dim)
		}
		view.Lines[i] = mark.Append(line)
	}
	return view.Lines
}

// popup returns the menu or the search, whichever is open.
func (s *screen) popup(width, height int) []styled.Line {
	switch search := s.input.search; {
	case s.input.menu != nil:
		return s.input.menu.Lines(s.theme, width, height)
	case search == nil:
		return nil
	case search.Failed:
		return []styled.Line{styled.Text("no match in history: ", s.theme.Warning).Add(search.Query, s.theme.Bold)}
	default:
		return []styled.Line{styled.Text("search history: ", s.theme.Accent).Add(search.Query, s.theme.Bold)}
	}
}

func (s *screen) panel(width int, now time.Time) status.Panel {
	dir := home.Shorten(s.Dir)
	return status.Panel{Status: s.status, Theme: s.theme, Width: width, Now: now, Dir: dir, Attached: s.Runner.Attached()}
}

func (s *screen) ruleLabel() styled.Line {
	if s.flash.text != "" {
		return styled.Text(s.flash.text, s.theme.Plain)
	}
	if below := s.tabs.shown().Below(); below != "" {
		return styled.Text("↓ "+below, s.theme.Accent).Add(" · M-> follows", s.theme.Dim)
	}
	return styled.Line{}
}
