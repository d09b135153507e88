package screen

import (
	"context"
	"errors"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/ui/keys"
	"mugen/internal/ui/screen/styled"
	"mugen/internal/ui/screen/terminal"
)

func (s *screen) handleText(ctx context.Context, text string) {
	if s.chord == keys.Prefix {
		key, _ := styled.Grapheme(text)
		s.handleKey(ctx, key)
		text = text[len(key):]
	}
	s.clearTransient()
	s.input.typeText(text)
}

func (s *screen) paste(text string) {
	if len(text) > chat.MaxMessageBytes {
		s.fail(errors.New("that paste is over 16 MB: save it as a file, and tell mugen the path"))
		return
	}
	s.input.paste(text)
}

// clearTransient ends whatever a key interrupts: a chord, a note in the rule, a drag.
func (s *screen) clearTransient() {
	s.chord, s.flash = "", flash{}
	s.endDrag()
}

func (s *screen) handleKey(ctx context.Context, key string) {
	empty := s.input.Empty() && s.input.search == nil
	chord := s.chord
	action := keys.Lookup(chord+" "+key, empty)
	if action == keys.None && chord != keys.Prefix {
		action = keys.Lookup(key, empty)
	}
	s.clearTransient()
	switch {
	case key == keys.Prefix:
		s.chord = key
	case s.input.intercept(action):
	case action == keys.Dismiss:
		s.chord = key
		s.say("Esc again to leave")
	case !s.converse(ctx, action) && !s.browse(action):
		s.control(ctx, action)
	}
}

// converse carries out the actions that speak to the hub.
func (s *screen) converse(ctx context.Context, action keys.Action) bool {
	switch {
	case action == keys.Send && s.input.continueLine():
	case action == keys.Send:
		s.submit(ctx)
	case action == keys.SendNow:
		// A message that finds mugen idle starts its turn, and needs no hurrying.
		hurry := s.Hub.Status().Turn.Phase != proto.Idle || s.input.Empty()
		if s.submit(ctx) && hurry {
			s.do(proto.SendNow{})
		}
	case action == keys.Stop:
		s.do(proto.StopTurn{})
	case action == keys.SwitchMode:
		s.do(proto.SetPlan{On: !s.Hub.Status().Plan})
	case action == keys.Up && s.input.Empty() && len(s.Hub.Status().Waiting) > 0:
		s.takeBack()
	default:
		return false
	}
	return true
}

// do shows a refusal in the rule: it answers a key, and is no part of the chat.
func (s *screen) do(c proto.Command) {
	if _, err := s.Hub.Do(c); err != nil {
		s.say(err.Error())
	}
}

func (s *screen) takeBack() {
	text, err := s.Runner.TakeBack()
	if err != nil {
		s.say(err.Error())
		return
	}
	s.input.restore(text)
	s.draft.save(s.input.Text())
}

// browse carries out the actions that change what the chat shows.
func (s *screen) browse(action keys.Action) bool {
	log, page := s.tabs.shown(), max(s.layout.chat.Dy()-2, 1)
	switch action {
	case keys.PageUp:
		log.Scroll(-page)
	case keys.PageDown:
		log.Scroll(page)
	case keys.Top:
		log.Top()
	case keys.Bottom:
		log.End()
	case keys.FoldAll:
		log.FoldAll()
	case keys.NextHit:
		s.stepHit(1)
	case keys.PreviousHit:
		s.stepHit(-1)
	case keys.NextTab:
		s.tabs.step(1)
	case keys.PreviousTab:
		s.tabs.step(-1)
	default:
		return false
	}
	s.layout.stale = true
	return true
}

// control carries out the actions about the screen itself, and gives the rest to the input.
func (s *screen) control(ctx context.Context, action keys.Action) {
	switch action {
	case keys.Quit:
		s.end = errLeave
	case keys.Help:
		s.run(ctx, "/help")
	case keys.Redraw:
		s.refresh()
	case keys.Suspend:
		s.draft.flush(s.input.Text())
		s.end = s.term.Suspend()
		s.refresh()
	case keys.External:
		s.writeOutside(ctx)
	default:
		s.input.do(action)
	}
}

func (s *screen) writeOutside(ctx context.Context) {
	s.draft.flush(s.input.Text())
	text, err := edit(ctx, s.term, s.input.Text())
	s.refresh()
	switch {
	case errors.Is(err, terminal.ErrLost):
		s.end = err
	case err != nil:
		s.fail(err)
	default:
		s.input.Set(text)
	}
}

// typingBytes is how much of a message being typed the hub hears of.
const typingBytes = 2000

func (s *screen) announceTyping() {
	if text := s.input.Head(typingBytes); text != "" && text[0] != '/' && text[0] != '!' {
		s.Hub.Typing(text)
	}
}
