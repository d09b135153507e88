package terminal

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"sync"
)

// With extended keys on, tmux 3.5 reports the control characters of a paste as
// keystrokes, in either of two spellings: a line feed arrives as Control-J.

// plainLineFeeds spells Control-J as a line feed, which is the same key to the decoder.
func plainLineFeeds(input []byte) []byte {
	for _, controlJ := range []string{"\x1b[27;5;106~", "\x1b[106;5u"} {
		if bytes.Contains(input, []byte(controlJ)) {
			input = bytes.ReplaceAll(input, []byte(controlJ), []byte("\n"))
		}
	}
	return input
}

// extendedKey is a character with Alt (3), Control (5) or both (7).
var extendedKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[(?:27;([357]);(\d+)~|(\d+);([357])u)`)
})

// pasted returns the paste with its extended keys as the bytes that they were.
func pasted(text []byte) Paste {
	return Paste(extendedKey().ReplaceAllStringFunc(string(text), func(key string) string {
		parts := extendedKey().FindStringSubmatch(key)
		modifiers := cmp.Or(parts[1], parts[4])
		code, _ := strconv.Atoi(cmp.Or(parts[2], parts[3]))
		character := string(rune(code))
		control := string(rune(code & 0x1f))
		switch modifiers {
		case "3":
			return "\x1b" + character
		case "5":
			return control
		default:
			return "\x1b" + control
		}
	}))
}
