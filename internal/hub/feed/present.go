package feed

import (
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
)

// The present is what a front end shows that no log holds yet: all that a
// subscriber needs to join, or to catch up.
type present struct {
	status  proto.Status
	drafts  []*draft
	outputs []proto.Output // the last of each running command
}

// A draft is a reply or a thought that is being written.
type draft struct {
	agent    string
	thinking bool
	text     strings.Builder
}

func (p *present) apply(event proto.Event) {
	switch e := event.(type) {
	case proto.Status:
		p.status = e
	case proto.Delta:
		p.draft(e.Agent, e.Thinking).text.WriteString(e.Text)
	case proto.Void:
		p.dropDraft(e.Agent, true)
		p.dropDraft(e.Agent, false)
	case proto.Shown:
		if e.Aside.Kind == chat.Thought {
			p.dropDraft(e.Agent, true)
		}
	case proto.Output:
		p.dropOutput(e.Agent, e.Call)
		p.outputs = append(p.outputs, e)
	case proto.Logged:
		switch e.Message.Kind {
		case chat.Reply:
			p.dropDraft(e.Agent, false)
		case chat.Echo:
			p.dropOutput(e.Agent, e.Message.Of)
		}
	}
}

// draft returns an agent's draft, which it begins if need be.
func (p *present) draft(agent string, thinking bool) *draft {
	for _, d := range p.drafts {
		if d.agent == agent && d.thinking == thinking {
			return d
		}
	}
	d := &draft{agent: agent, thinking: thinking}
	p.drafts = append(p.drafts, d)
	return d
}

func (p *present) dropDraft(agent string, thinking bool) {
	p.drafts = slices.DeleteFunc(p.drafts, func(d *draft) bool { return d.agent == agent && d.thinking == thinking })
}

func (p *present) dropOutput(agent string, call int) {
	p.outputs = slices.DeleteFunc(p.outputs, func(o proto.Output) bool { return o.Agent == agent && o.Call == call })
}

// events returns the events that lead from nothing to the present.
func (p *present) events() []proto.Event {
	events := []proto.Event{p.status}
	for _, d := range p.drafts {
		events = append(events, proto.Delta{Agent: d.agent, Text: d.text.String(), Thinking: d.thinking})
	}
	for _, output := range p.outputs {
		events = append(events, output)
	}
	return events
}
