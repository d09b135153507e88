package hub

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/prompt"
	"mugen/internal/prompt/rules"
	"mugen/internal/tool"
)

// A run goes on from a fresh view once its prompt passes maxPromptTokens, as
// long as that would shed at least minShedTokens.
const (
	maxPromptTokens = 200_000
	minShedTokens   = 40_000
)

// A run is one call of Backend.Converse.
type run struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	pick   chat.Pick
	tools  []tool.Tool
	calls  calls
	step   tool.Step // workers use it too

	called   bool            // it has made a call
	hurried  bool            // the rest of this step's calls are skipped
	answered bool            // the model has ended its turn
	streamed strings.Builder // reply text that is shown and not logged yet
	usage    chat.Usage      // since the last cache line

	firstSize, maxSize int // of its prompts, in tokens
}

func (r *run) grewMuch() bool { return r.maxSize > r.firstSize+minShedTokens }

func (r *run) outgrown() bool { return r.maxSize > maxPromptTokens && r.grewMuch() }

// tools returns the conversation's tools in the one order that keeps them cached.
func (c *conversation) tools() []tool.Tool {
	tools := slices.Concat(c.config.Tools(), c.ownTools)
	slices.SortFunc(tools, func(a, b tool.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools
}

// request returns the conversation's request but for its blocks. Workers may call it.
func (c *conversation) request(pick chat.Pick, tools []tool.Tool) (model.Request, error) {
	userRules, err := rules.Read(c.config.RulesPath)
	req := model.Request{
		Role: c.role, Pick: pick, System: prompt.System(c.role, userRules),
		WebSearch: c.config.WebSearch, Dir: filepath.Join(c.config.WorkDir, c.workspace()),
	}
	for _, t := range tools {
		req.Tools = append(req.Tools, t.ToolSpec)
	}
	return req, err
}

// An opening makes the first message of a run. It is called on the run's worker.
type opening func(context.Context, prompt.Scene) ([]model.Block, error)

// start begins a run.
func (c *conversation) start(pick chat.Pick, scene prompt.Scene, first opening) {
	r := &run{pick: pick, tools: c.tools(), calls: calls{shared: c.shared, agent: c.agent}}
	r.ctx, r.cancel = context.WithCancelCause(c.workers.ctx)
	c.run = r
	c.enter(proto.Working, time.Time{})
	c.workers.start(func() func() {
		scene.Instructions = rules.OfProject(scene.StartDir)
		req, err := c.request(pick, r.tools)
		if err == nil {
			req.Blocks, err = first(r.ctx, scene)
		}
		if err == nil {
			err = c.config.Backend.Converse(r.ctx, req, host{c, r})
		}
		return func() { c.runEnded(err) }
	})
}

// observe takes in an event of the run.
func (c *conversation) observe(event model.Event) {
	r := c.run
	switch e := event.(type) {
	case model.Started:
		r.answered, r.hurried = false, false
		c.enter(proto.Working, time.Time{})
	case model.Delta:
		if !e.Thinking {
			r.streamed.WriteString(e.Text)
		}
		c.outbox.put(proto.Delta{Agent: c.agent, Text: e.Text, Thinking: e.Thinking})
	case model.Void:
		if r.ctx.Err() == nil { // what a stop has cut short is kept
			r.streamed.Reset()
			c.outbox.put(proto.Void{Agent: c.agent})
		}
	case model.Said:
		c.said(e.Text)
	case model.Thought:
		c.journal.Show(c.agent, chat.Aside{Kind: chat.Thought, Text: e.Text})
	case model.Searched:
		r.calls.recordSearch(e)
	case model.Used:
		r.usage = r.usage.Plus(e.Usage)
		r.firstSize = cmp.Or(r.firstSize, e.Size)
		r.maxSize = max(r.maxSize, e.Size)
	case model.Retrying:
		c.enter(proto.Retrying, time.Now().Add(e.Wait))
	case model.Answered:
		c.journal.Show(c.agent, chat.Aside{Kind: chat.CacheLine, Usage: r.usage})
		r.answered, r.usage = true, chat.Usage{}
	}
}

func (c *conversation) said(text string) {
	c.run.streamed.Reset()
	text = strings.TrimSpace(text)
	if text != "" {
		c.replies = append(c.replies, text)
		c.journal.Record(c.agent, chat.Message{Kind: chat.Reply, Text: text}, nil)
	}
}

// betweenSteps returns the messages to hand to the run now. A run that is ending
// gets none: they open the next.
func (c *conversation) betweenSteps() []chat.Message {
	r := c.run
	if r.outgrown() && !r.answered && len(r.calls.pending) == 0 {
		r.cancel(errOutgrown)
	}
	if r.ctx.Err() != nil || r.outgrown() {
		return nil
	}
	return c.owner.steer()
}
