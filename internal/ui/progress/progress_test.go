package progress_test

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/creack/pty"

	"mugen/internal/ui/progress"
)

// shown runs a job of 100 steps, and returns what its bar wrote.
func shown(t *testing.T, open func() (r, w *os.File, err error), step time.Duration) string {
	t.Setenv("TERM", "xterm")
	r, w, err := open()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	written := make(chan []byte)
	go func() {
		text, _ := io.ReadAll(r) // a terminal's end is an error
		written <- text
	}()
	synctest.Test(t, func(*testing.T) {
		bar := progress.New(w, "Reading")
		for done := range 100 {
			time.Sleep(step)
			bar.Update(done+1, 100)
		}
		bar.Done()
	})
	w.Close()
	return string(<-written)
}

func TestABarIsThrottledAndErased(t *testing.T) {
	got := shown(t, pty.Open, 10*time.Millisecond)
	if strings.Count(got, "Reading") != 8 || !strings.HasSuffix(got, "100%\x1b[K\r\x1b[K") {
		t.Errorf("the terminal got %q", got)
	}
}

func TestAQuickJobOrAPipeShowsNothing(t *testing.T) {
	if got := shown(t, pty.Open, time.Millisecond) + shown(t, os.Pipe, time.Second); got != "" {
		t.Errorf("wrote %q", got)
	}
}

func TestConfirm(t *testing.T) {
	keyboard, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer keyboard.Close()
	defer terminal.Close()
	stdin, stderr := os.Stdin, os.Stderr
	defer func() { os.Stdin, os.Stderr = stdin, stderr }()
	os.Stdin, os.Stderr = terminal, terminal
	for typed, want := range map[string]bool{"y\n": true, "YES\n": true, "\n": false, "yesterday\n": false, "\x04": false} {
		_, _ = keyboard.WriteString(typed)
		if got, err := progress.Confirm("Go?"); got != want || err != nil {
			t.Errorf("%q gave %v, %v", typed, got, err)
		}
	}
	os.Stdin, _ = os.Open(os.DevNull)
	defer os.Stdin.Close()
	if yes, err := progress.Confirm("Go?"); yes || err == nil || !strings.Contains(err.Error(), "--yes") {
		t.Errorf("without a terminal: %v, %v", yes, err)
	}
}
