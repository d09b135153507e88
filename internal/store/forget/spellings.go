package forget

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
	"mugen/internal/store/record"
	"mugen/internal/sys/secret"
)

const (
	// MaxBytes is the longest secret.
	MaxBytes = 64 << 10
	minBytes = 6
	// minLineBytes is the shortest line of a secret that is replaced by itself,
	// as it must be where a diff or a summary has set the lines apart.
	minLineBytes = 20
	// maxQuoting allows for JSON in a command, in a call's input, in a torn record.
	maxQuoting = 3
)

// spellings are the ways that a secret may be written.
type spellings struct {
	texts   []string // longest first
	anchors [][]byte // however it is quoted, each text holds one of these
}

func spell(text string) (*spellings, error) {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	switch {
	case len(text) < minBytes || strings.Contains(secret.Marker, text): //nolint:gocritic // a part of the marker would never be gone
		return nil, fmt.Errorf("the secret must have at least %d characters, or ordinary text would go with it", minBytes)
	case len(text) > MaxBytes:
		return nil, fmt.Errorf("the secret is over %d KB: forget it in parts", MaxBytes>>10)
	case !utf8.ValidString(text):
		return nil, errors.New("the secret is not UTF-8 text, which is all that the chat holds")
	}
	forms := []string{text, strings.ReplaceAll(text, "\n", "\r\n"), chat.Flatten(text), escape.Disown(text), escape.Frame(text)}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if len(line) >= minLineBytes {
			forms = append(forms, line)
		}
	}
	s := new(spellings)
	for _, form := range forms {
		s.texts = append(s.texts, quotings(form, maxQuoting)...)
		if a := anchor(form); !slices.ContainsFunc(s.anchors, func(b []byte) bool { return bytes.Contains(a, b) }) {
			s.anchors = append(s.anchors, a)
		}
	}
	slices.Sort(s.texts)
	s.texts = slices.Compact(s.texts)
	slices.SortStableFunc(s.texts, func(a, b string) int { return len(b) - len(a) })
	return s, nil
}

// quotings returns text, and what JavaScript and Go make of it in a JSON string, up to depth times over.
func quotings(text string, depth int) []string {
	all := []string{text}
	byGo, _ := json.Marshal(text) // a string always can be
	for _, quoted := range slices.Compact([]string{string(record.AppendString(nil, text)), string(byGo)}) {
		if inside := quoted[1 : len(quoted)-1]; inside != text && depth > 0 {
			all = append(all, quotings(inside, depth-1)...)
		}
	}
	return all
}

// anchor returns the longest stretch of text that no encoder escapes.
func anchor(text string) (longest []byte) {
	escaped := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/<>&`, r) }
	for stretch := range strings.FieldsFuncSeq(text, escaped) {
		if len(stretch) > len(longest) {
			longest = []byte(stretch)
		}
	}
	return longest
}

// mayBeIn is a quick test that spares decoding nearly every line.
func (s *spellings) mayBeIn(line []byte) bool {
	return slices.ContainsFunc(s.anchors, func(a []byte) bool { return bytes.Contains(line, a) })
}

// replace returns the pages of a text without the secret, and how often it
// began in each. The marker stands in the page where it began.
func (s *spellings) replace(pages ...string) (cleaned []string, times []int) {
	cleaned, times = slices.Clone(pages), make([]int, len(pages))
	whole := strings.Join(pages, "")
	for _, spelling := range s.texts {
		if !strings.Contains(whole, spelling) {
			continue
		}
		from, end := 0, 0 // in whole: what is not copied yet, and the end of the page
		for i, page := range cleaned {
			var b strings.Builder
			end += len(page)
			for from < end {
				at := strings.Index(whole[from:min(end+len(spelling)-1, len(whole))], spelling)
				if at < 0 {
					b.WriteString(whole[from:end])
					from = end
					break
				}
				b.WriteString(whole[from:from+at] + secret.Marker)
				from += at + len(spelling)
				times[i]++
			}
			cleaned[i] = b.String()
		}
		whole = strings.Join(cleaned, "")
	}
	return cleaned, times
}
