package secret

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// ErrPlaceholder says that a Marker would be written where a credential belongs.
var ErrPlaceholder = errors.New(Marker + " is the placeholder for a credential, and here it would be written in place of the value. " +
	"Edit around that value, or copy it with a command. If you mean the word itself, write another, such as <redacted>")

// Restore returns after, a new text for a file that holds before, with each
// Marker that stands for one of the file's credentials turned back into it. The
// word in front of a marker says which.
//
// Any other marker is text, unless it is new and seems to stand for a credential
// that is not known here: then the error is ErrPlaceholder. So it is if a
// credential gives way to a marker in capitals or with backslashes.
func Restore(before, after string) (string, error) {
	restored, err := restoreMarkers(before, after)
	lost := func(value string) bool { return strings.Contains(before, value) && !strings.Contains(restored, value) }
	if err == nil && slices.ContainsFunc(Values(), lost) && respeltMarkers(restored) > respeltMarkers(before) {
		return "", ErrPlaceholder
	}
	return restored, err
}

// respeltMarkers counts what is a Marker but for letter case and backslashes.
func respeltMarkers(text string) int {
	plain := strings.ToLower(strings.ReplaceAll(text, `\`, ""))
	return strings.Count(plain, Marker) - strings.Count(text, Marker)
}

func restoreMarkers(before, after string) (string, error) {
	if !strings.Contains(after, Marker) {
		return after, nil
	}
	had, has := slotsIn(before), slotsIn(after)
	old, counts := map[string][]string{}, map[string]int{} // by label: the values before, and the slots after
	for _, s := range had {
		old[s.label] = append(old[s.label], s.value)
	}
	for _, s := range has {
		counts[s.label]++
	}
	lost := slices.DeleteFunc(had, func(s slot) bool { return counts[s.label] > 0 })
	gained := slices.DeleteFunc(slices.Clone(has), func(s slot) bool { return old[s.label] != nil })
	if len(lost) == 1 && len(gained) == 1 && gained[0].isSetting() { // it was renamed
		old[gained[0].label] = []string{lost[0].value}
	}

	var restored strings.Builder
	done, met, addsMarker := 0, map[string]int{}, false
	for _, s := range has {
		values, nth := old[s.label], met[s.label]
		met[s.label]++
		value := s.value
		switch {
		case value != Marker || len(values) == 0:
		case len(values) == counts[s.label]:
			value = values[nth]
		case len(slices.Compact(slices.Clone(values))) == 1:
			value = values[0]
		default:
			return "", ErrPlaceholder
		}
		if value == Marker && nth >= len(values) {
			if s.isSetting() || strings.TrimSpace(after) == Marker {
				return "", ErrPlaceholder
			}
			addsMarker = true
		}
		restored.WriteString(after[done:s.at] + value)
		done = s.at + len(s.value)
	}
	restored.WriteString(after[done:])
	if addsMarker && losesToken(before, restored.String()) {
		return "", ErrPlaceholder
	}
	return restored.String(), nil
}

// A slot is a place where a text has a credential or a Marker.
type slot struct {
	at    int
	value string
	label string // the word before it on its line
	joint string // what is between the two
}

func slotsIn(text string) (slots []slot) {
	var quoted []string
	for _, value := range append(Values(), Marker) {
		quoted = append(quoted, regexp.QuoteMeta(value))
	}
	done := 0
	for _, match := range regexp.MustCompile(strings.Join(quoted, "|")).FindAllStringIndex(text, -1) {
		lead := text[done:match[0]]
		lead = lead[strings.LastIndexByte(lead, '\n')+1:]
		words := strings.TrimRightFunc(lead, func(r rune) bool { return !inName(r) })
		label := words[len(strings.TrimRightFunc(words, inName)):]
		slots = append(slots, slot{match[0], text[match[0]:match[1]], label, lead[len(words):]})
		done = match[1]
	}
	return slots
}

func inName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// isSetting reports whether s is the value of an environment variable, or of
// something that is named as credentials are.
func (s slot) isSetting() bool {
	if s.label == strings.ToUpper(s.label) && strings.HasPrefix(s.joint, "=") {
		return true
	}
	label := strings.ToLower(s.label)
	return slices.ContainsFunc([]string{"key", "token", "secret", "password", "authorization", "bearer"},
		func(name string) bool { return strings.HasSuffix(label, name) })
}

// losesToken reports whether before has a word that could be a credential, and
// after does not have it.
func losesToken(before, after string) bool {
	parts := func(r rune) bool { return r > unicode.MaxASCII || r != '-' && !inName(r) }
	kept := map[string]bool{}
	for word := range strings.FieldsFuncSeq(after, parts) {
		if len(word) >= minLength {
			kept[word] = true
		}
	}
	for word := range strings.FieldsFuncSeq(before, parts) {
		if len(word) >= minLength && strings.ContainsAny(word, "0123456789-_") && !kept[word] {
			return true
		}
	}
	return false
}
