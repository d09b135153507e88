package screen

import (
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"mugen/internal/sys/rescue"
	"mugen/internal/ui/screen/clipboard"
)

// copy offers text to every clipboard in reach. What came of it arrives on s.copied.
func (s *screen) copy(text string) {
	s.term.Copy(text)
	note := make(chan string, 1)
	s.copied = note
	go func() {
		defer rescue.Terminal()
		inTmux := s.tmux.Copy(text)
		note <- copyNote(text, clipboard.Write(text), inTmux)
	}()
}

// copyNote claims only what is known: a terminal never says whether it took the text.
func copyNote(text string, onClipboard, inTmux bool) string {
	copied := "Copied " + english.Plural(utf8.RuneCountInString(text), "character", "")
	switch {
	case onClipboard:
		return copied + " to the clipboard"
	case inTmux:
		return copied + " to tmux's buffer; the terminal may refuse them"
	default:
		return "Copied only if the terminal allows clipboard writes (OSC 52)"
	}
}
