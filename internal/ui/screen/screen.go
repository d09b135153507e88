// Package screen is the full screen: the chat, the lines under it and the input.
//
// One goroutine owns all of it. The terminal sends it keys and the hub sends it
// events; a key is drawn at once, and the hub's news a frame at a time. Slow
// commands, the draft and tmux are seen to by other goroutines. Each part of
// the screen keeps its own state, most in a package below this one.
package screen

import (
	"context"
	"errors"
	"runtime/debug"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"mugen/internal/hub/proto"
	"mugen/internal/store"
	"mugen/internal/ui/command"
	"mugen/internal/ui/screen/status"
	"mugen/internal/ui/screen/styled"
	"mugen/internal/ui/screen/terminal"
	"mugen/internal/ui/screen/tmux"
)

// Config is what the screen is a face of.
type Config struct {
	Hub     proto.Conn
	Runner  *command.Runner
	Store   *store.Store
	Dir     string // where mugen was started
	NoColor bool
}

// framePause is the least time between two frames that the hub's events cause.
const framePause = 33 * time.Millisecond

// errLeave ends the loop with nothing to report.
var errLeave = errors.New("leave")

type screen struct {
	Config
	theme *styled.Theme
	term  *terminal.Terminal
	tmux  *tmux.Window

	status proto.Status
	tabs   *tabs
	input  *input
	draft  *draft
	hits   hits
	drag   drag
	flash  flash
	layout layout

	chord    string        // the first key of a chord, if it was the last key
	outcomes chan func()   // what slow commands have to show
	copied   <-chan string // what came of the latest copy
	frames   frames
	end      error // once set, the loop ends
}

// restAfter is the quiet after which memory that work has used is given back.
// Left to itself, the runtime would hold it for minutes.
const restAfter = 30 * time.Second

// Run shows the screen until the user leaves, ctx ends, the hub's events close
// or the terminal goes away. It gives the terminal back even on a panic.
func Run(ctx context.Context, c Config) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &screen{Config: c, theme: styled.NewTheme(c.NoColor), status: c.Hub.Status(), outcomes: make(chan func())}
	s.term, err = terminal.Open()
	if err != nil {
		return err
	}
	defer s.term.Close()
	unsent, draftErr := c.Store.Draft()
	s.tabs, s.input, s.draft = newTabs(c.Store, s.theme), newInput(c), newDraft(c.Store, unsent)
	s.input.Set(unsent)
	defer func() { err = errors.Join(err, s.draft.close(s.input.Text())) }()
	s.tabs.apply(s.status)
	s.introduce()
	if draftErr != nil {
		s.fail(draftErr)
	}
	s.draw(true)

	s.tmux = tmux.Open()
	defer s.tmux.Close()
	rest := time.AfterFunc(restAfter, debug.FreeOSMemory)
	defer rest.Stop()
	for s.end == nil {
		s.step(ctx)
		rest.Reset(restAfter)
	}
	if errors.Is(s.end, errLeave) {
		return nil
	}
	return s.end
}

// step waits for one thing to happen, and deals with it. Keys go first.
func (s *screen) step(ctx context.Context) {
	if len(s.term.Events) > 0 {
		s.handleInput(ctx, <-s.term.Events)
		return
	}
	select {
	case batch := <-s.term.Events:
		s.handleInput(ctx, batch)
	case event, ok := <-s.Hub.Events():
		if !ok {
			s.end = errLeave
			return
		}
		s.handleEvent(event)
		s.frames.request(framePause)
	case <-s.frames.due:
		s.frames.due = nil
		s.draw(true)
	case show := <-s.outcomes:
		show()
		s.draw(true)
	case note := <-s.copied:
		s.say(note)
		s.draw(false)
	case <-s.draft.due:
		s.draft.save(s.input.Text())
	case <-s.flash.due:
		s.flash, s.chord = flash{}, ""
		s.draw(false)
	case request := <-s.tmux.Requests:
		if request == tmux.RingBell {
			s.term.Bell()
		} else {
			s.term.AskForKeys()
		}
	case <-s.term.Changed:
		s.refresh()
		s.draw(true)
	case <-ctx.Done():
		s.end = errLeave
	}
}

// handleInput deals with a batch and all that came meanwhile, then draws one frame.
func (s *screen) handleInput(ctx context.Context, batch []terminal.Event) {
	version := s.input.Version()
	for ; ; batch = <-s.term.Events {
		if batch == nil {
			s.end = errLeave
		}
		for _, event := range batch {
			if s.end == nil {
				s.handle(ctx, event)
			}
		}
		if s.end != nil {
			return
		}
		if len(s.term.Events) == 0 {
			break
		}
	}
	// A chat that the hub has changed waits for its frame, and so delays no key.
	s.draw(s.frames.due == nil)
	if s.input.Version() != version {
		s.announceTyping()
		s.draft.touch()
	}
}

func (s *screen) handle(ctx context.Context, event terminal.Event) {
	switch event := event.(type) {
	case terminal.Text:
		s.handleText(ctx, string(event))
	case terminal.Paste:
		s.chord = ""
		s.paste(string(event))
	case terminal.Key:
		s.handleKey(ctx, string(event))
	case uv.MouseEvent:
		s.handleMouse(event)
	case uv.BackgroundColorEvent:
		s.theme.SetDark(event.IsDark())
		s.layout.stale = true
	}
}

func (s *screen) handleEvent(event proto.Event) {
	s.tabs.apply(event)
	switch event := event.(type) {
	case proto.Status:
		signedIn := event.Account != s.status.Account
		s.status = event
		if signedIn {
			s.introduce()
		}
		s.tmux.SetBusy(event.Busy())
	case proto.TurnEnded:
		if event.Reply != "" || event.Reason.Failed() {
			s.tmux.Alert()
		}
	}
}

// welcome follows the opening status until the chat has its first message.
const welcome = `

Say what you want done, and press Enter. mugen runs commands, edits files and remembers all that is said here.
Type / for commands, /help for keys, Esc Esc to leave.`

func (s *screen) introduce() {
	text := s.Runner.Status()
	if s.status.Messages == 0 {
		text += welcome
	}
	s.tabs.chat().Intro(text)
}

// refresh starts from a blank screen of the terminal's size.
func (s *screen) refresh() {
	s.term.Refresh()
	s.layout, s.drag = layout{}, drag{}
}

// frames times the drawing of what nobody typed. It has no timer while nothing changes.
type frames struct {
	due  <-chan time.Time
	at   time.Time // when due fires
	last time.Time
}

// request asks for a frame a pause after the last, unless one comes sooner.
func (f *frames) request(pause time.Duration) {
	if at := f.last.Add(pause); f.due == nil || at.Before(f.at) {
		f.at, f.due = at, time.After(time.Until(at))
	}
}

// drawn notes a frame that showed everything.
func (f *frames) drawn(now time.Time, s proto.Status) {
	f.last, f.due = now, nil
	if status.Animated(s) {
		f.request(status.Tick)
	}
}
