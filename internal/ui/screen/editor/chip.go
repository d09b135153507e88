package editor

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"mugen/internal/chat"
)

// A paste past either size is shown as a chip.
const (
	chipLines = 10
	chipBytes = 2000
)

// A chip stands in the text as a token: chipMark, which UTF-8 never uses, and
// its number in three continuation bytes. So it is cut, pasted and undone like
// any character.
const (
	chipMark  = "\xff"
	tokenSize = 4
)

type chip struct{ text, label string }

type chips []chip

// add returns what stands for a paste: a new token, or itself if it is short.
func (c *chips) add(text string) string {
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if lines <= chipLines && len(text) <= chipBytes {
		return text
	}
	size := humanize.Bytes(uint64(len(text)))
	if lines > 1 {
		size = humanize.Comma(int64(lines)) + " lines"
	}
	n := len(*c)
	*c = append(*c, chip{text, fmt.Sprintf("[pasted %s]", size)})
	return chipMark + string([]byte{0x80 | byte(n>>12&63), 0x80 | byte(n>>6&63), 0x80 | byte(n&63)})
}

// at returns the chip whose token s starts with.
func (c chips) at(s string) chip { return c[int(s[1]&63)<<12|int(s[2]&63)<<6|int(s[3]&63)] }

// all is the limit that cuts nothing.
const all = math.MaxInt

// expand returns s with each token replaced by at most limit bytes of its paste.
func (c chips) expand(s string, limit int) string {
	var parts []string
	for {
		i := strings.Index(s, chipMark)
		if i < 0 {
			return strings.Join(append(parts, s), "")
		}
		parts = append(parts, s[:i], chat.HeadBytes(c.at(s[i:]).text, limit))
		s = s[i+tokenSize:]
	}
}
