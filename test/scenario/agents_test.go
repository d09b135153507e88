package scenario_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

var agentsName = regexp.MustCompile(`You are (\w+)\. Your own log`)

// nameOf returns the agent that makes a request.
func nameOf(r *fakeapi.Request) string { return agentsName.FindStringSubmatch(r.Opening())[1] }

func TestSixteenAgentsWorkAtOnceAndAllReport(t *testing.T) {
	onBoth(t, func(u *user) {
		const count = 16
		var tasks []string
		for i := range count {
			tasks = append(tasks, fmt.Sprintf("check package %d", i))
		}
		u.api.Script(fakeapi.Turn, call("spawn", object{"tasks": tasks}))
		// No agent may report until all have run their command.
		var arrived sync.WaitGroup
		arrived.Add(count)
		all := make(chan struct{})
		go func() { arrived.Wait(); close(all) }()
		u.api.Handle(fakeapi.Agent, func(r *fakeapi.Request) fakeapi.Reply {
			if r.Step() == 0 {
				return fakeapi.Shell("pwd -P > where")
			}
			arrived.Done()
			return fakeapi.Say("Checked.").After(all)
		})
		u.export("MUGEN_JOBS=1")
		printed := u.run("have sixteen agents check a package each\n")

		reports, writers := strings.Join(u.logged(chat.Work), "\n"), 0
		var told strings.Builder
		for _, r := range u.api.Requests(fakeapi.Turn) {
			told.WriteString(r.News())
		}
		for _, r := range u.api.Requests(fakeapi.Agent) {
			if r.Step() > 0 {
				continue
			}
			name := nameOf(r)
			u.wantIn(printed, "["+name+"] tool: shell")
			u.wantIn(u.read(u.path("work/"+name+"/where")), "/work/"+name+"\n")
			u.wantIn(reports, "["+name+"]\nChecked.")
			u.wantIn(told.String(), "["+name+"]\nChecked.")
			if r.Input.CacheShare() < 0.8 {
				writers++
			}
		}
		if got := len(u.logged(chat.Work)); got != count || writers != 1 {
			u.Errorf("%d reports, and %d agents paid for the shared prefix; want %d and 1", got, writers, count)
		}
	})
}

func TestTellingAnAgentMoreAndReadingItsLog(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, call("spawn", object{"tasks": []string{"count the sheep"}}))
		u.api.Script(fakeapi.Agent, fakeapi.Shell("echo forty"), fakeapi.Say("40 sheep."), fakeapi.Say("2 goats."))
		u.run("have the flock counted\n")
		name := nameOf(u.lastRequest(fakeapi.Agent))

		u.api.Script(fakeapi.Turn, call("zoom", object{"id": name}), call("tell", object{"name": name, "message": "now the goats"}))
		printed := u.run("and the goats\n")
		u.wantIn(printed, "work: ["+name+"]\n2 goats.")
		u.wantIn(section(u.lastRequest(fakeapi.Agent), "log"), "count the sheep", "40 sheep.", "now the goats")
		u.wantIn(u.logged(chat.Echo)[1], "count the sheep", "echo forty", "40 sheep.")
		u.wantIn(u.run("", "show", name), "count the sheep", "now the goats", "2 goats.")
	})
}

func TestStoppingOneAgent(t *testing.T) {
	onBoth(t, func(u *user) {
		u.api.Script(fakeapi.Turn, call("spawn", object{"tasks": []string{"wait for ever"}}))
		u.api.Script(fakeapi.Agent, fakeapi.Shell("sleep 3600"))
		mugen := u.start()
		mugen.send("start an agent")
		mugen.await("] tool: shell")
		name := nameOf(u.lastRequest(fakeapi.Agent))
		mugen.send("/stop " + name)
		u.wantIn(mugen.finish(0), "note: Stopped by the user: "+name+".")
		if printed := u.run(""); printed != "" {
			u.Errorf("the next start takes it up again:\n%s", printed)
		}
	})
}
