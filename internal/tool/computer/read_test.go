package computer_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mugen/internal/tool"
)

func TestReadFilesAsPeopleSaveThem(t *testing.T) {
	r := newRig(t)
	for content, want := range map[string]string{
		"":            "[empty file]",
		"\n":          "\n[lines 1-1 of 1]",
		"a\nb":        "a\nb\n[lines 1-2 of 2]",
		"\uFEFFa\r\n": "a\r\n[lines 1-1 of 1]",
		utf16(unicode.LittleEndian, "é\n😀\n"): "é\n😀\n[lines 1-2 of 2]",
		utf16(unicode.BigEndian, "é"):         "é\n[lines 1-1 of 1]",
		"caf\xe9\n":                           "caf\uFFFD\n[bytes that are not UTF-8 show as \uFFFD]\n[lines 1-1 of 1]",
	} {
		r.put("-odd name\n.txt", content)
		r.equal(r.ok("read", args{"path": "-odd name\n.txt"}), want)
	}
	t.Setenv("HOME", r.work)
	r.put("f", numbered(9))
	r.equal(r.ok("read", args{"path": "~/f", "offset": 3, "limit": 2, "at": 5}), "3;\nline 4;\n[lines 3-4 of 9]")
}

func TestReadRefusals(t *testing.T) {
	r := newRig(t)
	r.put("f", "a\nb\n")
	r.put("binary", "a\x00")
	r.put("torn.png", "\x89PNG\r\n\x1a\nand no more")
	r.must(syscall.Mkfifo(r.path("pipe"), 0o600))
	r.fails("read", args{"path": "missing"}, "no such file")
	r.fails("read", args{"path": "."}, "directory")
	r.fails("read", args{"path": "pipe"}, "not a regular file")
	r.fails("read", args{"path": "/dev/zero"}, "not a regular file")
	r.fails("read", args{"path": "binary"}, "binary")
	r.fails("read", args{"path": "torn.png"}, "Cannot read")
	r.fails("read", args{"path": "f", "offset": 3}, "past its last line, 2")
	r.fails("read", args{"path": "f", "at": 5}, "past the end of line 1")
	r.fails("read", args{"path": "f", "limit": -1}, "negative")
	r.fails("read", args{"path": "f", "offset": "two"}, "offset")
}

func TestPagesJoinUpToTheFile(t *testing.T) {
	r := newRig(t)
	content := numbered(5000) + strings.Repeat("é😀", 30_000) + "\n" + numbered(10)
	r.put("f", content)
	footer := regexp.MustCompile(`\n\[lines \d+-\d+ of 5011(?:; go on with offset (\d+)(?:, at (\d+))?)?\]$`)
	var joined strings.Builder
	for offset, at := 1, 0; offset > 0; {
		page := r.ok("read", args{"path": "f", "offset": offset, "at": at})
		m := footer.FindStringSubmatch(page)
		if m == nil {
			t.Fatalf("the page ends %q", page[len(page)-80:])
		}
		joined.WriteString(strings.TrimSuffix(page, m[0]))
		offset, _ = strconv.Atoi(m[1])
		at, _ = strconv.Atoi(m[2])
		if at == 0 {
			joined.WriteString("\n")
		}
	}
	r.equal(joined.String(), content)
}

func TestReadOfAHugeFileIsBounded(t *testing.T) {
	r := newRig(t)
	r.put("f", numbered(10_000))
	r.must(os.Truncate(r.path("f"), 10<<30))
	r.allocatesUnder(8, func() {
		r.equal(r.ok("read", args{"path": "f", "offset": 7, "limit": 1}), "line 7;\n[lines 7-7 of a 10240 MB file]")
	})
}

func TestReadShowsAnImage(t *testing.T) {
	r := newRig(t)
	var data bytes.Buffer
	r.must(png.Encode(&data, image.NewGray(image.Rect(0, 0, 40, 30))))
	r.put("shot", data.String())
	result := r.run(t.Context(), "read", args{"path": "shot"}, tool.Call{})
	if result.Failed || len(result.Images) != 1 || result.Images[0].MediaType != "image/png" {
		t.Errorf("got %+v", result)
	}
}
