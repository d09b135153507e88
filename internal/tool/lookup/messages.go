package lookup

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"mugen/internal/chat"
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
	if text, err = o.whole(m, at); err != nil {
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

// whole returns m under its head, from char at on.
func (o opener) whole(m chat.Message, at int) (string, error) {
	p := pager{at: max(at, 0), room: o.room}
	p.add(body(m))
	text, err := p.page()
	if m.Imported {
		text += "\n[imported, written " + m.Date.Local().Format(time.DateTime) + "]"
	}
	return fmt.Sprintf("%d+0|%s: %s", m.ID, m.Label(), text), err
}

// run returns the messages of the ids [from, to) that fit. The first is always
// given, from char at on.
func (o opener) run(from, to, at int) (string, error) {
	var b strings.Builder
	for id := from; id < to; {
		text, next := fmt.Sprintf("%d+0|(damaged: see mugen check)", id), id+1
		if m, err := o.store.Message(id); err == nil {
			if text, err = o.whole(m, at); err != nil {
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
	count := o.store.Log(name).Count()
	if z.From < 0 || z.From >= count {
		return "", notFound("No record %d: %s's log has %d, from 0 on.", z.From, name, count)
	}
	p := pager{at: max(z.At, 0), room: o.room}
	separator := ""
	for m, err := range o.store.Log(name).All() {
		if err == nil && m.ID >= z.From && (z.Count <= 0 || m.ID-z.From < z.Count) {
			p.add(fmt.Sprintf("%s%d|%s: %s", separator, m.ID, m.Label(), body(m)))
			separator = "\n\n"
		}
	}
	return p.page()
}

// body returns a message's text, with a line for each image that it does not name.
func body(m chat.Message) string {
	lines := []string{m.Text}
	for _, name := range m.Images {
		if marker := chat.ImageMarker(name); !strings.Contains(m.Text, marker) {
			lines = append(lines, marker)
		}
	}
	return defuse(strings.Join(lines, "\n"))
}

// What stands before and after the bar of a head: 8+4|, 3|user: or 3 (date)|user:.
var (
	spanBefore = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d\+\d+\s*$`) })
	kindAfter  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\s*(?:user|unii|tool|echo|work|note|ai)\s*:`)
	})
)

// defuse puts a backslash before each bar that would make stored text pass for
// the head of another message.
func defuse(text string) string {
	const reach = 24 // bytes that a head takes on either side
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, "|")
		if b.WriteString(before); !found {
			return b.String()
		}
		if spanBefore().MatchString(before[max(len(before)-reach, 0):]) || kindAfter().MatchString(after[:min(reach, len(after))]) {
			b.WriteByte('\\')
		}
		b.WriteByte('|')
		text = after
	}
}

// A pager keeps one page of a text that is added piece by piece.
type pager struct {
	at, room int // the page's first char, and its most bytes
	kept     strings.Builder
	full     bool
	total    int // chars added
}

func (p *pager) add(piece string) {
	skipped := chat.HeadChars(piece, max(p.at-p.total, 0))
	p.total += chat.Chars(piece)
	if rest := piece[len(skipped):]; !p.full {
		fits := chat.HeadBytes(rest, p.room-p.kept.Len())
		p.kept.WriteString(fits)
		p.full = len(fits) < len(rest)
	}
}

// page returns what was kept and, unless that is all, where it lies.
func (p *pager) page() (string, error) {
	text := p.kept.String()
	end := min(p.at+chat.Chars(text), p.total)
	switch {
	case p.at > 0 && p.at >= p.total:
		return "", notFound("Nothing at %d: the text has %d characters.", p.at, p.total)
	case p.full:
		return fmt.Sprintf("%s\n[characters %d-%d of %d; go on with at %d]", text, p.at+1, end, p.total, end), nil
	case p.at > 0:
		return fmt.Sprintf("%s\n[characters %d-%d of %d]", text, p.at+1, end, p.total), nil
	}
	return text, nil
}
