// Package longline reads lines that may be megabytes long from a pipe.
package longline

import (
	"bufio"
	"bytes"
	"io"
)

// NewScanner returns a scanner of lines of up to most bytes. Unlike bufio's
// own, it does not search a line again from its start for each piece that comes.
func NewScanner(r io.Reader, most int) *bufio.Scanner {
	lines, searched := bufio.NewScanner(r), 0
	lines.Buffer(nil, most+len("\r\n"))
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if !atEOF && bytes.IndexByte(data[searched:], '\n') < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		searched = 0
		return bufio.ScanLines(data, atEOF)
	})
	return lines
}
