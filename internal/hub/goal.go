package hub

import (
	"context"
	"errors"
	"hash/maphash"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/tool"
)

const (
	// maxIdleTurns is how many turns in a row may bring a goal no closer.
	maxIdleTurns = 4
	goalClip     = 8000
	reasonClip   = 1000
)

// A goal keeps turns coming until a check finds it met.
type goal struct {
	text   string
	paused bool // until the user's next message
	due    bool // a turn has ended since the last check
	parked bool // this start leaves it alone
	check  *check

	// A turn makes progress if it tries a call that none has tried before, and
	// the check does not find it stuck.
	tried     map[uint64]bool
	ventured  bool
	idleTurns int
}

type check struct {
	since  time.Time
	cancel context.CancelFunc
}

var callSeed = maphash.MakeSeed()

func (g *goal) attempt(call string) {
	if g.text == "" {
		return
	}
	if g.tried == nil {
		g.tried = make(map[uint64]bool)
	}
	key := maphash.String(callSeed, call)
	g.ventured, g.tried[key] = g.ventured || !g.tried[key], true
}

func (g *goal) cancelCheck() {
	if g.check != nil {
		g.check.cancel()
		g.check = nil
	}
}

func (g *goal) pause() {
	g.cancelCheck()
	g.paused = g.text != ""
}

func (g *goal) resume() { g.paused, g.idleTurns = false, 0 }

func (h *Hub) setGoal(text string) error {
	if err := checkText(text, "say what the goal is: /goal TEXT"); err != nil {
		return err
	}
	if err := h.send(Send{Text: "/goal " + text}); err != nil {
		return err
	}
	h.goal.cancelCheck()
	h.goal = goal{text: text}
	return nil
}

func (h *Hub) halt() error {
	if h.goal.text == "" {
		return errors.New("there is no goal")
	}
	h.dropGoal("Goal halted by the user.")
	return nil
}

func (h *Hub) dropGoal(note string) {
	h.goal.cancelCheck()
	h.goal = goal{}
	h.note(&h.turn.conversation, "%s", note)
}

// advanceGoal checks the goal once all other work has come to rest.
func (h *Hub) advanceGoal() {
	g := &h.goal
	if g.text == "" || !g.due || g.paused || g.parked || h.turn.phase != Idle || len(h.agents) > 0 {
		return
	}
	ctx, cancel := context.WithCancel(h.ctx)
	c := &check{time.Now(), cancel}
	g.due, g.check = false, c
	view, text := h.snap(model.GoalCheck, h.store.Count()), chat.Clip(g.text, goalClip)
	req := model.Request{
		Role: model.GoalCheck, Pick: h.pick(), System: prompt.System(model.GoalCheck, ""),
		Dir: filepath.Join(h.config.WorkDir, tool.MainWorkspace),
	}
	h.work(func() func() {
		req.Blocks = prompt.GoalCheck(view, text)
		answer, err := model.Ask(ctx, h.config.Backend, req)
		return func() {
			if ctx.Err() == nil {
				g.cancelCheck()
				h.judge(answer, err)
			}
		}
	})
}

// judge acts on a check's answer.
func (h *Hub) judge(answer string, err error) {
	g, c := &h.goal, &h.turn.conversation
	verdict, reason := parseVerdict(answer)
	if g.idleTurns++; g.ventured && verdict != "stuck" {
		g.idleTurns = 0
	}
	g.ventured = false
	switch {
	case model.CauseOf(err) == model.UsageLimit && h.config.Attendance == Person:
		h.awaitLimit(c, err)
	case err != nil:
		h.giveUpAtLimit(err)
		g.pause()
		h.note(c, "No goal check: %v. The goal stays: send a message to go on, or /halt.", err)
	case verdict == "yes" || verdict == "met":
		h.dropGoal("Goal met.")
	case verdict == "wait" || verdict == "waiting":
		g.pause()
		h.note(c, "The goal waits for the user: %s", reason)
	case g.idleTurns >= maxIdleTurns:
		g.pause()
		h.note(c, "Goal paused after %d turns without progress: %s Send a message to go on, or /halt.", g.idleTurns, reason)
	default:
		h.nudge(c, "Goal not met yet: "+reason+" Keep working.")
	}
}

// parseVerdict splits an answer into its first word and a sentence of reasons.
func parseVerdict(answer string) (verdict, reason string) {
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	answer = strings.TrimLeftFunc(chat.Flatten(answer), notLetter)
	end := strings.IndexFunc(answer+" ", notLetter)
	verdict, reason = strings.ToLower(answer[:end]), answer
	switch verdict {
	case "no", "stuck", "wait":
		reason = strings.TrimLeft(answer[end:], " :,.-–—*`")
	}
	if reason = strings.TrimRight(chat.Clip(reason, reasonClip), ". "); reason == "" {
		reason = "the check gave no reason"
	}
	return verdict, reason + "."
}
