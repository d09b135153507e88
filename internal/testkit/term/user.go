package term

import (
	"fmt"
	"slices"
	"strings"
	"time"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Send writes each string to the program as the keyboard would.
func (tm *Term) Send(keys ...string) {
	tm.t.Helper()
	for _, key := range keys {
		_, err := tm.master.WriteString(key)
		tm.check(err)
	}
}

// Paste sends text as a bracketed paste.
func (tm *Term) Paste(text string) { tm.Send(ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd) }

// Mouse reports a button, by its SGR number, at a cell.
func (tm *Term) Mouse(button int, at uv.Position) {
	tm.Send(fmt.Sprintf("\x1b[<%d;%d;%dM", button, at.X+1, at.Y+1))
}

// Click presses and releases the left button.
func (tm *Term) Click(at uv.Position) { tm.Drag(at, at) }

// Drag presses the left button at one cell and releases it at another.
func (tm *Term) Drag(from, to uv.Position) {
	const motion = 32
	tm.Mouse(0, from)
	if from != to {
		tm.Mouse(motion, to)
	}
	tm.Send(fmt.Sprintf("\x1b[<0;%d;%dm", to.X+1, to.Y+1))
}

// Until waits for a condition, which it tries after all new output and now and
// then besides. It returns when the last output arrived, for timing an echo.
func (tm *Term) Until(what string, holds func() bool) time.Time {
	tm.t.Helper()
	for deadline := time.After(patience); !holds(); {
		select {
		case <-tm.changed:
		case <-time.After(20 * time.Millisecond):
		case <-deadline:
			tm.t.Fatalf("waited in vain for %s:\n%s", what, tm.Text())
		}
	}
	return locked(tm, func() time.Time { return tm.arrivals[len(tm.arrivals)-1].at })
}

// AwaitOutput waits until the program writes a text, after an offset that
// Written gave, and returns when those very bytes arrived.
func (tm *Term) AwaitOutput(from int, text string) time.Time {
	tm.t.Helper()
	tm.Until(fmt.Sprintf("the output %q", text), func() bool { return strings.Contains(tm.Output(from), text) })
	end := from + strings.Index(tm.Output(from), text) + len(text)
	return locked(tm, func() time.Time {
		i, _ := slices.BinarySearchFunc(tm.arrivals, end, func(a arrival, end int) int { return a.size - end })
		return tm.arrivals[i].at
	})
}

// Await waits until the screen shows all the texts at once, and returns as Until does.
func (tm *Term) Await(texts ...string) time.Time {
	tm.t.Helper()
	return tm.Until(fmt.Sprintf("%q", texts), func() bool {
		screen := tm.Text()
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
	})
}

// AwaitGone waits until the screen does not show a text, and returns as Until does.
func (tm *Term) AwaitGone(text string) time.Time {
	tm.t.Helper()
	return tm.Until(fmt.Sprintf("%q to go", text), func() bool { return !strings.Contains(tm.Text(), text) })
}

// Find waits for a text within one row, and returns where it first starts.
func (tm *Term) Find(text string) (at uv.Position) {
	tm.t.Helper()
	tm.Until(fmt.Sprintf("%q", text), func() bool {
		before, _, found := strings.Cut(tm.Text(), text)
		at = uv.Pos(ansi.StringWidth(before[strings.LastIndexByte(before, '\n')+1:]), strings.Count(before, "\n"))
		return found
	})
	return at
}

func locked[T any](tm *Term, read func() T) T {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	return read()
}

// Text returns the screen, a line for each row, without spaces at their ends.
func (tm *Term) Text() string { return locked(tm, tm.emulator.String) }

// Cursor returns where the cursor is.
func (tm *Term) Cursor() uv.Position { return locked(tm, tm.emulator.CursorPosition) }

// Cell returns a cell of the screen.
func (tm *Term) Cell(at uv.Position) uv.Cell {
	return locked(tm, func() uv.Cell { return *tm.emulator.CellAt(at.X, at.Y) })
}

// Mode reports whether the program has a mode set.
func (tm *Term) Mode(m ansi.Mode) bool { return locked(tm, func() bool { return tm.modes[m] }) }

// Bells returns how often the bell has rung.
func (tm *Term) Bells() int { return locked(tm, func() int { return tm.bells }) }

// Written returns how many bytes the program has written.
func (tm *Term) Written() int { return locked(tm, func() int { return tm.shown }) }

// Output returns what the program has written, from an offset that Written gave.
func (tm *Term) Output(from int) string {
	return locked(tm, func() string { return string(tm.output[from:tm.shown]) })
}
