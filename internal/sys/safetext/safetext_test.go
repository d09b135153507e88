package safetext_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"mugen/internal/sys/safetext"
)

var samples = []struct{ name, in, clean, output string }{
	{"plain", "a\tb\n無限 👩‍💻 e\u0301", "a\tb\n無限 👩‍💻 e\u0301", "a\tb\n無限 👩‍💻 e\u0301"},
	{"colour", "\x1b[01;31m\x1b[Kred\x1b(B\x1b[m", "red", "red"},
	{"only colour", "\x1b[0m", "", ""},
	{"clear screen", "\x1b[2J\x1b[H", "␛[2J␛[H", "␛[2J␛[H"},
	{"title", "\x1b]0;x\a", "␛]0;x␇", ""},
	{"cut code", "a\x1b[3", "a␛[3", "a␛[3"},
	{"C1", "\u009b2J", "<U+009B>2J", "<U+009B>2J"},
	{"bidi", "a\u202eb\u2066", "a<U+202E>b<U+2066>", "a<U+202E>b<U+2066>"},
	{"invalid", "a\x9b\xff\x00\x7f", "a\uFFFD\uFFFD␀␡", "a\uFFFD\uFFFD␀␡"},
	{"CRLF", "a\r\n\r\nb\r\n", "a\n\nb\n", "a\n\nb\n"},
	{"progress", "1%\r50%\r\x1b[K100%\nok", "1%␍50%␍100%\nok", "100%\nok"},
}

func TestSamples(t *testing.T) {
	for _, s := range samples {
		if got := safetext.Clean(s.in); got != s.clean {
			t.Errorf("%s: Clean = %q, want %q", s.name, got, s.clean)
		}
		if got := safetext.Output(s.in); got != s.output {
			t.Errorf("%s: Output = %q, want %q", s.name, got, s.output)
		}
	}
}

func FuzzHarmless(f *testing.F) {
	for _, s := range samples {
		f.Add(s.in)
	}
	obeyed := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || r == '\u202e' || r == '\u2067'
	}
	f.Fuzz(func(t *testing.T, in string) {
		if got := safetext.Clean(in); strings.Count(got, "\n") != strings.Count(in, "\n") {
			t.Fatalf("%q lost or gained lines: %q", in, got)
		}
		for _, got := range []string{safetext.Clean(in), safetext.Output(in)} {
			if !utf8.ValidString(got) || strings.ContainsFunc(got, obeyed) {
				t.Fatalf("%q became %q", in, got)
			}
			if again := safetext.Clean(got); again != got {
				t.Fatalf("%q changed again, to %q", got, again)
			}
		}
	})
}
