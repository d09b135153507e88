package hub_test

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/testkit"
)

// TestSimulation has a random user meet a random model. A seed fixes all that
// happens, so one that fails can be replayed: go test -run 'Simulation/./^SEED$'.
func TestSimulation(t *testing.T) {
	const lanes = 4
	seeds := uint64(200)
	switch {
	case testkit.Long():
		seeds = 100_000
	case testing.Short():
		seeds = 40
	}
	for lane := range uint64(lanes) {
		t.Run(fmt.Sprint("lane", lane), func(t *testing.T) {
			t.Parallel()
			for seed := lane; seed < seeds; seed += lanes {
				t.Run(fmt.Sprint(seed), func(t *testing.T) { simulate(t, seed) })
			}
		})
	}
}

func TestASeedReplays(t *testing.T) {
	for seed := range uint64(10) {
		if first, again := simulate(t, seed), simulate(t, seed); !slices.Equal(first, again) {
			t.Errorf("seed %d logs\n%s\nand then\n%s", seed, strings.Join(first, "\n"), strings.Join(again, "\n"))
		}
	}
}

// simulate returns each message of the chat, with its time.
func simulate(t *testing.T, seed uint64) (history []string) {
	withRig(t, func(r *rig) {
		s := &simulation{rig: r, seed: seed, dice: rand.New(rand.NewPCG(seed, 0))}
		s.run()
		for _, m := range s.log("") {
			history = append(history, m.Date.Format(time.TimeOnly+".000 ")+chat.Clip(m.Shown(), 200))
		}
	})
	return history
}

type simulation struct {
	*rig
	seed   uint64
	dice   *rand.Rand    // the user's
	room   *atomic.Int64 // on the disk, in operations
	serial int
	calm   bool // the model has stopped misbehaving

	sent      []sent   // the messages accepted and not taken back
	takenBack []string // tokens
	heard     []string // the tokens that the model was given as new
	stopped   stopped
}

type sent struct {
	token  string
	before stopped
}

// stopped is what the user has stopped since they last spoke.
type stopped int

const (
	nothing stopped = iota
	theTurn         // and the goal; an agent's report may start another turn
	everything
)

var token = regexp.MustCompile(`token\d+\b`)

// An actor is a conversation of the model's. It has dice of its own and acts at
// instants of its own, so the order of things is never left to the scheduler.
type actor struct {
	*simulation
	*talk
	dice  *rand.Rand
	phase uint64
}

func (s *simulation) hash(text string) uint64 {
	h := fnv.New64a()
	fmt.Fprint(h, s.seed, time.Now().UnixNano(), text)
	return h.Sum64()
}

// awaitPhase sleeps until an instant that belongs to a phase.
func awaitPhase(phase uint64) {
	const period = time.Millisecond
	time.Sleep(time.Until(time.Now().Truncate(period).Add(period + 1 + time.Duration(phase%uint64(period-1)))))
}

func (s *simulation) acting(role model.Role, act func(*actor) error) {
	s.always(role, func(t *talk) error {
		phase := s.hash(t.heard[0])
		a := &actor{s, t, rand.New(rand.NewPCG(phase, 0)), phase}
		t.onHear = s.hear
		s.hear(t.heard[0])
		defer awaitPhase(phase)
		awaitPhase(phase)
		a.checkMayRun(role)
		return act(a)
	})
}

func (s *simulation) unique(prefix string) (name string) {
	s.locked(func() {
		s.serial++
		name = fmt.Sprint(prefix, s.serial)
	})
	return name
}

func (s *simulation) command(dice *rand.Rand) string {
	return fmt.Sprint("sleep ", dice.IntN(20), s.unique(" #"))
}

func (s *simulation) run() {
	s.acting(model.Turn, func(a *actor) error { return a.converse(model.Turn) })
	s.acting(model.Agent, func(a *actor) error { return a.converse(model.Agent) })
	s.acting(model.Summary, func(a *actor) error { return a.reply(long("gist", 300+a.dice.IntN(300))) })
	s.acting(model.GoalCheck, func(a *actor) error {
		return a.reply([]string{"yes", "no", "wait", "stuck", "?"}[a.dice.IntN(5)])
	})
	s.afterShell = func(command string) { awaitPhase(s.hash(command)) }
	s.room = s.startOnSmallDisk(false)
	for range 30 {
		switch s.dice.IntN(28) {
		case 0:
			s.restart()
		case 1:
			s.crash()
			s.start()
		case 2:
			s.oneOff()
		case 3, 4:
			s.fillDisk()
		default:
			s.act()
		}
		synctest.Wait()
	}
	s.locked(func() { s.calm = true })
	pass(3 * time.Hour)
	s.sendToken(func(text string) proto.Command { return proto.Send{Text: text} })
	pass(3 * time.Hour)

	if status := s.hub.Status(); status.Busy() || len(status.Waiting) > 0 || status.Unsummarized > 0 || status.Summarizing {
		s.Errorf("it does not end idle: %+v", status)
	}
	s.checkMessages()
	s.checkCalls()
}

