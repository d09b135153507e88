package terminal_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"mugen/internal/ui/screen/terminal"
)

// decode feeds reads to a decoder. An empty one is a wait that ran out, and
// one of those ends the input.
func decode(reads ...string) string {
	var d terminal.Decoder
	var all []string
	for _, read := range append(reads, "") {
		var data []byte
		if read != "" {
			data = []byte(read)
		}
		events, _ := d.Feed(data)
		for _, e := range events {
			switch e := e.(type) {
			case terminal.Key:
				all = append(all, string(e))
			case terminal.Text:
				all = append(all, "'"+string(e)+"'")
			case terminal.Paste:
				all = append(all, "<"+string(e)+">")
			default:
				all = append(all, fmt.Sprintf("%T", e))
			}
		}
	}
	return strings.Join(all, " ")
}

func TestDecoder(t *testing.T) {
	type reads = []string
	long := strings.Repeat("a\tb", 300)
	for name, c := range map[string]struct {
		reads reads
		want  string
	}{
		"typing":                       {reads{"h", "i", "\r", "x"}, "'h' 'i' enter 'x'"},
		"a line with its Enter":        {reads{"hi there\r"}, "'hi there' enter"},
		"a long line with its Enter":   {reads{long, long + "\r"}, "<" + long + long + "> enter"},
		"Enter, then a key":            {reads{"hi\r\x13"}, "'hi' enter ctrl+s"},
		"completion":                   {reads{"/mo\t\r"}, "'/mo' tab enter"},
		"Alt-Enter between lines":      {reads{"a\x1b\rb\r"}, "'a' alt+enter 'b' enter"},
		"C-j":                          {reads{"a", "\n"}, "'a' ctrl+j"},
		"lines at once":                {reads{"a\tb\rc\x03\r"}, "<a\tb\rc\x03\r>"},
		"lines split at the first":     {reads{"one\r", "two\r"}, "<one\rtwo\r>"},
		"lines split by a slow link":   {reads{"one\rtw", "", "o three\r"}, "<one\rtw> <o three\r>"},
		"a short last line, late":      {reads{"{\rx\r", "", "}\r"}, "<{\rx\r> <}\r>"},
		"an answer after lines":        {reads{"a\rb\x1b]11;rgb:0/0/0\a"}, "<a\rb> uv.BackgroundColorEvent"},
		"Enter after lines":            {reads{"one\rtwo", "", "\r"}, "<one\rtwo> enter"},
		"a line long after lines":      {reads{"one\rtwo", "", "", "three\r"}, "<one\rtwo> 'three' enter"},
		"brackets":                     {reads{"\x1b[20", "0~a\x1b[1m\r\uFFFD\x1b[2", "01~\r"}, "<a\x1b[1m\r\uFFFD> enter"},
		"brackets that never close":    {reads{"\x1b[200~a\r", "", "\x04"}, "<a\r> ctrl+d"},
		"line feeds from tmux 3.5":     {reads{"\x1b[200~a\x1b[27;5;106~b\x1b[10", "6;5uc\x1b[201~"}, "<a\nb\nc>"},
		"other controls from tmux 3.5": {reads{"\x1b[200~\x1b[27;3;91~1m\x1b[108;5u\x1b[27;5;32~\x1b[27;7;97~\x1b[201~"}, "<\x1b[1m\f\x00\x1b\x01>"},
		"lines at once from tmux 3.5":  {reads{"a\x1b[27;5;106~\tb\r\x1b[106;5uc\x1b[27;5;108~"}, "<a\n\tb\r\nc\f>"},
		"C-j as an extended key":       {reads{"a", "\x1b[106;5u", "\x1b[27;5;106~"}, "'a' ctrl+j ctrl+j"},
		"Alt with a character":         {reads{"\x1bé\x1b無a"}, "alt+é alt+無 'a'"},
		"Alt with a split character":   {reads{"\x1b\xe7", "\x84", "\xa1a"}, "alt+無 'a'"},
		"a character in two reads":     {reads{"\xe7\x84", "\xa1"}, "'無'"},
		"Esc":                          {reads{"\x1b"}, "esc"},
		"Esc Esc, quickly":             {reads{"\x1b", "\x1b"}, "alt+esc"},
		"Esc Esc, slowly":              {reads{"\x1b", "", "\x1b"}, "esc esc"},
		"Esc Esc in kitty":             {reads{"\x1b[27u\x1b[27u"}, "esc esc"},
		"Alt-Left in rxvt":             {reads{"\x1b\x1b", "[D"}, "alt+left"},
		"an arrow in three reads":      {reads{"\x1b", "[", "A"}, "up"},
		"Shift-Enter":                  {reads{"\x1b[13;2u\x1b[27;2;13~"}, "shift+enter shift+enter"},
		"M-<":                          {reads{"\x1b<\x1b[44:60;4u\x1b[27;4;60~"}, "alt+< alt+< alt+<"},
		"C-_":                          {reads{"\x1f\x1b[45:95;6u\x1b[27;6;95~"}, "ctrl+_ ctrl+_ ctrl+_"},
		"Shift-Tab":                    {reads{"\x1b[Z\x1b[9;2u"}, "shift+tab shift+tab"},
		"C-c with Num Lock":            {reads{"\x1b[99;133u"}, "ctrl+c"},
		"C-c on a Cyrillic keyboard":   {reads{"\x1b[1089::99;5u"}, "ctrl+c"},
		"the keypad":                   {reads{"\x1b[57414u\x1b[57417u"}, "enter left"},
		"a capital, modifyOtherKeys":   {reads{"\x1b[27;2;65~"}, "'A'"},
		"an answer split at its end":   {reads{"\x1b]11;rgb:0000/0000/0000\x1b", "\\"}, "uv.BackgroundColorEvent"},
		"the wheel with its modifier":  {reads{"\x1b[<80;1;1M"}, "uv.MouseWheelEvent"},
	} {
		if got := decode(c.reads...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestKeysAreDecodedWithoutAWait(t *testing.T) {
	for _, key := range []string{"a", "無", "\r", "\x7f", "\x1b\r", "\x1bb", "\x1b[A"} {
		if events, wait := new(terminal.Decoder).Feed([]byte(key)); len(events) != 1 || wait != 0 {
			t.Errorf("%q gives %v and a wait of %v", key, events, wait)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	f.Add("a\x1b[1;5A\r\n\xe7", uint8(3))
	f.Add("\x1b[$\x1bP\x1b]11;\x1b[M\x1b[200~", uint8(9))
	f.Fuzz(func(t *testing.T, input string, split uint8) {
		cut := func(s string) []string {
			at := 1 + int(split)%(len(s)-1)
			return []string{s[:at], s[at:]}
		}
		if got := decode(append(cut("ab"+input), "", "\x04")...); !strings.HasSuffix(got, "ctrl+d") {
			t.Errorf("a key after a pause is lost: %q", got)
		}
		if !regexp.MustCompile(`\x1b\[[\d;]+[~u]`).MatchString(input) { // the paste's end, or an extended key
			if got := decode(cut("\x1b[200~" + input + "\x1b[201~")...); got != "<"+input+">" {
				t.Errorf("the paste became %q", got)
			}
		}
	})
}
