package scenario_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store"
	"mugen/internal/testkit"
	"mugen/internal/testkit/bigchat"
	"mugen/internal/testkit/fakeapi"
)

// TestKill9AtRandomMoments kills turns, agents, folds, imports and forgets.
func TestKill9AtRandomMoments(t *testing.T) {
	t.Parallel()
	chats, kills := 2, 10
	if testkit.Long() {
		chats, kills = 20, 50
	}
	for seed := range chats {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			wire := "api"
			if seed%4 == 1 {
				wire = "claude"
			}
			onOne(t, wire, func(u *user) {
				v := &victim{user: u, dice: rand.New(rand.NewPCG(uint64(seed), 9)), took: map[string]time.Duration{}, shown: map[string]bool{}}
				v.suffer(kills)
			})
		})
	}
}

// A victim is a user whose mugen keeps being killed.
type victim struct {
	*user
	dice   *rand.Rand
	serial atomic.Int64
	took   map[string]time.Duration // each job, when it was last left to finish
	kills  int
	shown  map[string]bool // the tokens that mugen has printed
}

const importedMessages = 400

// A token marks one message, reply or command.
var token = regexp.MustCompile(`\b(asked|said|ran)\d+x`)

func (v *victim) token(kind string) string { return fmt.Sprint(kind, v.serial.Add(1), "x") }

func (v *victim) suffer(kills int) {
	v.export("MUGEN_JOBS=2")
	v.must(bigchat.Write(v.path(""), 250)) // whose view is about to fold
	v.api.ForgetRequests()
	v.api.Handle(fakeapi.Turn, v.respond)
	v.api.Handle(fakeapi.Agent, v.respond)
	for v.kills < kills && !v.Failed() {
		switch n := v.dice.IntN(6); n {
		case 0:
			v.gamble("", "import", "--yes", v.writeExport())
		case 1:
			v.gamble("hunter2", "forget", "--yes")
		default:
			v.gamble(fmt.Sprintf("%s hunter2 %s\n%s delegate\n", v.token("asked"), chat.Flatten(prose(400)), v.token("asked")))
		}
		v.wantWhole()
		v.audit()
	}
	v.run(v.token("asked") + "\n")
	v.audit()
}

func (v *victim) respond(r *fakeapi.Request) fakeapi.Reply {
	switch reply := fakeapi.Say(v.token("said") + " " + prose(400)); {
	case r.Step() == 0 && r.Kind == fakeapi.Turn && strings.HasSuffix(r.LastText(), "delegate"):
		return reply.Call("spawn", `{"tasks":["one","two"]}`)
	case r.Step() < 2:
		return reply.Call("shell", fmt.Sprintf(`{"command":"echo %s >> ~/ran; seq 200"}`, v.token("ran")))
	default:
		return reply
	}
}

func (v *victim) writeExport() string {
	id, path := v.serial.Add(1), filepath.Join(v.home, "conversations.json")
	var messages []string
	for i := range importedMessages - 1 { // and a note opens it
		messages = append(messages, fmt.Sprintf(`{"uuid":"%d-%d","sender":"human","text":"%d","created_at":"2023-01-01T00:00:00Z"}`, id, i, i%7))
	}
	v.write(path, fmt.Sprintf(`[{"uuid":"%d","name":"chat %[1]d","created_at":"2023-01-01T00:00:00Z","chat_messages":[%s]}]`, id, strings.Join(messages, ",")))
	return path
}

// gamble runs mugen and, once it knows how long the job takes, kills it at some moment of that.
func (v *victim) gamble(stdin string, args ...string) {
	job, began := fmt.Sprint(args), time.Now()
	var doom <-chan time.Time
	if took := v.took[job]; took > 0 {
		doom = time.After(time.Duration(v.dice.Int64N(int64(took * 11 / 10))))
	}
	mugen := v.start(args...)
	_, _ = fmt.Fprint(mugen.stdin, stdin) // import reads none
	mugen.stdin.Close()
	select {
	case <-doom:
		mugen.kill()
	case <-mugen.exited:
	}
	if mugen.cmd.ProcessState.Exited() {
		mugen.finish(0)
		v.took[job] = time.Since(began)
	} else {
		v.kills++
	}
	for _, t := range token.FindAllString(mugen.stdout.String(), -1) {
		v.shown[t] = true
	}
}

// audit checks that all that was shown or run is logged once, and that imports are whole.
func (v *victim) audit() {
	st, err := store.OpenReader(v.path(""), nil)
	v.must(err)
	defer st.Close()
	agents, err := st.Agents()
	v.must(err)
	logged := map[string]int{}
	for _, name := range append(agents, "") {
		for id := range st.Log(name).Count() {
			m, err := st.Log(name).Message(id)
			v.must(err)
			if m.Kind == chat.User || m.Kind == chat.Reply || m.Kind == chat.Tool {
				logged[token.FindString(m.Text)]++
			}
		}
	}
	delete(logged, "")
	ran := map[string]int{}
	for _, line := range lines(filepath.Join(v.home, "ran")) {
		ran[strings.TrimSpace(line)]++
		v.shown[strings.TrimSpace(line)] = true
	}
	for t := range v.shown {
		if logged[t] == 0 {
			v.Errorf("after %d kills, %s is not in the log", v.kills, t)
		}
	}
	for t, times := range logged {
		if times > 1 || ran[t] > 1 {
			v.Errorf("after %d kills, %s is logged %d times and ran %d times", v.kills, t, times, ran[t])
		}
	}
	for _, im := range st.Imports() {
		if im.To-im.From != importedMessages {
			v.Errorf("after %d kills, an import has %d messages", v.kills, im.To-im.From)
		}
	}
}
