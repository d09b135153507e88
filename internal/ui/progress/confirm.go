package progress

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"
)

var errNoTerminal = errors.New("there is no terminal to ask on, so nothing was changed: add --yes to go ahead")

// Confirm asks a question on the terminal. Anything but "y" or "yes" is a no,
// and so is C-c, C-d or a signal to end.
func Confirm(question string) (bool, error) {
	keyboard := os.Stdin
	if !term.IsTerminal(int(keyboard.Fd())) { // it may have been piped a secret
		if !term.IsTerminal(int(os.Stderr.Fd())) {
			return false, errNoTerminal
		}
		tty, err := os.Open("/dev/tty")
		if err != nil {
			return false, errNoTerminal
		}
		defer tty.Close()
		keyboard = tty
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	fmt.Fprintf(os.Stderr, "%s [y/N] ", question)
	answers, in := make(chan string, 1), bufio.NewReader(keyboard)
	go func() {
		line, _ := in.ReadString('\n')
		answers <- line
	}()
	var answer string
	select {
	case answer = <-answers:
	case <-interrupted.Done():
	}
	if !strings.HasSuffix(answer, "\n") {
		fmt.Fprintln(os.Stderr)
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes", nil
}
