package computer

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync"
	"unicode/utf8"

	"mugen/internal/chat"
	"mugen/internal/sys/safetext"
	"mugen/internal/sys/secret"
)

const (
	endBytes   = utf8.UTFMax * bodyChars // kept of each end of the output: enough for a result
	liveBytes  = 4 << 10
	floodBytes = 1 << 30 // a command that prints more is taken to be running away
)

// A capture takes in a command's output, in bounded memory. On the way in it is
// reduced to what a terminal would show, and then credentials are removed, so
// nothing that a capture hands out or saves has them.
type capture struct {
	flooded func()

	mu       sync.Mutex
	printed  int // bytes, before any reduction
	terminal *safetext.Terminal
	redactor secret.Redactor

	head, tail   []byte // of what is kept
	bytes, chars int
	saved        savedOutput
}

func newCapture(config Config, flooded func()) *capture {
	c := &capture{flooded: flooded, saved: savedOutput{config: config}}
	c.terminal = safetext.NewTerminal(func(text []byte) { c.keep(c.redactor.Next(text)) })
	return c
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.terminal.Print(p)
	c.printed += len(p)
	if c.printed > floodBytes {
		c.flooded()
	}
	return len(p), nil
}

func (c *capture) keep(p []byte) {
	room := min(len(p), endBytes-len(c.head))
	c.head = append(c.head, p[:room]...)
	if room < len(p) {
		c.saved.begin(c.head)
		c.saved.add(p[room:])
	}
	if len(c.tail) > 2*endBytes {
		c.tail = append(c.tail[:0], c.tail[len(c.tail)-endBytes:]...)
	}
	c.tail = append(c.tail, p...)
	c.bytes += len(p)
	c.chars += countChars(p)
}

// countChars is chat.Chars for text that arrives split anywhere.
func countChars(p []byte) int {
	n := len(p)
	for len(p) >= 8 && binary.NativeEndian.Uint64(p)&0x8080808080808080 == 0 {
		p = p[8:] // most output is ASCII throughout
	}
	for _, b := range p {
		switch {
		case b < utf8.RuneSelf:
		case !utf8.RuneStart(b):
			n--
		case b >= 0xF0: // starts a surrogate pair
			n++
		}
	}
	return n
}

// live returns the newest output, from the start of a line if it has one.
func (c *capture) live() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	tail := new(secret.Redactor).Next(c.terminal.Showing())
	if len(tail) > liveBytes {
		tail = tail[len(tail)-liveBytes:]
		if _, rest, _ := bytes.Cut(tail, []byte("\n")); len(rest) > 0 {
			tail = rest
		}
	}
	return strings.Trim(valid(string(tail)), "\uFFFD") // either end may be half a character
}

// finish returns the output as whole lines, clipped if it is long. No Write
// may follow.
func (c *capture) finish() string {
	c.terminal.Close()
	c.keep(c.redactor.Rest())
	head := valid(string(c.head))
	if c.bytes == len(c.head) && chat.Chars(head) <= bodyChars {
		return endLine(head)
	}
	c.saved.begin(c.head)
	head = chat.HeadChars(head, bodyChars/2)
	tail := chat.TailChars(valid(string(c.tail)), bodyChars/2)
	cut := max(c.chars-chat.Chars(head)-chat.Chars(tail), 1) // binary output has no exact count
	return head + chat.CutNotice(cut) + endLine(tail) + c.saved.close() + "\n"
}

// endLine gives text a final line end, unless it has one or is empty.
func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
