package model

import (
	"context"
	"slices"
	"sync"
)

// KeepRemarks returns a backend on which a remark to the user is Said, also when
// the service sends it as thinking, as it does for longer ones before a tool call.
//
// Nothing marks such a block, so its place decides. A model reasons once, before
// all else, at the start of a response and after the result of a search. So in a
// response that calls a tool, a remark is:
//   - any thinking that comes later than that;
//   - the only thinking, if there are no other words and the model has said
//     nothing since it was steered. This may be reasoning after all, but to log
//     that once does less harm than to lose an answer.
func KeepRemarks(backend Backend) Backend { return remarkKeeper{backend} }

type remarkKeeper struct{ Backend }

func (k remarkKeeper) Converse(ctx context.Context, req Request, host Host) error {
	if !req.Pick.Describe().RemarksAsThinking {
		return k.Backend.Converse(ctx, req, host)
	}
	h := &remarkHost{host: host}
	defer h.passOn() // the backend has made its last call, so no lock is needed
	return k.Backend.Converse(ctx, req, h)
}

// A remarkHost delays a thought that may be a remark, and the words after it,
// until it is known whether their response calls a tool.
type remarkHost struct {
	host Host

	mu         sync.Mutex
	owesAnswer bool // the model has said nothing since it was steered
	begun      bool // the model has thought or spoken since it last had cause to reason
	delayed    []words
}

// words is a Said or a Thought.
type words struct {
	text    string
	thought bool
	first   bool // it stands where reasoning does
}

func (h *remarkHost) Observe(event Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch e := event.(type) {
	case Said:
		h.take(words{text: e.Text})
		return
	case Thought:
		h.take(words{text: e.Text, thought: true})
		return
	case Searched:
		h.passOnBeforeCall()
		h.begun = false
	case Started, Answered:
		h.passOn()
		h.begun = false
	}
	h.host.Observe(event)
}

func (h *remarkHost) Call(ctx context.Context, call ToolCall) ToolResult {
	h.mu.Lock()
	h.passOnBeforeCall()
	h.begun = true
	h.mu.Unlock()
	return h.host.Call(ctx, call)
}

func (h *remarkHost) Steer() []Block {
	blocks := h.host.Steer()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.owesAnswer = h.owesAnswer || len(blocks) > 0
	return blocks
}

func (h *remarkHost) take(w words) {
	w.first = !h.begun
	h.begun = true
	h.delayed = append(h.delayed, w)
	if !slices.ContainsFunc(h.delayed, h.mayBeRemark) {
		h.passOn()
	}
}

func (h *remarkHost) mayBeRemark(w words) bool { return w.thought && (!w.first || h.owesAnswer) }

// passOnBeforeCall is passOn with the remarks made Said.
func (h *remarkHost) passOnBeforeCall() {
	found := false
	for i, w := range h.delayed {
		if h.mayBeRemark(w) && (!w.first || len(h.delayed) == 1) {
			h.delayed[i].thought = false
			found = true
		}
	}
	if found {
		h.host.Observe(Void{}) // its deltas were shown as thinking
	}
	h.passOn()
}

// passOn gives the delayed words to the host.
func (h *remarkHost) passOn() {
	for _, w := range h.delayed {
		if w.thought {
			h.host.Observe(Thought{w.text})
		} else {
			h.host.Observe(Said{w.text})
			h.owesAnswer = false
		}
	}
	h.delayed = nil
}
