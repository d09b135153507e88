package computer_test

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
)

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestWriteEditRead(t *testing.T) {
	r := newRig(t)
	const header = "--- notes/a.txt\n+++ notes/a.txt\n"
	write := args{"path": "notes/a.txt", "content": "red\ngreen\nblue\n"}
	r.equal(r.ok("write", write), header+"@@ -0,0 +1,3 @@\n+red\n+green\n+blue")
	r.equal(r.ok("write", write), "notes/a.txt is unchanged.")
	r.equal(r.ok("edit", edits("notes/a.txt", "green", "teal")), header+"@@ -1,3 +1,3 @@\n red\n-green\n+teal\n blue")
	r.equal(r.ok("read", args{"path": "notes/a.txt", "offset": 2}), "teal\nblue\n[lines 2-3 of 3]")
	r.equal(r.fails("edit", edits("notes/a.txt", "pink", "x"), ""), "Edit 1 (notes/a.txt): old was not found. No file was changed.")
	r.equal(r.ok("write", args{"path": "empty", "content": ""}), "empty is created, empty.")
	r.equal(r.get("empty"), "")
}

func TestEditChangesOnlyWhatWasAsked(t *testing.T) {
	for name, c := range map[string]struct{ before, old, new, after string }{
		"dollars":          {"a b c", "b", "$& $1 \\1", "a $& $1 \\1 c"},
		"no final newline": {"a\nb", "b", "c", "a\nc"},
		"CRLF":             {"a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"},
		"CRLF, split line": {"a\r\nb c", " ", "\n", "a\r\nb\r\nc"},
		"CRLF, joined":     {"a\r\nb\r\n", "\nb", "b", "ab\r\n"},
		"CRLF spelled":     {"a\r\nb\r\n", "a\r\n", "x\r\ny\r\n", "x\r\ny\r\nb\r\n"},
		"mixed":            {"a\nb\r\nc\nd\r\ne\n", "a\nb\nc\nd\n", "a\nB\nB2\nc\nd\n", "a\nB\r\nB2\r\nc\nd\r\ne\n"},
		"lone CR":          {"a\rb\r\nc\r\n", "c", "d", "a\rb\r\nd\r\n"},
		"BOM":              {"\uFEFFa\n", "a", "é", "\uFEFFé\n"},
		"Latin-1":          {"caf\xe9 tow\n", "tow", "two", "caf\xe9 two\n"},
		"UTF-16LE":         {utf16(unicode.LittleEndian, "a😀\r\nb"), "😀\nb", "é\nc", utf16(unicode.LittleEndian, "aé\r\nc")},
		"UTF-16BE":         {utf16(unicode.BigEndian, "a\n"), "a", "無", utf16(unicode.BigEndian, "無\n")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.put("f", c.before)
			r.ok("edit", edits("f", c.old, c.new))
			r.equal(r.get("f"), c.after)
		})
	}
}

func TestOddNamesAreTakenLiterally(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"-rf", " a b ", "無限/e\u0301", "[a]*?.txt", `"$HOME"\n'`, "a\nb", "~draft", strings.Repeat("n", 255)} {
		r.ok("write", args{"path": name, "content": "one"})
		r.ok("edit", edits(name, "one", "two"))
		r.equal(r.get(name), "two")
		r.equal(r.ok("read", args{"path": name}), "two\n[lines 1-1 of 1]")
	}
}

