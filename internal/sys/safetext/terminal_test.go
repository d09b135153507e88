package safetext_test

import (
	"slices"
	"strings"
	"testing"

	"mugen/internal/sys/safetext"
)

// shown prints output in pieces of a size, and returns what is left of it.
func shown(output string, size int) string {
	var final strings.Builder
	terminal := safetext.NewTerminal(func(text []byte) { final.Write(text) })
	for piece := range slices.Chunk([]byte(output), size) {
		terminal.Print(piece)
	}
	terminal.Close()
	return final.String()
}

var drawings = map[string]string{
	"a\tb \n\n無限\x00\xff":                             "a\tb \n\n無限\x00\xff",
	"a\r\nb\r\r\n":                                    "a\nb\n",
	"10%\r50%\r100%\r":                                "100%",
	"hello world\rbye\n":                              "byelo world\n",
	"working\r       \rok\n":                          "ok\n",
	"working\r\x1b[Kok\n":                             "ok\n",
	"working\x1b[2K\x1b[1Gok\n":                       "ok\n",
	"abcd\b\b\x1b[1K":                                 "   d",
	"⠋ é\r⠙ è\r✓\n":                                   "✓ è\n",
	"wait |\b/\b-\bdone\n\b\b!":                       "wait done\n!",
	"N\bNA\bA_\bM":                                    "NAM",
	"\x1b[?25l\x1b[38;5;1mred\x1b(B\x1b[m\x1b[?25h":   "red",
	"top\na: 1%\nb: 1%\n\x1b[2Aa: done\nb: 50%\nend":  "top\na: done\nb: 50%\nend",
	"a: 1%\nb: 1%\n\x1b[2A\x1b[2K\ra: ok\r\x1b[2Bend": "a: ok\nb: 1%\nend",
	"keep\none\ntwo\x1b[1F\x1b[Jnew\n":                "keep\nnew\n",
	"one\ntwo\x1b[2K\x1b[1A\x1b[2K\x1b[Gthree\n":      "three\n",
	"a\x1b[3Cb\x1b[2Dc\x1b[9A":                        "a  cb",
	"at \x1b71%\x1b899%":                              "at 99%",
	"\x1b]0;é\a\x1b[?2004hsee \x1b]8;;file:///a\x1b\\a.c\x1b]8;;\x1b\\\x1b[?1;7l": "see a.c",
	"\x1b]0;no end\nnext\a":                    "\x1b]0;no end\nnext\a",
	"\x1b[2J\x1b[5;5H\x1b\x1b[1m\x1b[3\n\x1b[": "\x1b[2J\x1b[5;5H\x1b\x1b[3\n\x1b[",
}

func TestATerminalKeepsWhatIsLeftShowing(t *testing.T) {
	scrolled := strings.Repeat("an earlier line\n", 10_000)
	for output, want := range drawings {
		for _, size := range []int{1, 3, 1 << 20} {
			if got := shown(output, size); got != want {
				t.Errorf("%q, in pieces of %d, left %q, want %q", output, size, got, want)
			}
		}
	}
	if got := shown(scrolled+"1%\n\x1b[A2%\n", 1000); got != scrolled+"2%\n" {
		t.Errorf("after much output, the end is %q", got[len(got)-40:])
	}
}

func FuzzPiecesDoNotMatter(f *testing.F) {
	for output := range drawings {
		f.Add(output)
	}
	f.Fuzz(func(t *testing.T, output string) {
		output = strings.ToValidUTF8(output[:min(len(output), 200)], "") // too little to scroll
		if whole, split := shown(output, 200), shown(output, 1); whole != split {
			t.Errorf("%q left %q, and byte by byte %q", output, whole, split)
		}
	})
}
