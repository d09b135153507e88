// Package record is the spelling of one line of the log, of the tree and of an
// agent's log. It writes the bytes that JavaScript would, and reads whatever
// other programs of the format write.
package record

import (
	"errors"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
)

// MaxID bounds the ids, so that one damaged digit cannot ask for endless room.
const MaxID = 1 << 28

// Why a line is not a record.
var (
	ErrDamaged = errors.New("not a whole record")
	ErrChanged = errors.New("it does not match its checksum")
	ErrNoID    = errors.New("not a message") // UniiChat's own bookkeeping, which is no damage
)

// AppendString appends s, which must be valid UTF-8, as a JSON string with
// nothing escaped that need not be.
func AppendString(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	start := 0
	for i := range len(s) {
		c := s[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b = append(b, s[start:i]...)
		start = i + 1
		if k := strings.IndexByte("\"\\\b\f\n\r\t", c); k >= 0 {
			b = append(b, '\\', `"\bfnrt`[k])
		} else {
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(b, s[start:]...), '"')
}

// An object is a JSON object being written. Its keys come with their
// punctuation, and the optional ones are left out when zero.
type object []byte

func (o object) text(key, s string) object { return AppendString(append(o, key...), s) }

func (o object) number(key string, n int) object {
	return strconv.AppendInt(append(o, key...), int64(n), 10)
}

func (o object) optional(key, s string) object {
	if s == "" {
		return o
	}
	return o.text(key, s)
}

func (o object) flag(key string, set bool) object {
	if !set {
		return o
	}
	return append(append(o, key...), "true"...)
}

func (o object) list(key string, items []string) object {
	if len(items) == 0 {
		return o
	}
	o = o.text(key+"[", items[0])
	for _, item := range items[1:] {
		o = o.text(",", item)
	}
	return append(o, ']')
}

// end closes the object, which starts at o[start], with its checksum and a line end.
func (o object) end(start int) []byte { return append(appendChecksum(o, start), '\n') }

// parse reads a line that holds one JSON object. Raw values point into line.
func parse[T any](line []byte, into *T) error {
	rest, err := json.Parse(line, into, json.DontCopyRawMessage|json.DontMatchCaseInsensitiveStructFields)
	if err != nil || len(rest) > 0 {
		return ErrDamaged
	}
	return nil
}

// optional reads a value that other programs may use for something else, and
// is zero unless it is a T.
func optional[T any](raw json.RawMessage) (v T) {
	if len(raw) == 0 {
		return v
	}
	var parsed T
	if json.Unmarshal(raw, &parsed) != nil {
		return v
	}
	return parsed
}

func isString(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '"' }