func TestWriteKeepsTheFilesSpelling(t *testing.T) {
	r := newRig(t)
	for before, after := range map[string]string{
		"\uFEFFa\r\nb\r\n":                 "\uFEFFa\r\nx\r\nc\r\n",
		"a\r\nb\nc\r\n":                    "a\r\nx\nc\r\n",
		utf16(unicode.LittleEndian, "a\n"): utf16(unicode.LittleEndian, "a\nx\nc\n"),
	} {
		r.put("f", before)
		r.ok("read", args{"path": "f"})
		r.ok("write", args{"path": "f", "content": "a\nx\nc\n"})
		r.equal(r.get("f"), after)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	r := newRig(t)
	files := map[string]string{"a": "one two one aaa", "latin": "caf\xe9 x", "binary": "x\x00", "torn": "\xff\xfex\x00y"}
	for name, content := range files {
		r.put(name, content)
	}
	r.must(syscall.Mkfifo(r.path("pipe"), 0o600))
	r.put("huge", "")
	r.must(os.Truncate(r.path("huge"), 10<<30))

	r.fails("edit", edits("a", "one", "1"), "old occurs 2 times")
	r.fails("edit", edits("a", "aa", "1"), "old occurs 2 times")
	r.fails("edit", edits("a", "", "1"), "old is empty")
	r.fails("edit", edits("a", "two", "2", "missing", "x", "y"), "Edit 2 (missing): no such file")
	r.fails("edit", args{"edits": []args{{"path": "a", "old": "two"}}}, "new is missing")
	r.fails("edit", args{"path": "a"}, "edits is missing")
	r.fails("edit", args{"all": true, "edits": []args{{"path": "a", "old": "two", "new": "2"}}}, "inside each")
	r.fails("write", args{"path": "binary", "content": "x"}, "binary")
	r.fails("write", args{"path": "a"}, "content is missing")
	r.fails("write", args{"content": "x"}, "path is missing")
	r.fails("write", args{"path": ".", "content": "x"}, "directory")
	r.fails("write", args{"path": "pipe", "content": "x"}, "not a regular file")
	r.fails("edit", edits("latin", "x", "é"), "not UTF-8")
	r.fails("edit", edits("latin", "caf\uFFFD", "tea"), "not UTF-8")
	r.fails("write", args{"path": "latin", "content": "caf\uFFFD y"}, "not UTF-8")
	r.fails("edit", edits("binary", "x", "y"), "binary")
	r.fails("edit", edits("torn", "x", "y"), "UTF-16")
	r.allocatesUnder(8, func() {
		r.fails("edit", edits("huge", "x", "y"), "64 MB")
		r.put("many", strings.Repeat("x", 100_000))
		r.fails("edit", args{"edits": []args{{"path": "many", "old": "x", "new": strings.Repeat("y", 1000), "all": true}}}, "64 MB")
	})
	for name, content := range files {
		r.equal(r.get(name), content)
	}
}

func TestAFileKeepsItsIdentity(t *testing.T) {
	r := newRig(t)
	r.put("real", "one")
	if os.Getuid() == 0 {
		r.must(os.Chown(r.path("real"), 1234, 5678))
	}
	r.must(os.Chmod(r.path("real"), 0o751|os.ModeSetuid))
	hasAttributes := unix.Setxattr(r.path("real"), "user.tag", []byte("kept"), 0) == nil
	r.must(os.Symlink("real", r.path("soft")))
	identity := func() string {
		var stat unix.Stat_t
		r.must(unix.Stat(r.path("real"), &stat))
		tag := make([]byte, 4)
		if hasAttributes {
			_, _ = unix.Getxattr(r.path("real"), "user.tag", tag)
		}
		target, _ := os.Readlink(r.path("soft"))
		return fmt.Sprint(stat.Mode, stat.Uid, stat.Gid, string(tag), target)
	}
	want := identity()

	r.ok("edit", edits("soft", "one", "two"))
	r.equal(r.get("real")+identity(), "two"+want)

	r.must(os.Link(r.path("real"), r.path("hard")))
	r.ok("edit", edits("soft", "two", "three four", "hard", "four", "five")) // two names, one file
	r.equal(r.get("hard")+identity(), "three five"+want)
	r.ok("read", args{"path": "hard"})
	r.ok("write", args{"path": "hard", "content": "6"})
	r.equal(r.get("real")+identity(), "6"+want)

	r.must(os.Symlink("later/on", r.path("dangling")))
	r.ok("write", args{"path": "dangling", "content": "here"})
	r.equal(r.get("later/on"), "here")
}

func TestPermissionsAreHeeded(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root may write anything")
	}
	r := newRig(t)
	r.put("locked", "a")
	r.put("open", "a")
	r.must(os.Chmod(r.path("locked"), 0o444))
	r.fails("edit", edits("open", "a", "b", "locked", "a", "b"), "permission denied")
	r.equal(r.get("open")+r.get("locked"), "aa")

	r.must(os.Chmod(r.work, 0o500))
	defer os.Chmod(r.work, 0o700) //nolint:errcheck // the clean-up would fail in its place
	r.ok("edit", edits("open", "a", "b"))
	r.equal(r.get("open"), "b")
}

func TestAFullDiskLosesNothing(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"plain", "linked", "other"} {
		r.put(name, "keep "+name)
		r.ok("read", args{"path": name})
	}
	r.must(os.Link(r.path("linked"), r.path("link")))
	var limit syscall.Rlimit
	r.must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	r.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	defer func() { r.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()

	tooMuch := strings.Repeat("x", 2<<20)
	for _, name := range []string{"plain", "linked", "new"} {
		r.fails("write", args{"path": name, "content": tooMuch}, "No file was changed.")
	}
	r.fails("edit", edits("plain", "keep", "lose", "linked", "keep", "longer", "other", "keep", tooMuch), "No file was changed.")
	r.equal(r.get("plain")+r.get("linked")+r.get("other"), "keep plainkeep linkedkeep other")
	if left, _ := os.ReadDir(r.work); len(left) != 4 {
		t.Errorf("files left: %v", left)
	}
}

