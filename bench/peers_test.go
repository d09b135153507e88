package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
)

// question has common and rare words of the chats, so that recall has work to do.
func question(n int) string {
	return fmt.Sprintf("why did the %s test fail after %s", bigchat.Word(300+17*n), bigchat.Word(9000+101*n))
}

func onLarge(what string) string { return what + ", large chat against small" }

// BenchmarkKeyboard has the programs take turns at the same use.
func BenchmarkKeyboard(b *testing.B) {
	ours, short, claude, codex := newMugen(b, "api", *large), newMugen(b, "api", small), newClaudeCode(b), newCodex(b)
	for round := range *rounds {
		for _, p := range []*program{ours, short, claude, codex} {
			k := p.start()
			k.echo("echo", 50)
			for turn := range 3 {
				k.ask("request", question(3*round+turn))
			}
			if p == ours {
				k.ask("no recall", "ok, go on")
			}
			k.submit(essayAsk)
			k.nextRequest()
			time.Sleep(time.Second)
			k.echo("streaming", 50)
			if p == ours || p == short {
				k.browse()
			}
			k.quit()
		}
	}
	for _, row := range []struct {
		what, key  string
		percentile int
		peers      []*program
	}{
		{"Start to typing", "start", 50, []*program{claude, codex}},
		{"Key to echo, p50", "echo", 50, []*program{claude, codex}},
		{"Key to echo, p99", "echo", 99, []*program{claude, codex}},
		{"Key to echo while streaming, p50", "streaming", 50, []*program{claude, codex}},
		{"Key to echo while streaming, p99", "streaming", 99, []*program{claude, codex}},
		{"Enter to request on the API", "request", 50, []*program{claude}},
	} {
		var theirs []figure
		for _, p := range row.peers {
			theirs = append(theirs, p.percentile(row.key, row.percentile).on(p.name))
		}
		b.Log(row.what, theirs)
		compare(row.what, ours.percentile(row.key, row.percentile), least(theirs...), 0.5)
	}
	compare("Start to typing", ours.median("start"), claude.median("start").on(claude.name), 0.25)
	compare("Enter to request on the API", ours.median("request"), ours.median("no recall").on("nothing to recall"), 2)
	compare("Key to echo while streaming", ours.median("streaming"), ours.median("echo").on("idle"), 2)
	compare("Key to echo with 1 MB in the input", ours.median("full"), ours.median("echo").on("idle"), 2)
	for _, row := range [][2]string{
		{"Start to typing", "start"}, {"Key to echo", "echo"}, {"Key to echo while streaming", "streaming"}, {"Enter to request on the API", "request"},
		{"Zoom", "zoom"}, {"A page of scrolling", "page"}, {"Jump to the top", "top"}, {"`/status`", "status"},
	} {
		compare(onLarge(row[0]), ours.median(row[1]), short.median(row[1]).on(short.name), 1.5)
	}
}

// browse times what only mugen has.
func (k keyboard) browse() {
	k.tm.Await(answerEnd)
	for range 3 {
		k.redraw("top", toTop)
		k.redraw("end", toEnd)
	}
	for range 10 {
		k.redraw("page", pageUp)
	}
	k.tm.Send(toEnd)
	k.add("status", k.submit("/status"), k.tm.Await("work dir"))
	k.timeCalls("zoom", 10, func(i int) fakeapi.Reply {
		return fakeapi.Call("zoom", fmt.Sprintf(`{"id":%d,"n":64,"depth":3}`, 64*i))
	})
	k.tm.Paste(megabyte())
	k.echo("full", 20)
	k.tm.Send("\x03")
	k.tm.AwaitGone("pasted")
}

func megabyte() string { return bigchat.NewWriter(5).Prose(1 << 20) }

