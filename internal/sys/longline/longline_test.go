package longline_test

import (
	"bufio"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"mugen/internal/sys/longline"
)

// A byte at a time, searching each line anew would take minutes.
func TestLinesThatComeInPieces(t *testing.T) {
	long := strings.Repeat("x", 4<<20)
	lines := longline.NewScanner(iotest.OneByteReader(strings.NewReader("a\r\n\n"+long+"\r\n"+long+"xxx")), len(long))
	var got []string
	for lines.Scan() {
		got = append(got, lines.Text())
	}
	if !slices.Equal(got, []string{"a", "", long}) || !errors.Is(lines.Err(), bufio.ErrTooLong) {
		t.Errorf("got %.9q, then %v", got, lines.Err())
	}
}