// act does one thing that a user might, whether or not it makes sense just now.
func (s *simulation) act() {
	switch s.dice.IntN(25) {
	case 0, 1, 2, 3, 4, 5:
		s.sendToken(func(text string) proto.Command { return proto.Send{Text: long(text, s.dice.IntN(3)*400)} })
	case 6, 7:
		s.sendToken(func(text string) proto.Command { return proto.SetGoal{Text: text} })
	case 8, 9:
		s.takeBack()
	case 10, 11:
		s.sendNow()
	case 12:
		s.do(proto.StopTurn{})
		s.locked(func() { s.stopped = max(s.stopped, theTurn) })
	case 13:
		s.do(proto.StopAll{})
		s.locked(func() { s.stopped = everything })
	case 14:
		s.halt()
	case 15:
		s.do(proto.SetPlan{On: s.dice.IntN(3) == 0})
	case 16:
		s.do(proto.SetPick{Pick: chat.Pick{Model: chat.ModelLabels()[s.dice.IntN(3)], Effort: "low"}})
	case 17:
		_ = s.try(proto.RunShell{Command: s.command(s.dice)})
	default:
		time.Sleep(time.Duration(s.dice.IntN(1<<s.dice.IntN(9))) * time.Second)
	}
}

func (s *simulation) sendToken(command func(text string) proto.Command) {
	message := sent{token: s.unique("token")}
	s.locked(func() { message.before, s.stopped = s.stopped, nothing })
	err := s.try(command(message.token))
	synctest.Wait()
	switch {
	case err == nil:
		s.sent = append(s.sent, message)
	case errors.Is(err, &proto.Error{Code: proto.DiskFault}):
		s.locked(func() { s.stopped = message.before })
	default:
		s.Fatal(err)
	}
}

// sendNow counts as speaking the last waiting message again.
func (s *simulation) sendNow() {
	if len(s.hub.Status().Waiting) > 0 {
		last := &s.sent[len(s.sent)-1]
		s.locked(func() { last.before, s.stopped = max(last.before, s.stopped), nothing })
	}
	s.do(proto.SendNow{})
}

// halt withdraws the goals that wait.
func (s *simulation) halt() {
	for _, text := range s.hub.Status().Waiting {
		if name := token.FindString(text); strings.HasPrefix(text, "/goal ") {
			s.sent = slices.DeleteFunc(s.sent, func(m sent) bool { return m.token == name })
			s.locked(func() { s.takenBack = append(s.takenBack, name) })
		}
	}
	_ = s.try(proto.Halt{})
}

// fillDisk has the disk fill up at some point of the next few acts, and then
// makes room.
func (s *simulation) fillDisk() {
	s.room.Store(s.dice.Int64N(8))
	for range 3 {
		s.act()
		synctest.Wait()
	}
	s.room.Store(1 << 30)
	pass(3 * time.Second)
}

func (s *simulation) takeBack() {
	if s.try(proto.TakeBack{}) != nil {
		return
	}
	last := s.sent[len(s.sent)-1]
	s.sent = s.sent[:len(s.sent)-1]
	s.locked(func() {
		s.takenBack = append(s.takenBack, last.token)
		s.stopped = max(s.stopped, last.before)
	})
	if token.FindString(s.receipt.TakenBack.Text) != last.token || s.hub.Status().Goal == last.token {
		s.Errorf("%s is not taken back: got %+v", last.token, s.receipt)
	}
}

// oneOff runs a mugen -p to its end. Its own turn is all that may run.
func (s *simulation) oneOff() {
	s.stop()
	var calm bool
	var was stopped
	s.locked(func() {
		calm, was = s.calm, s.stopped
		s.calm, s.stopped = true, theTurn
	})
	s.attendance = hub.OneOff
	s.start()
	s.send("a quick question")
	for s.hub.Status().Busy() {
		pass(time.Minute)
	}
	s.stop()
	s.locked(func() { s.calm, s.stopped = calm, was })
	s.attendance = hub.Person
	s.start()
}

// checkMayRun wants nothing of stopped work to run until the user speaks.
func (a *actor) checkMayRun(role model.Role) {
	least, bound := map[model.Role]stopped{model.GoalCheck: theTurn, model.Turn: everything, model.Agent: everything}[role]
	a.locked(func() {
		if bound && a.stopped >= least && a.ctx.Err() == nil {
			a.Errorf("work in the role %s runs after a stop", role)
		}
	})
}

