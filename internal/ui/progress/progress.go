// Package progress is how a subcommand shows a long job and asks a question on the terminal.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

const (
	delay    = 300 * time.Millisecond // a job that ends sooner shows nothing
	interval = 100 * time.Millisecond
	cells    = 20
)

// A Bar is one line that is redrawn in place. It is safe for concurrent use.
type Bar struct {
	label string
	width int

	mu    sync.Mutex
	w     io.Writer // nil: silent
	due   time.Time
	drawn bool
}

// New returns a bar that draws on w if w is a terminal, and is silent otherwise.
func New(w *os.File, label string) *Bar {
	b := &Bar{label: label, width: 80, due: time.Now().Add(delay)}
	width, _, err := term.GetSize(int(w.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return b
	}
	b.w = w
	if width > 0 {
		b.width = width
	}
	return b
}

// Update says how far the job is; a total of 0 is unknown. It is cheap enough to call for every item.
func (b *Bar) Update(done, total int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.w == nil || time.Now().Before(b.due) {
		return
	}
	b.due, b.drawn = time.Now().Add(interval), true
	fmt.Fprint(b.w, "\r", ansi.Truncate(b.label+"  "+gauge(done, total), b.width-1, ""), ansi.EraseLineRight)
}

// Done erases the bar. Later calls of Update and Done do nothing.
func (b *Bar) Done() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		fmt.Fprint(b.w, "\r", ansi.EraseLineRight)
	}
	b.w, b.drawn = nil, false
}

func gauge(done, total int) string {
	if total <= 0 {
		return fmt.Sprint(done)
	}
	percent := 100 * min(max(done, 0), total) / total
	full := percent * cells / 100
	return fmt.Sprintf("%s%s %3d%%", strings.Repeat("█", full), strings.Repeat("░", cells-full), percent)
}
