package screen

import (
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/ui/screen/styled"
	"mugen/internal/ui/screen/transcript"
)

const wheelRows = 3

// handleMouse pays no heed to modifiers, which some phones add to the wheel.
func (s *screen) handleMouse(event uv.MouseEvent) {
	mouse := event.Mouse()
	at := uv.Pos(mouse.X, mouse.Y)
	switch event.(type) {
	case uv.MouseWheelEvent:
		s.clearTransient()
		rows := map[uv.MouseButton]int{uv.MouseWheelUp: -wheelRows, uv.MouseWheelDown: wheelRows}
		s.tabs.shown().Scroll(rows[mouse.Button])
	case uv.MouseClickEvent:
		s.endDrag()
		if mouse.Button == uv.MouseLeft {
			s.press(at)
		}
	case uv.MouseMotionEvent:
		s.drag.to = at
	case uv.MouseReleaseEvent:
		s.release(at)
	}
	s.layout.stale = true
}

func (s *screen) press(at uv.Position) {
	switch l := s.layout; {
	case at.In(l.input):
		s.input.menu, s.input.search = nil, nil
		s.input.Point(at.Y-l.cursor.Y, at.X-promptWidth)
	case at.In(l.menu) && s.input.menu != nil:
		s.input.menu.Choose(s.input, at.Y-l.menu.Min.Y)
		s.input.menu = s.input.commands()
	case at.In(l.tabs):
		s.tabs.click(at.X)
	case at.In(l.rule):
		s.tabs.shown().End()
	case at.Y < l.rule.Min.Y:
		s.drag = drag{from: at, to: at, cells: s.term.Screen.CloneArea(uv.Rect(0, 0, l.chat.Dx(), l.rule.Min.Y))}
	}
}

// release ends a drag. One that never left its cell was a click.
func (s *screen) release(at uv.Position) {
	if !s.drag.active() {
		return
	}
	defer s.endDrag()
	s.drag.to = at
	if at != s.drag.from {
		if text := s.drag.text(s.tabs.shown()); text != "" {
			s.copy(text)
		}
	} else if hit, ok := s.tabs.shown().Click(at.Y); ok {
		s.hits.at = slices.Index(s.hits.all, hit)
		s.jump(hit)
	}
}

func (s *screen) endDrag() {
	if s.drag.active() {
		s.drag = drag{}
		s.layout.stale = true
	}
}

// A drag selects from the chat as it stood when the button went down.
type drag struct {
	from, to uv.Position
	cells    *uv.Buffer
}

func (d drag) active() bool { return d.cells != nil }

// columns returns the stretch of a row that is selected; it may be empty.
func (d drag) columns(y int) (from, to int) {
	first, last := d.from, d.to
	if last.Y < first.Y || last.Y == first.Y && last.X < first.X {
		first, last = last, first
	}
	if first == last || y < first.Y || y > last.Y {
		return 0, 0
	}
	to = d.cells.Width()
	if y == last.Y {
		to = min(last.X+1, to)
	}
	if y == first.Y {
		from = first.X
	}
	return from, to
}

func (d drag) draw(scr uv.Screen, theme *styled.Theme) {
	for y, line := range d.cells.Lines {
		from, to := d.columns(y)
		for x, cell := range line {
			if from <= x && x < to {
				cell.Style = styled.Over(cell.Style, theme.Selection)
			}
			if cell.Width > 0 {
				scr.SetCell(x, y, &cell)
			}
		}
	}
}

// text returns what is selected as it was written: without the marks in the
// margin, and with wrapped lines joined again.
func (d drag) text(log *transcript.Transcript) string {
	var b strings.Builder
	for y, line := range d.cells.Lines {
		from, to := d.columns(y)
		if to == 0 {
			continue
		}
		if b.Len() > 0 && log.Joins(y) {
			b.WriteString(log.Glue(y))
		} else if b.Len() > 0 {
			b.WriteByte('\n')
		}
		from = min(max(from, log.Gutter(y), 0), to)
		b.WriteString(strings.TrimRight(line[from:to].String(), " "))
	}
	return strings.TrimRight(b.String(), "\n")
}
