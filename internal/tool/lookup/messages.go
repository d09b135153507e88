package lookup

import (
	"fmt"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
)

// message returns the whole message that id is a page of. If it is too long and
// at is 0, it starts at that page, which is where a search found something.
func (o opener) message(id, at int) (text string, images []string, err error) {
	m, err := o.store.Message(id)
	if err != nil {
		return "", nil, err
	}
	if at == 0 && len(m.Text) > o.room {
		for page, err := range o.store.Pages(m.ID, id) {
			if err == nil {
				at += chat.Chars(page.Text)
			}
		}
	}
	text, err = o.whole(m, at)
	if err != nil {
		return "", nil, err
	}
	if at <= 0 {
		images = m.Images
	}
	if result, ok := chat.ResultOf(o.store, m); ok {
		text += fmt.Sprintf("\n[its result is message %d]", result.ID)
	}
	return text, images, nil
}

// whole returns m from char at on. Each of its parts has a head, on every page
// that it reaches.
func (o opener) whole(m chat.Message, at int) (string, error) {
	p := pager{at: max(at, 0), room: o.room}
	for _, part := range m.Parts() {
		p.add(fmt.Sprintf("%d+0|", m.ID)+label(o.store, part), body(part))
	}
	text, err := p.page()
	if m.Imported {
		text += "\n[imported, written " + m.Date.Local().Format(time.DateTime) + "]"
	}
	return text, err
}

// run returns the messages of the ids [from, to) that fit. The first is always
// given, from char at on.
func (o opener) run(from, to, at int) (string, error) {
	var b strings.Builder
	for id := from; id < to; {
		text, next := fmt.Sprintf("%d+0|(damaged: see mugen check)", id), id+1
		if m, err := o.store.Message(id); err == nil {
			text, err = o.whole(m, at)
			if err != nil {
				return "", err
			}
			next = m.End()
		}
		if id > from {
			if b.Len()+len(text) > o.room {
				fmt.Fprintf(&b, "\n[go on with id %d, count %d]", id, to-id)
				break
			}
			b.WriteString("\n\n")
		}
		b.WriteString(text)
		id, at = next, 0
	}
	return b.String(), nil
}

// agentLog returns the records of an agent that z names.
func (o opener) agentLog(name string, z Zoom) (string, error) {
	if !o.store.HasAgent(name) {
		return "", notFound("No agent %s.", name)
	}
	log := o.store.Log(name)
	if count := log.Count(); z.From < 0 || z.From >= count {
		return "", notFound("No record %d: %s's log has %d, from 0 on.", z.From, name, count)
	}
	p := pager{at: max(z.At, 0), room: o.room}
	for m, err := range log.All() {
		if err == nil && m.ID >= z.From && (z.Count <= 0 || m.ID-z.From < z.Count) {
			m = m.InAgentLog()
			p.add(fmt.Sprintf("%d|", m.ID)+label(log, m), body(m))
		}
	}
	return p.page()
}

// label returns what stands between a message's id and its text.
func label(log chat.Log, m chat.Message) string {
	return m.Label() + ": " + escape.Line(chat.CallNote(log, m))
}

// body returns a message's text, with a line for each image that it does not name.
//
// Every label here follows an id, so a bare "user:" misleads nobody and a file
// keeps it. Only data that came within the user's own message does not.
func body(m chat.Message) string {
	lines := []string{m.Text}
	for _, name := range m.Images {
		if marker := chat.ImageMarker(name); !strings.Contains(m.Text, marker) {
			lines = append(lines, marker)
		}
	}
	text := escape.Frame(strings.Join(lines, "\n"))
	if m.Kind == chat.Piped {
		return escape.Disown(text)
	}
	return text
}