func TestConcurrentEditsAllLand(t *testing.T) {
	r := newRig(t)
	r.put("f", "end")
	var agents sync.WaitGroup
	for range 16 {
		agents.Go(func() { r.ok("edit", edits("f", "end", "x end")) })
	}
	agents.Wait()
	r.equal(r.get("f"), strings.Repeat("x ", 16)+"end")
}

func numbered(lines int) string {
	var b strings.Builder
	for i := range lines {
		fmt.Fprintf(&b, "line %d;\n", i+1)
	}
	return b.String()
}

func TestDiffsOfLargeFiles(t *testing.T) {
	r := newRig(t)
	r.put("f", numbered(200_000))
	diff := r.ok("edit", edits("f", "line 2;\n", strings.Repeat("new\n", 300), "f", "line 199990;\n", ""))
	r.contains(diff, "@@ -1,5 +1,304 @@\n line 1;\n-line 2;\n+new\n", "@@ -199987,7 +200286,6 @@\n")
	diff = r.ok("edit", args{"edits": []args{{"path": "f", "old": "line", "new": "row", "all": true}}})
	r.contains(diff, "characters cut", "more changes follow")
	r.contains(r.get("f"), "row 200000;")
}

// patch applies a diff, and checks its numbers and context on the way.
func patch(r rig, before, diff string) string {
	var out []string
	old, at := strings.SplitAfter(before, "\n"), 0
	body := strings.Split(strings.ReplaceAll(diff+"\n", "\n\\ No newline at end of file\n", "\x00\n"), "\n")
	header := regexp.MustCompile(`^@@ -(\d+),(\d+) \+(\d+),(\d+) @@$`)
	var n [5]int
	for _, line := range body[2 : len(body)-1] {
		if m := header.FindStringSubmatch(line); m != nil {
			for i := range m {
				n[i], _ = strconv.Atoi(m[i])
			}
			start := n[1] - min(n[2], 1)
			out, at = append(out, old[at:start]...), start
			r.equal(fmt.Sprint(n[3]-min(n[4], 1)), fmt.Sprint(len(out)))
			continue
		}
		text := strings.TrimSuffix(line[1:]+"\n", "\x00\n")
		if line[0] != '+' {
			r.equal(text, old[at])
			at, n[2] = at+1, n[2]-1
		}
		if line[0] != '-' {
			out, n[4] = append(out, text), n[4]-1
		}
	}
	r.equal(fmt.Sprint(n[2], n[4]), "0 0")
	return strings.Join(append(out, old[at:]...), "")
}

// Whatever the line ends, a write leaves the lines asked for and an edit those
// of a plain replacement; and each diff leads from the old bytes to the new.
func FuzzChanges(f *testing.F) {
	f.Add([]byte("0405142404"), []byte("041424343"), uint8(1), uint8(4))
	f.Add([]byte(""), []byte("04"), uint8(0), uint8(0))
	f.Add([]byte("041424340414243404142434041424340"), []byte("14243404142434041424340414141"), uint8(9), uint8(3))
	f.Add([]byte("0515253"), []byte(""), uint8(2), uint8(2))
	spell := func(picks []byte, pieces ...string) (text string) {
		for _, pick := range picks[:min(len(picks), 300)] {
			text += pieces[int(pick)%len(pieces)]
		}
		return text
	}
	plain := strings.NewReplacer("\r\n", "\n").Replace
	f.Fuzz(func(t *testing.T, a, b []byte, from, size uint8) {
		r := newRig(t)
		before, content := spell(a, "a", "b", "é", "d", "\n", "\r\n"), spell(b, "a", "b", "é", "d", "\n", "\n")
		check := func(name string, input args, want string) {
			r.put("f", before)
			r.ok("read", args{"path": "f"})
			diff := r.ok(name, input)
			r.equal(plain(r.get("f")), want)
			if r.get("f") != before && !strings.Contains(diff, "cut ...") && !strings.Contains(diff, "…") {
				r.equal(patch(r, before, diff), r.get("f"))
			}
		}
		check("write", args{"path": "f", "content": content}, content)
		if runes := []rune(plain(before)); size > 0 && int(from)+int(size) <= len(runes) {
			old := string(runes[from:][:size])
			check("edit", args{"edits": []args{{"path": "f", "old": old, "new": content, "all": true}}},
				strings.ReplaceAll(plain(before), old, content))
		}
	})
}

func BenchmarkEdit60MB(b *testing.B) {
	r := newRig(b)
	r.put("f", "first a\n"+numbered(4_500_000)+"last a\n")
	for from, to := "a", "b"; b.Loop(); from, to = to, from {
		r.ok("edit", edits("f", "first "+from, "first "+to, "f", "last "+from, "last "+to))
	}
}

