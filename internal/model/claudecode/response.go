package claudecode

import (
	"cmp"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// syntheticModel is the author of the messages in which Claude Code reports errors.
const syntheticModel = "<synthetic>"

// responses follows the model's responses, and tells the host of them.
type responses struct {
	host model.Host
	bill *bill

	id         string // of the latest
	streaming  bool
	stopReason string
	usage      chat.Usage    // of the one that is streaming
	size       int           // of its prompt; usage may grow by the service's inner calls
	partial    bool          // deltas were shown, and their block is not complete
	pending    []model.Event // its text and what follows, until it is known not to be a refusal
}

func (r *responses) begin(m message) {
	r.end()
	r.bill.flush()
	r.id, r.streaming, r.stopReason = m.ID, true, ""
	r.usage = m.Usage.update(chat.Usage{})
	r.size = r.usage.Prompt()
	r.host.Observe(model.Started{})
}

// end closes the response that is streaming, whether or not it is complete.
func (r *responses) end() {
	if r.stopReason == "refusal" && len(r.pending) > 0 {
		r.pending, r.partial = nil, true
	}
	r.flush()
	if r.partial {
		r.partial = false
		r.host.Observe(model.Void{})
	}
	if r.streaming {
		r.streaming = false
		r.bill.add(r.usage, cmp.Or(r.size, r.usage.Prompt())) // a gateway may count only at the end
	}
}

func (r *responses) flush() {
	for _, e := range r.pending {
		r.host.Observe(e)
	}
	r.pending = nil
}

func (r *responses) stream(e streamEvent) {
	switch e.Type {
	case "message_start":
		r.begin(e.Message)
	case "content_block_delta":
		if text := e.Delta.Text + e.Delta.Thinking; text != "" {
			r.partial = true
			r.host.Observe(model.Delta{Text: text, Thinking: e.Delta.Thinking != ""})
		}
	case "message_delta":
		r.usage, r.stopReason = e.Usage.update(r.usage), e.Delta.StopReason
	case "message_stop":
		r.end()
	}
}

// complete takes blocks that the model has finished.
func (r *responses) complete(m message) {
	if m.ID != r.id { // Claude Code has asked again, without streaming
		r.begin(m)
		defer r.end()
	} else if !r.streaming {
		defer r.end()
	}
	for _, b := range m.Content {
		switch {
		case b.Type == "text" && strings.TrimSpace(b.Text) != "":
			r.partial = false
			r.pending = append(r.pending, model.Said{Text: b.Text})
		case b.Type == "thinking" && strings.TrimSpace(b.Thinking) != "":
			r.partial = false
			r.pending = append(r.pending, model.Thought{Text: b.Thinking})
			if len(r.pending) == 1 { // no text is ahead of it
				r.flush()
			}
		}
	}
}
