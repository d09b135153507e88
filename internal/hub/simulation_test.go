package hub_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/testkit"
)

// TestSimulation has a random user meet a random model. A seed fixes the dice,
// though not the order in which workers that wake together throw them.
func TestSimulation(t *testing.T) {
	const lanes = 4
	seeds := uint64(200)
	if testkit.Long() {
		seeds = 100_000
	}
	for lane := range uint64(lanes) {
		t.Run(fmt.Sprint("lane", lane), func(t *testing.T) {
			t.Parallel()
			for seed := lane; seed < seeds; seed += lanes {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					withRig(t, func(r *rig) { (&simulation{rig: r, dice: rand.New(rand.NewPCG(seed, 1))}).run() })
				})
			}
		})
	}
}

type simulation struct {
	*rig
	dice   *rand.Rand
	serial int
	calm   bool     // the model has stopped misbehaving
	sent   []string // the tokens of the messages accepted and not taken back
	heard  []string // the tokens that the model was given as new
}

var token = regexp.MustCompile(`token\d+\b`)

func (s *simulation) roll(sides int) (n int) {
	s.locked(func() { n = s.dice.IntN(sides) })
	return n
}

func (s *simulation) unique(prefix string) (name string) {
	s.locked(func() { s.serial++; name = fmt.Sprint(prefix, s.serial) })
	return name
}

func (s *simulation) command() string { return fmt.Sprint("sleep ", s.roll(20), s.unique(" #")) }

func (s *simulation) run() {
	s.always(model.Turn, s.converse)
	s.always(model.Agent, s.converse)
	s.always(model.Summary, func(t *talk) error { return s.reply(t, long("gist", 300+s.roll(300))) })
	s.always(model.GoalCheck, func(t *talk) error { return s.reply(t, []string{"yes", "no", "wait", "stuck", "?"}[s.roll(5)]) })
	s.start()
	for range 25 {
		s.act()
		synctest.Wait()
	}
	s.locked(func() { s.calm = true })
	pass(3 * time.Hour)
	s.sendToken("", func(text string) proto.Command { return proto.Send{Text: text} })
	pass(3 * time.Hour)

	if status := s.hub.Status(); status.Busy() || len(status.Waiting) > 0 || status.Unsummarized > 0 || status.Summarizing {
		s.Errorf("it does not end idle: %+v", status)
	}
	s.checkMessages()
	s.checkCalls()
}

// act does one thing that a user might, whether or not it makes sense just now.
func (s *simulation) act() {
	send := func(text string) proto.Command { return proto.Send{Text: text} }
	switch n := s.roll(24); n {
	case 0, 1, 2, 3, 4, 5:
		s.sendToken(long("", s.roll(3)*400), send)
	case 6:
		s.sendToken("", func(text string) proto.Command { return proto.SetGoal{Text: text} })
	case 7:
		if s.try(proto.TakeBack{}) == nil {
			s.sent = s.sent[:len(s.sent)-1]
		}
	case 8:
		s.restart()
	case 9:
		s.crash()
		s.start()
	case 10, 11, 12, 13, 14, 15, 16, 17:
		_ = s.try([]proto.Command{
			proto.SendNow{}, proto.SendNow{}, proto.StopTurn{}, proto.StopAll{}, proto.Halt{}, proto.SetPlan{On: s.roll(3) == 0},
			proto.SetPick{Pick: chat.Pick{Model: chat.Models[s.roll(3)].Label, Effort: "low"}}, proto.RunShell{Command: s.command()},
		}[n-10])
	default:
		time.Sleep(time.Duration(s.roll(1<<s.roll(9))) * time.Second)
	}
}

func (s *simulation) sendToken(padding string, command func(text string) proto.Command) {
	name := s.unique("token")
	s.must(s.try(command(name + padding)))
	s.sent = append(s.sent, name)
}

func (s *simulation) converse(t *talk) error {
	t.onHear = s.hear
	s.hear(t.heard[0])
	for t.ctx.Err() == nil && s.roll(3) > 0 {
		switch s.roll(10) {
		case 0:
			if !strings.Contains(t.heard[0], "subagent's report") {
				t.call("spawn", `{"tasks":["one","two"]}`)
			}
		case 1:
			if agents := s.hub.Status().Agents; len(agents) > 0 {
				t.call("tell", fmt.Sprintf(`{"name":%q,"message":"more"}`, agents[0].Agent))
			}
		case 2:
			t.call("shell", `{"command": junk`)
		case 3:
			t.host.Observe(model.Used{Size: s.roll(300_000)})
		case 4:
			t.host.Observe(model.Delta{Text: "Hm"})
			t.host.Observe(model.Void{})
			t.host.Observe(model.Retrying{Wait: time.Second})
		default:
			t.shell(s.command())
		}
	}
	return s.reply(t, long("reply", s.roll(2)*700))
}

// reply answers after a while, or goes wrong in one of the ways that a service does.
func (s *simulation) reply(t *talk, text string) error {
	if err := sleep(t.ctx, 1+s.roll(5)); err != nil {
		return err
	}
	n := s.roll(24)
	s.locked(func() {
		if s.calm {
			n = -1
		}
	})
	switch n {
	case 0, 1, 2, 3, 4, 5:
		return &model.Failure{Cause: model.Cause(n), Reason: "a fault", Until: time.Now().Add(time.Duration(s.roll(100)) * time.Second)}
	case 6:
		t.host.Observe(model.Delta{Text: "It stalls and"})
		if err := sleep(t.ctx, 300); err != nil {
			return err
		}
		return os.ErrDeadlineExceeded
	case 7:
		t.host.Observe(model.Answered{})
		return nil
	}
	return t.answer(text)
}

func (s *simulation) hear(message string) {
	if _, said, ok := strings.Cut(message, "Turn: the user's new message:"); ok {
		s.locked(func() { s.heard = append(s.heard, token.FindAllString(said, -1)...) })
	}
}

// checkMessages wants each message logged once and in order, and given to the
// model likewise, unless the user stopped its turn before that began.
func (s *simulation) checkMessages() {
	var logged, due, undelivered []string
	for _, m := range s.log("") {
		if name := token.FindString(m.Text); m.Kind == chat.User && name != "" {
			if logged = append(logged, name); slices.Contains(s.heard, name) {
				due = append(due, name)
			} else {
				undelivered = append(undelivered, name)
			}
		} else if m.Text == "Stopped by the user: mugen's turn." {
			undelivered = nil
		}
	}
	if !slices.Equal(logged, s.sent) || !slices.Equal(s.heard, due) || len(undelivered) > 0 {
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
