package claudecode

import (
	"strings"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// syntheticModel is the author of the messages in which Claude Code reports errors.
const syntheticModel = "<synthetic>"

// responses follows the model's responses, and tells the host of them.
type responses struct {
	host model.Host

	id         string // of the latest
	streaming  bool
	stopReason string
	usage      chat.Usage    // of the one that is streaming
	unsettled  bool          // deltas were shown, and their block is not complete
	held       []model.Event // its text and what follows, until it is known not to be a refusal
	reported   chat.Usage    // the sum of every Used
}

func (r *responses) begin(m message) {
	r.end()
	r.id, r.streaming, r.stopReason, r.usage = m.ID, true, "", m.Usage.over(chat.Usage{})
	r.host.Observe(model.Started{})
}

// end closes the response that is streaming, whether or not it is complete.
func (r *responses) end() {
	if r.stopReason == "refusal" && len(r.held) > 0 {
		r.held, r.unsettled = nil, true
	}
	if r.flush(); r.unsettled {
		r.unsettled = false
		r.host.Observe(model.Void{})
	}
	if r.streaming {
		r.streaming = false
		r.report(r.usage)
	}
}

func (r *responses) flush() {
	for _, e := range r.held {
		r.host.Observe(e)
	}
	r.held = nil
}

func (r *responses) report(used chat.Usage) {
	r.reported = r.reported.Plus(used)
	r.host.Observe(model.Used{Usage: used, Size: used.Prompt(), OnPlan: true})
}

func (r *responses) stream(e streamEvent) {
	switch e.Type {
	case "message_start":
		r.begin(e.Message)
	case "content_block_delta":
		if text := e.Delta.Text + e.Delta.Thinking; text != "" {
			r.unsettled = true
			r.host.Observe(model.Delta{Text: text, Thinking: e.Delta.Thinking != ""})
		}
	case "message_delta":
		r.usage, r.stopReason = e.Usage.over(r.usage), e.Delta.StopReason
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
			r.unsettled, r.held = false, append(r.held, model.Said{Text: b.Text})
		case b.Type == "thinking" && strings.TrimSpace(b.Thinking) != "":
			if r.unsettled, r.held = false, append(r.held, model.Thought{Text: b.Thinking}); len(r.held) == 1 {
				r.flush()
			}
		}
	}
}

// reportSearches reports what web searches have used. Each is a request of
// Claude Code's own, which shows only in the process's totals.
func (r *responses) reportSearches(totals map[string]modelUsage) {
	var all chat.Usage
	for _, u := range totals {
		all = all.Plus(chat.Usage{Input: u.Input, CacheRead: u.Read, Write1h: u.Written, Output: u.Output, Searches: u.Searches})
	}
	rest := chat.Usage{
		Input:     max(all.Input-r.reported.Input, 0),
		CacheRead: max(all.CacheRead-r.reported.CacheRead, 0),
		Write1h:   max(all.Written()-r.reported.Written(), 0),
		Output:    max(all.Output-r.reported.Output, 0),
		Searches:  max(all.Searches-r.reported.Searches, 0),
	}
	if rest != (chat.Usage{}) {
		r.report(rest)
	}
}
