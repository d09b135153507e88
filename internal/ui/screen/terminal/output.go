package terminal

import (
	"io"
	"os"
	"syscall"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// newRenderer takes the colours from the environment alone, because detecting
// them would run tmux before the first frame.
func newRenderer(frame io.Writer) *uv.TerminalRenderer {
	r := uv.NewTerminalRenderer(frame, os.Environ())
	r.SetColorProfile(max(colorprofile.Env(os.Environ()), colorprofile.ASCII))
	r.SetFullscreen(true)
	r.SetScrollOptim(true)
	return r
}

// Refresh makes Screen blank and as large as the terminal is now. The next Show
// paints everything.
func (t *Terminal) Refresh() {
	width, height, err := term.GetSize(syscall.Stdout)
	if err != nil || width < 1 || height < 1 {
		width, height = 80, 24
	}
	t.Screen = uv.NewScreenBuffer(width, height)
	t.renderer.Resize(width, height)
	t.renderer.Erase()
}

// smallFrame is the size up to which the cursor stays visible during a frame:
// hiding it for each key and each turn of the spinner would upset its blinking.
const smallFrame = 128

// Show sends what has changed in Screen as one synchronized write, and leaves
// the cursor at a position.
func (t *Terminal) Show(cursor uv.Position) {
	t.frame.Reset()
	t.renderer.Render(t.Screen.RenderBuffer)
	t.renderer.MoveTo(cursor.X, cursor.Y)
	_ = t.renderer.Flush() // to memory
	frame := t.frame.String()
	if len(frame) > smallFrame {
		frame = ansi.HideCursor + frame + ansi.ShowCursor
	}
	if frame != "" {
		t.write(ansi.SetModeSynchronizedOutput + frame + ansi.ResetModeSynchronizedOutput)
	}
}