func TestADiffShowsAChangeFarIntoALine(t *testing.T) {
	r := newRig(t)
	r.put("f", strings.Repeat("é,", 9000)+"before"+strings.Repeat(",é", 9000))
	r.contains(r.ok("edit", edits("f", "before", "after")), "\n-…", ",before,", "\n+…", ",after,")
}

func TestOnePathServesAListOfEdits(t *testing.T) {
	r := newRig(t)
	r.put("f", "a b")
	r.ok("edit", args{"path": "f", "edits": []args{{"old": "a", "new": "1"}, {"old": "b", "new": "2"}}})
	r.equal(r.get("f"), "1 2")
}

func TestANearMissShowsWhatIsThere(t *testing.T) {
	r := newRig(t)
	r.put("f", numbered(500)+"\tif ready {\r\n\t\tstart(“now”)\r\n\t}\r\nIt’s 5\u00a0km — or more\nretries = limit + 1\ncafe\u0301 au lait\n")
	for old, want := range map[string]string{
		"    if ready {\n        start(\"now\")": "line 501, has '\\t' (U+0009), '“' (U+201C), '”' (U+201D), which old does not:\n\tif ready {\r\n\t\tstart(“now”)",
		"it's 5 km - or":                         "'\\u00a0' (U+00A0)",
		"retries = limits + 1":                   "line 505:\nretries = limit + 1",
		"café au lait":                           "(U+0301)",
	} {
		r.fails("edit", edits("f", old, "x"), want)
	}
	r.equal(r.fails("edit", edits("f", "nothing like it", "x"), ""), "Edit 1 (f): old was not found. No file was changed.")

	r.put("README.md", "")
	r.put("Shot 9.41\u202fAM.png", "")
	r.must(os.Mkdir(r.path("source"), 0o700))
	r.fails("edit", edits("readme.md", "a", "b"), `but has "README.md"`)
	r.fails("read", args{"path": "Shot 9.41 AM.png"}, `but has "Shot 9.41\u202fAM.png"`)
	r.fails("read", args{"path": "sources/main.go"}, `has no "sources", but has "source"`)
}

func TestAPathIsExpandedOrRefused(t *testing.T) {
	r := newRig(t)
	t.Setenv("HOME", t.TempDir())
	for _, path := range []string{"$HOME/a", "${HOME}/b", "~/c"} {
		r.contains(r.ok("write", args{"path": path, "content": "x"}), "+++ "+os.Getenv("HOME")+path[len(path)-2:]+"\n")
	}
	for _, path := range []string{"$TMPDIR/a", `"$HOME"/a`, "x/$USER/a", "log-$USER.txt", "${dir}/a", "$(pwd)/a", "%APPDATA%/a", "~nobody-at-all/a", "file:///a"} {
		r.fails("write", args{"path": path, "content": "x"}, "only ~ and $HOME are expanded")
	}
	if made, _ := os.ReadDir(r.work); len(made) > 0 {
		t.Errorf("made %v", made)
	}
	r.put("$REAL", "")
	for _, path := range []string{"routes/$id/$slug.tsx", "Outer$Inner.class", "$REAL"} {
		r.ok("write", args{"path": path, "content": "x"})
		r.equal(r.get(path), "x")
	}
	r.must(os.Symlink("$REAL", r.path("link")))
	r.contains(r.ok("edit", edits("link", "x", "y")), "+++ link -> $REAL\n")
}

func TestAPathThatWasSpeltForAShellMakesNoFile(t *testing.T) {
	r := newRig(t)
	for _, path := range []string{"$home/a", "$X/a", "`pwd`/a", `"~/a b"`, "'a'", " ~/a", "a\n", `my\ file`, `C:\Users\a`, `~\a`} {
		r.fails("write", args{"path": path, "content": "x"}, "does not exist as written")
	}
	if made, _ := os.ReadDir(r.work); len(made) > 0 {
		t.Errorf("made %v", made)
	}
	r.put("my file", "x")
	r.fails("read", args{"path": `my\ file`}, `but has "my file"`)
	for _, path := range []string{"Ana's (new) file", "$id.tsx", "~$notes.docx", "'90s.txt"} {
		r.ok("write", args{"path": path, "content": "x"})
	}
}

func TestAPathBesideTheEditsIsNotDropped(t *testing.T) {
	r := newRig(t)
	r.put("a", "x")
	call := edits("a", "x", "y")
	call["path"] = "b"
	r.fails("edit", call, "path is not that of any")
	call["path"] = "a"
	r.ok("edit", call)
}

func TestAnAccentThatIsSpeltOtherwiseIsANearMiss(t *testing.T) {
	r := newRig(t)
	r.put("menu", "the\u0301 glace\u0301\n")
	r.fails("edit", edits("menu", "th\u00e9 glac\u00e9", "tea"), "U+0301")
}
