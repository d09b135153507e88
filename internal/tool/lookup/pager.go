package lookup

import (
	"fmt"
	"strings"

	"mugen/internal/chat"
)

// A pager keeps one page of some texts that are added in turn. Heads do not
// count as chars, so a page that starts within a text can repeat its head.
type pager struct {
	at, room int // the page's first char, and its most bytes

	kept  strings.Builder
	end   int // the char after the last that is kept
	total int // chars added
	full  bool
}

func (p *pager) add(head, text string) {
	start := p.total
	p.total += chat.Chars(text)
	if p.full || start < p.at && p.total <= p.at {
		return
	}
	if p.kept.Len() > 0 {
		head = "\n\n" + head
		if p.kept.Len()+len(head) >= p.room {
			p.full = true
			return
		}
	}
	skipped := chat.HeadChars(text, max(p.at-start, 0))
	rest := text[len(skipped):]
	fits := chat.HeadBytes(rest, p.room-p.kept.Len())
	p.kept.WriteString(head + fits)
	p.end = start + chat.Chars(skipped) + chat.Chars(fits)
	p.full = len(fits) < len(rest)
}

// page returns what was kept and, unless that is all, where it lies.
func (p *pager) page() (string, error) {
	text := p.kept.String()
	switch {
	case p.at > 0 && p.at >= p.total:
		return "", notFound("Nothing at %d: the text has %d characters.", p.at, p.total)
	case p.full:
		return fmt.Sprintf("%s\n[characters %d-%d of %d; go on with at %d]", text, p.at+1, p.end, p.total, p.end), nil
	case p.at > 0:
		return fmt.Sprintf("%s\n[characters %d-%d of %d]", text, p.at+1, p.end, p.total), nil
	}
	return text, nil
}
