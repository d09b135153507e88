package editor

import (
	"strings"

	"mugen/internal/chat"
)

// searchedBytes is how much of the start of an entry a search looks at.
const searchedBytes = 8 << 10

// A History walks an editor through what was sent before.
type History struct {
	// Load returns the entries, oldest first. It is called when a walk or a
	// search begins.
	Load func() []string

	entries []string // while walking; the last is the text that the walk began with
	at      int
}

// Leave ends the walk, so that the next begins at the newest entry.
func (h *History) Leave() { h.entries = nil }

func (h *History) begin(e *Editor) {
	if h.entries == nil {
		h.entries = append(h.Load(), "")
		h.at = len(h.entries) - 1
	}
	h.entries[h.at] = e.Text() // so a change survives a look at another entry
}

// Step shows the next entry that differs: an older one for -1, a newer for 1.
func (h *History) Step(e *Editor, step int) {
	if h.entries == nil && step > 0 {
		return
	}
	h.begin(e)
	h.seek(e, h.at+step, step, func(entry string) bool { return entry != h.entries[h.at] })
}

// seek shows the first entry from an index on that matches, if there is one.
func (h *History) seek(e *Editor, from, step int, matches func(string) bool) bool {
	for i := from; 0 <= i && i < len(h.entries); i += step {
		if matches(h.entries[i]) {
			h.at = i
			e.Set(h.entries[i])
			return true
		}
	}
	return false
}

// A Search looks back through the history as its query is typed, in any letter
// case, and shows each find in the editor.
type Search struct {
	Query  string
	Failed bool // nothing older matches

	history *History
	editor  *Editor
	origin  int
}

// Search begins a search.
func (h *History) Search(e *Editor) *Search {
	h.begin(e)
	return &Search{history: h, editor: e, origin: h.at}
}

// Find shows the newest entry that holds the query.
func (s *Search) Find(query string) {
	s.Query, s.Failed = query, false
	if query == "" {
		s.Cancel()
		return
	}
	s.Failed = !s.history.seek(s.editor, len(s.history.entries)-2, -1, s.matches)
}

// Backspace takes the last character off the query.
func (s *Search) Backspace() { s.Find(s.Query[:len(s.Query)-lastCharacterSize(s.Query)]) }

// Older shows the next different entry that holds the query.
func (s *Search) Older() {
	h := s.history
	s.Failed = !h.seek(s.editor, h.at-1, -1, func(entry string) bool {
		return entry != h.entries[h.at] && s.matches(entry)
	})
}

// Cancel brings back the text that the search began with.
func (s *Search) Cancel() {
	s.history.at = s.origin
	s.editor.Set(s.history.entries[s.origin])
}

func (s *Search) matches(entry string) bool {
	return strings.Contains(strings.ToLower(chat.HeadBytes(entry, searchedBytes)), strings.ToLower(s.Query))
}
