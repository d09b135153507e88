package bench

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/sshd"
	"mugen/internal/tool/device"
)

// growth is how much larger the large input of a wait is than the small one.
const growth = 10

// compareGrowth has each wait grow no faster than its input, within noise.
func compareGrowth(ours, short *program) {
	for _, what := range slices.Sorted(maps.Keys(ours.samples)) {
		if what != "start" {
			compare(what, ours.median(what), short.median(what).on("a tenth of it"), 1.5*growth)
		}
	}
}

// timeRun times a whole run of mugen.
func (p *program) timeRun(what, stdin string, args ...string) {
	began := time.Now()
	p.run(stdin, args...)
	p.add(what, began, time.Now())
}

// BenchmarkScreenWaits times large things on the screen.
func BenchmarkScreenWaits(b *testing.B) {
	ours, short := newMugen(b, "api", 0), newMugen(b, "api", 0)
	for round := range *rounds {
		for p, scale := range map[*program]int{ours: growth, short: 1} {
			k := p.start()
			text, pasted := megabyte()[:scale<<20/growth], time.Now()
			k.tm.Paste(text)
			k.add("A paste of 1 MB", pasted, k.tm.Await("pasted"))
			k.tm.Send("\x03")
			k.tm.AwaitGone("pasted")

			name := fmt.Sprintf("file%d.go", round)
			content := strings.Repeat("\tif err := step(ctx, 42); err != nil { return err }\n", 1000*scale)
			k.timeCalls("A `write` of 10,000 lines", 1, func(int) fakeapi.Reply {
				return fakeapi.Call("write", fmt.Sprintf(`{"path":%q,"content":%q}`, name, content))
			})
			p.fake.Script(fakeapi.Turn, fakeapi.Say("```diff\n+"+strings.ReplaceAll(content, "\n", "\n+")+"\n```\n"+name+" is shown."))
			k.add("A reply with a diff of 10,000 lines", k.submit("show"), k.tm.Await(name+" is shown."))
			for _, width := range []int{100, 120} {
				pause()
				from, resized := k.tm.Written(), time.Now()
				k.tm.Resize(width, 40)
				k.add("A resize with that diff on the screen", resized, k.tm.AwaitOutput(from, "% left"))
			}
			k.quit()
		}
	}
	compareGrowth(ours, short)
}

// BenchmarkCalls times the smallest command, here and over ssh on loopback.
func BenchmarkCalls(b *testing.B) {
	p := newMugen(b, "api", 0)
	p.env = append(p.env, "MUGEN_SSH="+sshd.Start(b, p.path).SSH)
	p.run("", "device", "add", "far")
	k := p.start()
	for what, name := range map[string]string{"here": device.LocalName(), "ssh": device.LocalName() + "-2"} {
		k.timeCalls(what, 50, func(int) fakeapi.Reply {
			return fakeapi.Call("shell", fmt.Sprintf(`{"device":%q,"command":"true"}`, name))
		})
	}
	compare("A tool call over ssh, both fsyncs included", p.median("ssh"), p.median("here").on("here"), 0)
}

// BenchmarkChatWaits times the commands that pass over a whole chat.
func BenchmarkChatWaits(b *testing.B) {
	ours, short := newMugen(b, "api", *large), newMugen(b, "api", *large/growth)
	for p, messages := range map[*program]int{ours: *large, short: *large / growth} {
		for i := range 21 {
			p.timeRun("`search`", "", "search", question(200+i))
		}
		p.timeRun("`check`", "", "check")
		p.timeRun("`export`", "", "export")
		p.timeRun("`/tree`", "/tree\n")
		p.run("the password is correct-horse-battery\n")
		p.timeRun("`forget`", "correct-horse-battery", "forget", "--yes")
		check(os.Remove(filepath.Join(chatDir(messages), "main.idx")))
		check(os.Remove(filepath.Join(chatDir(messages), "tree.idx")))
		p.timeRun("A start with no indexes", "/status\n")
		p.timeRun("`search` with no index", "", "search", "anything")

		p.env = append(p.env, "MUGEN_DIR="+b.TempDir())
		p.timeRun(fmt.Sprintf("`import` of %d MB, with indexing", *large/10_000), "", "import", "--yes", p.writeExport(messages/10))
	}
	compareGrowth(ours, short)
}

// writeExport writes a claude.ai export of so many messages, a kilobyte each.
func (p *program) writeExport(messages int) (path string) {
	file := must(os.Create(filepath.Join(p.home, "conversations.json")))
	defer file.Close()
	out, words := bufio.NewWriter(file), bigchat.NewWriter(9)
	const message = `{"uuid":"%s%d","sender":%q,"created_at":%q,"text":%q}`
	for i, separator := 0, "["; i < messages/2; i, separator = i+1, "," {
		date := time.Unix(1.7e9+60*int64(i), 0).UTC().Format(time.RFC3339)
		fmt.Fprintf(out, `%s{"uuid":"c%d","name":"chat","created_at":%q,"chat_messages":[%s,%s]}`, separator, i, date,
			fmt.Sprintf(message, "q", i, "human", date, words.Prose(300)), fmt.Sprintf(message, "a", i, "assistant", date, words.Prose(1400)))
	}
	fmt.Fprint(out, "]")
	check(out.Flush())
	return file.Name()
}
