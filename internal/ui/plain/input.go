package plain

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mugen/internal/chat"
	"mugen/internal/sys/longline"
)

// fence opens and closes a message of many lines.
const fence = `"""`

var errTooLong = fmt.Errorf("the input is over a message's limit of %d MB: put it in a file, and send its path", chat.MaxMessageBytes>>20)

// An input is a line or a fenced message, or why no more can be read.
type input struct {
	text  string
	piped string // data that goes with the text
	err   error
}

func (in input) blank() bool { return in.err == nil && strings.TrimSpace(in.text) == "" }

func decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readAll gives all of r as one input. Like readInputs it reads on a goroutine,
// which is left behind if r never ends.
func readAll(r io.Reader) <-chan input {
	all := make(chan input, 1)
	go func() {
		data, err := io.ReadAll(io.LimitReader(r, chat.MaxMessageBytes+1))
		if len(data) > chat.MaxMessageBytes {
			data, err = nil, errTooLong
		}
		all <- input{text: string(data), err: err}
	}()
	return all
}

// readInputs gives each line or fenced message of r.
func readInputs(ctx context.Context, r io.Reader) <-chan input {
	inputs := make(chan input)
	go func() {
		defer close(inputs)
		lines := longline.NewScanner(r, chat.MaxMessageBytes)
		for in, ok := next(lines); ok; in, ok = next(lines) {
			select {
			case inputs <- in:
			case <-ctx.Done():
				return
			}
			if in.err != nil {
				return
			}
		}
	}()
	return inputs
}

func next(lines *bufio.Scanner) (in input, ok bool) {
	var long strings.Builder
	fenced := false
	for lines.Scan() {
		switch isFence := strings.TrimSpace(lines.Text()) == fence; {
		case !fenced && !isFence:
			return input{text: lines.Text()}, true
		case !fenced:
			fenced = true
		case isFence:
			return input{text: strings.TrimSuffix(long.String(), "\n")}, true
		case long.Len() > chat.MaxMessageBytes:
			return input{err: errTooLong}, true
		default:
			long.WriteString(lines.Text() + "\n")
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = errTooLong
	}
	return input{text: strings.TrimSuffix(long.String(), "\n"), err: err}, fenced || err != nil
}
