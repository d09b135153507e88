package editor_test

import (
	"slices"
	"strings"
	"testing"

	"mugen/internal/sys/safetext"
	"mugen/internal/ui/keys"
	"mugen/internal/ui/screen/editor"
)

// A model is the plainest editor: a list of characters, none of which joins another.
type model struct {
	before, after []string
}

var longPaste = strings.Repeat("pasted\n", 50)

var characters = []string{"a", "b", " ", "\n", "\t", "無", "e\u0301", "👨‍👩‍👧", "\x1b", longPaste}

func (m *model) text() string { return strings.Join(slices.Concat(m.before, m.after), "") }

func (m *model) left() {
	if n := len(m.before); n > 0 {
		m.before, m.after = m.before[:n-1], slices.Insert(m.after, 0, m.before[n-1])
	}
}

func (m *model) right() {
	if len(m.after) > 0 {
		m.before, m.after = append(m.before, m.after[0]), m.after[1:]
	}
}

func (m *model) do(action keys.Action) {
	switch action {
	case keys.Left:
		m.left()
	case keys.Right:
		m.right()
	case keys.LineStart:
		for len(m.before) > 0 && m.before[len(m.before)-1] != "\n" {
			m.left()
		}
	case keys.LineEnd:
		for len(m.after) > 0 && m.after[0] != "\n" {
			m.right()
		}
	case keys.Backspace:
		m.before = m.before[:max(len(m.before)-1, 0)]
	case keys.Delete:
		m.after = m.after[min(1, len(m.after)):]
	case keys.CutToEnd:
		n := slices.Index(append(slices.Clone(m.after), "\n"), "\n")
		m.after = m.after[min(max(n, 1), len(m.after)):]
	}
}

func FuzzAgainstAModel(f *testing.F) {
	f.Add([]byte{0, 5, 7, 10, 10, 9, 3, 14, 12, 16, 6, 13, 15, 4, 8, 11})
	f.Add([]byte{9, 9, 10, 1, 2, 3, 3, 10, 16, 16, 14, 14, 7, 7, 12, 15})
	actions := []keys.Action{keys.Left, keys.Right, keys.LineStart, keys.LineEnd, keys.Backspace, keys.Delete, keys.CutToEnd}
	f.Fuzz(func(t *testing.T, steps []byte) {
		var e editor.Editor
		var m model
		steps = steps[:min(len(steps), 500)]
		for i, step := range steps {
			switch n := int(step) % (len(characters) + len(actions)); {
			case n >= len(characters):
				e.Do(actions[n-len(characters)])
				m.do(actions[n-len(characters)])
			case characters[n] == longPaste:
				e.Paste(longPaste)
				m.before = append(m.before, longPaste)
			default:
				e.Type(characters[n])
				m.before = append(m.before, characters[n])
			}
			if e.Text() != m.text() {
				t.Fatalf("step %d: got %q, want %q", i, e.Text(), m.text())
			}
		}
		undoAll(t, &e, len(steps))
	})
}

// FuzzAnyText presses any key in any text: the view is sound, and undo undoes it all.
func FuzzAnyText(f *testing.F) {
	f.Add("a\u0301\u200d🇯🇵🇯\xff\r\n\u0600", []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20}, uint8(7))
	f.Add(strings.Repeat("long 無", 700), []byte{20, 0, 0, 18, 4, 20, 19, 12, 15, 6}, uint8(0))
	f.Fuzz(func(t *testing.T, text string, steps []byte, width uint8) {
		var e editor.Editor
		steps = steps[:min(len(steps), 200)]
		for _, step := range steps {
			switch action := keys.Action(step % 21); action {
			case keys.None:
				e.Type(text)
			case keys.Up:
				e.MoveRows(-1)
			case keys.Down:
				e.MoveRows(1)
			case keys.SearchHistory:
				e.Paste(text)
			default:
				e.Do(action)
			}
			v := e.View(theme, int(width), 4)
			if len(v.Lines) > 4 || v.Row >= len(v.Lines) || v.Column >= max(int(width), 1) {
				t.Fatalf("the cursor is at %d,%d of %d rows", v.Row, v.Column, len(v.Lines))
			}
			if s := v.Lines[v.Row].String(); s != safetext.Clean(s) {
				t.Fatalf("shows %q", s)
			}
		}
		undoAll(t, &e, len(steps))
	})
}

func undoAll(t *testing.T, e *editor.Editor, steps int) {
	for range steps {
		e.Do(keys.Undo)
	}
	if !e.Empty() {
		t.Fatalf("undo left %q", e.Text())
	}
}
