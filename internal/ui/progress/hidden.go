package progress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// AskHidden reads a line from the terminal without showing it, or else at most
// so many bytes of stdin. The lines of a paste count as one.
func AskHidden(ctx context.Context, prompt string, most int64) (string, error) {
	fd := int(os.Stdin.Fd())
	read := func() (string, error) {
		data, err := io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), most))
		return string(data), err
	}
	if term.IsTerminal(fd) {
		state, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer term.Restore(fd, state) //nolint:errcheck // the terminal is gone
		read = func() (string, error) { return readUnseen(prompt + " ") }
	}
	type answer struct {
		text string
		err  error
	}
	answers := make(chan answer, 1)
	go func() {
		text, err := read()
		answers <- answer{text, err}
	}()
	select {
	case a := <-answers:
		return a.text, a.err
	case <-ctx.Done():
		return "", errCancelled
	}
}

var errCancelled = errors.New("cancelled: nothing was changed")

// readUnseen takes a paste whole, so that none of its lines is left for the shell.
func readUnseen(prompt string) (string, error) {
	t := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	t.SetBracketedPasteMode(true)
	defer t.SetBracketedPasteMode(false)
	var lines []string
	for ; ; prompt = "" {
		line, err := t.ReadPassword(prompt)
		lines = append(lines, line)
		switch {
		case err == nil:
			return strings.Join(lines, "\n"), nil
		case !errors.Is(err, term.ErrPasteIndicator):
			fmt.Fprint(os.Stderr, "\r\n")
			return "", errCancelled
		}
	}
}