// hear notes the user's new messages, and wants none that is stopped or taken back.
func (s *simulation) hear(message string) {
	_, said, _ := strings.Cut(message, "Turn: the user's new message:")
	news := token.FindAllString(said, -1)
	s.locked(func() {
		s.heard = append(s.heard, news...)
		if len(news) > 0 && s.stopped >= theTurn {
			s.Errorf("%v are delivered after a stop", news)
		}
		for _, name := range token.FindAllString(message, -1) {
			if slices.Contains(s.takenBack, name) {
				s.Errorf("%s was taken back, and reaches the model", name)
			}
		}
	})
}

func (a *actor) converse(role model.Role) error {
	for a.ctx.Err() == nil && a.dice.IntN(3) > 0 {
		switch a.dice.IntN(10) {
		case 0:
			if !strings.Contains(a.talk.heard[0], "subagent's report") {
				a.call("spawn", `{"tasks":["one","two"]}`)
			}
		case 1:
			if agents := a.hub.Status().Agents; len(agents) > 0 {
				a.call("tell", fmt.Sprintf(`{"name":%q,"message":"more"}`, agents[0].Agent))
			}
		case 2:
			a.call("shell", `{"command": junk`)
		case 3:
			a.host.Observe(model.Used{Size: a.dice.IntN(300_000)})
		case 4:
			a.host.Observe(model.Delta{Text: "Hm"})
			a.host.Observe(model.Void{})
			a.host.Observe(model.Retrying{Wait: time.Second})
		default:
			a.call("shell", fmt.Sprintf(`{"command":%q}`, a.command(a.dice)))
		}
		awaitPhase(a.phase)
		a.checkMayRun(role)
	}
	return a.reply(long("reply", a.dice.IntN(2)*700))
}

// reply answers after a while, or goes wrong in one of the ways that a service does.
func (a *actor) reply(text string) error {
	if err := sleep(a.ctx, 1+a.dice.IntN(5)); err != nil {
		return err
	}
	n := a.dice.IntN(24)
	a.locked(func() {
		if a.calm {
			n = -1
		}
	})
	switch n {
	case 0, 1, 2, 3, 4, 5:
		until := time.Now().Add(time.Duration(a.dice.IntN(100)) * time.Second)
		return &model.Failure{Cause: model.Cause(n), Reason: "a fault", Until: until}
	case 6:
		a.host.Observe(model.Delta{Text: "It stalls and"})
		if err := sleep(a.ctx, 300); err != nil {
			return err
		}
		return os.ErrDeadlineExceeded
	case 7:
		a.host.Observe(model.Answered{})
		return nil
	}
	return a.answer(text)
}

// checkMessages wants each message logged once and in order, and given to the
// model likewise, unless the user stopped its turn before that began.
func (s *simulation) checkMessages() {
	var logged, due, undelivered []string
	for _, m := range s.log("") {
		if name := token.FindString(m.Text); m.Kind == chat.User && name != "" {
			logged = append(logged, name)
			if slices.Contains(s.heard, name) {
				due = append(due, name)
			} else {
				undelivered = append(undelivered, name)
			}
		} else if m.Text == "Stopped by the user: mugen's turn." {
			undelivered = nil
		}
	}
	sentAndLogged := slices.EqualFunc(s.sent, logged, func(m sent, name string) bool { return m.token == name })
	if !sentAndLogged || !slices.Equal(s.heard, due) || len(undelivered) > 0 {
		s.Errorf("sent %v\nlogged %v\nheard %v", s.sent, logged, s.heard)
	}
}

// checkCalls wants each command run once at most, logged if it ran, and each
// call answered once.
func (s *simulation) checkCalls() {
	agents, err := s.store.Agents()
	s.must(err)
	var texts strings.Builder
	for _, agent := range append(agents, "") {
		open := make(map[int]bool)
		for _, m := range s.log(agent) {
			if m.Kind == chat.Tool || strings.HasPrefix(m.Text, "!") {
				open[m.ID] = true
				texts.WriteString(m.Text + "\"\n")
			} else if m.Kind == chat.Echo {
				if !open[m.Of] {
					s.Errorf("%s: result %d answers no open call", agent, m.ID)
				}
				delete(open, m.Of)
			}
		}
		if len(open) > 0 {
			s.Errorf("%s: calls without a result: %v", agent, open)
		}
	}
	for i, command := range s.ran {
		if slices.Contains(s.ran[:i], command) || strings.Count(texts.String(), command+`"`) != 1 {
			s.Errorf("%q ran twice, or is not logged once", command)
		}
	}
}
