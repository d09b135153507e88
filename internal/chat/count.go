package chat

import (
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
)

// Counted returns a number with its noun, such as "1 line" or "1,204 lines".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}

// Tokens returns a count of tokens in a few characters, such as "595" or "3.9k".
func Tokens(n int) string {
	switch {
	case n < 1000:
		return strconv.Itoa(n)
	case n < 999_950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}
