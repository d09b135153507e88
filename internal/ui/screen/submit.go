package screen

import (
	"context"
	"fmt"
	"strings"

	"mugen/internal/search"
	"mugen/internal/sys/rescue"
	"mugen/internal/ui/command"
)

// submit hands the input to the runner. It reports false if that refused it,
// and then the text stays.
func (s *screen) submit(ctx context.Context) bool {
	text := s.input.Text()
	if strings.TrimSpace(text) == "" && len(s.Runner.Attached()) == 0 {
		return true
	}
	if !s.run(ctx, text) {
		return false
	}
	s.draft.flush("")
	if err := s.input.sent(text); err != nil {
		s.say("Not kept in the history: " + err.Error())
	}
	return true
}

// run shows what a line comes to, now or when it is done. It reports false if
// the line has failed already.
func (s *screen) run(ctx context.Context, line string) bool {
	if !command.Slow(line) {
		outcome, err := s.Runner.Run(ctx, line)
		s.show(outcome, err)
		return err == nil
	}
	name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	s.flash = flash{text: name + " is running…"}
	go func() {
		defer rescue.Terminal()
		outcome, err := s.Runner.Run(ctx, line)
		show := func() {
			s.flash = flash{}
			s.show(outcome, err)
			if err != nil && s.input.Empty() {
				s.input.Set(line)
			}
		}
		select {
		case s.outcomes <- show:
		case <-ctx.Done():
		}
	}()
	return true
}

func (s *screen) show(outcome command.Outcome, err error) {
	if err != nil {
		s.fail(err)
		return
	}
	if outcome.Copy != "" {
		s.copy(outcome.Copy)
	}
	if outcome.ToggleMouse {
		s.toggleMouse()
	}
	if outcome.Quit {
		s.end = errLeave
	}
	chat := s.toEnd()
	if len(outcome.Hits) > 0 {
		s.hits = hits{all: outcome.Hits, at: -1}
		chat.Hits(outcome.Hits)
		s.flash = flash{text: "Tab or a click jumps to a hit"}
	} else if outcome.Text != "" {
		chat.Info(outcome.Text)
		chat.Reveal()
	}
}

func (s *screen) fail(err error) { s.toEnd().Error(err.Error()) }

func (s *screen) toggleMouse() {
	s.term.SetMouse(!s.term.Mouse())
	if s.term.Mouse() {
		s.say("The mouse is mugen's again")
	} else {
		s.say("The terminal has the mouse until /mouse")
	}
}

// hits are those of the last /find.
type hits struct {
	all []search.Hit
	at  int // the one last jumped to; -1 before that
}

func (s *screen) stepHit(step int) {
	n := len(s.hits.all)
	if n == 0 {
		return
	}
	if s.hits.at < 0 && step < 0 {
		s.hits.at = 0
	}
	s.hits.at = (s.hits.at + step + n) % n
	s.jump(s.hits.all[s.hits.at])
	s.say(fmt.Sprintf("Hit %d of %d · M-> returns", s.hits.at+1, n))
}

func (s *screen) jump(hit search.Hit) {
	s.tabs.current = s.tabs.find(hit.Agent)
	s.tabs.shown().Jump(hit.ID)
}
