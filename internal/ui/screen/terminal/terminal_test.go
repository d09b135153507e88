package terminal_test

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"mugen/internal/sys/rescue"
	"mugen/internal/testkit/term"
	"mugen/internal/ui/screen/terminal"
)

func TestAPanicInAnotherGoroutineGivesTheTerminalBack(t *testing.T) {
	if os.Getenv("PANIC_ON_A_KEY") != "" {
		screen, err := terminal.Open()
		if err != nil {
			t.Fatal(err)
		}
		go func() {
			defer rescue.Terminal()
			for batch := range screen.Events {
				// The answer about the background colour may come in the same batch.
				if slices.Contains(batch, terminal.Event(terminal.Text("x"))) {
					panic("on purpose")
				}
			}
		}()
		select {}
	}
	cmd := exec.Command(os.Args[0], "-test.run", t.Name())
	cmd.Env = append(os.Environ(), "PANIC_ON_A_KEY=1")
	tm := term.Start(t, cmd, 120, 100)
	tm.Until("the screen to be taken", func() bool { return tm.Mode(ansi.ModeMouseButtonEvent) })
	tm.Send("x")
	tm.Await("panic: on purpose", "terminal_test.go")
	if tm.Wait() == nil || !tm.Cooked() || tm.Mode(ansi.ModeAltScreenSaveCursor) || tm.Mode(ansi.ModeMouseButtonEvent) {
		t.Error("the program must fail, and leave the terminal as it was")
	}
}