// timeCalls times calls from the response that makes each to the request with its result.
func (k keyboard) timeCalls(what string, calls int, call func(int) fakeapi.Reply) {
	var answered time.Time
	done := make(chan struct{})
	k.fake.Handle(fakeapi.Turn, func(r *fakeapi.Request) fakeapi.Reply {
		if r.Step() > 0 {
			k.add(what, answered, r.Arrived)
		}
		answered = time.Now()
		if r.Step() < calls {
			return call(r.Step())
		}
		close(done)
		return fakeapi.Say("Called.")
	})
	k.submit("call")
	<-done
	k.fake.Handle(fakeapi.Turn, k.reply)
	k.tm.Await("Called.")
}

// BenchmarkIdle leaves each program alone after a short and a long answer, until mugen's spare has retired.
func BenchmarkIdle(b *testing.B) {
	ours, short, claude, codex := newMugen(b, "claude", *large), newMugen(b, "claude", small), newClaudeCode(b), newCodex(b)
	all := []*program{ours, short, claude, codex}
	for _, p := range all {
		k := p.start()
		k.ask("request", question(0))
		k.submit(essayAsk)
		k.nextRequest()
	}
	time.Sleep(90 * time.Second)
	ran := map[*program]time.Duration{}
	for _, p := range all {
		ran[p] = -p.cpu()
	}
	time.Sleep(20 * time.Second)
	for _, p := range all {
		ran[p] += p.cpu()
	}
	b.Log("Codex", codex.memory())
	compare("Idle memory", ours.memory(), claude.memory().on(claude.name), 0.3)
	compare(onLarge("Idle memory"), ours.memory(), short.memory().on(short.name), 1.5)
	compare("Idle CPU in 20 s", millis(ran[ours]), least(millis(ran[claude]).on(claude.name), millis(ran[codex]).on(codex.name)), 0)
}

// BenchmarkClaudeCode sets mugen's warm and pooled processes against cold ones.
func BenchmarkClaudeCode(b *testing.B) {
	ours, short, cold := newMugen(b, "claude", *large), newMugen(b, "claude", small), newClaudeCode(b)
	for round := range *rounds {
		for _, p := range []*program{ours, short} {
			k := p.start()
			k.ask("request", question(100+round))
			k.quit()
		}
		began := time.Now()
		cold.run("", "-p", question(round))
		cold.add("request", began, cold.nextRequest())
	}
	const what = "Enter to request on Claude Code"
	compare(what, ours.median("request"), cold.median("request").on("cold `claude -p`"), 0.35)
	compare(onLarge(what), ours.median("request"), short.median("request").on(short.name), 1.5)
	compare("CPU per summary on Claude Code", summaryCPU(b, "none"), summaryCPU(b, "all").on("a process each"), 0.2)
}

// summaryCPU has mugen summarize the output of commands that the user runs.
// With all transcripts kept, each summary needs a process of its own.
func summaryCPU(b *testing.B, transcripts string) figure {
	p := newMugen(b, "claude", 0)
	p.env = append(p.env, "MUGEN_TRANSCRIPTS="+transcripts)
	used := p.run(strings.Repeat("!seq 500\n", 200))
	return millis((used.UserTime() + used.SystemTime()) / time.Duration(p.fake.Total(fakeapi.Summary).Requests))
}

// BenchmarkAgents times keys while sixteen agents stream and call tools.
func BenchmarkAgents(b *testing.B) {
	p := newMugen(b, "api", small)
	k := p.start()
	k.echo("echo", 100)
	tasks := strings.Join(slices.Repeat([]string{`"work"`}, 16), ",")
	p.fake.Script(fakeapi.Turn, fakeapi.Call("spawn", `{"tasks":[`+tasks+`]}`))
	p.fake.Always(fakeapi.Agent, fakeapi.Say(strings.Repeat("a line of thought\n", 40)).Call("shell", `{"command":"echo hi"}`).Pace(50*time.Millisecond))
	k.ask("request", "start them")
	k.echo("agents", 100)
	k.submit("/stop")
	k.quit()
	compare("Key to echo with 16 agents at work", p.median("agents"), p.median("echo").on("idle"), 2)
}
