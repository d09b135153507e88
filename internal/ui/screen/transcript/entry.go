package transcript

import (
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/search"
	"mugen/internal/ui/screen/block"
	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// An entry is a block and what the list must know of it.
type entry struct {
	block *block.Block
	call  *callRef    // the call that it shows, if any
	hit   *search.Hit // where a click leads, if anywhere
}

// entry returns the block that has a key, building it if need be.
func (l *list) entry(k key) *entry {
	if e := l.unlogged[k]; e != nil {
		return e
	}
	if l.entries[k] == nil {
		l.entries[k] = l.build(k)
		l.weight += entryWeight
	}
	return l.entries[k]
}

func (l *list) build(k key) *entry {
	if k.rank == messageRank {
		return l.buildMessage(l.agent, l.own.message(k.at))
	}
	switch a := l.own.asidesAt(k.at)[k.rank/2]; a.Kind {
	case chat.CacheLine:
		return &entry{block: block.CacheLine(a.Usage)}
	case chat.AgentCall:
		return l.buildMessage(a.Agent, l.record(a.Agent).message(a.Call))
	default:
		return &entry{block: block.Thought(a.Text)}
	}
}

func (l *list) buildMessage(agent string, m chat.Message) *entry {
	if block.IsHuge(m) {
		return &entry{block: block.Huge(m.Pages, func(n int) chat.Message { return orNote(m.ID+n, l.store.Page) })}
	}
	r, c := l.record(agent), block.Call{Call: m}
	if agent != l.agent {
		c.Agent = agent
	}
	if call, ok := r.callOf(m); ok {
		c.Call, c.Result = call, &m
	} else if result, ok := r.resultOf(m); ok {
		c.Result = &result
	}
	if c.Result != nil {
		timing := r.timing(c.Call, *c.Result)
		c.Took, c.Outcome = timing.Took, timing.Outcome
	}
	ref := callRef{agent, m.ID}
	c.Output, c.Running = l.running[ref]
	if c.Result == nil && !c.Running && m.Kind != chat.Tool {
		return &entry{block: block.Message(m), call: &ref}
	}
	return &entry{block: c.Block(), call: &ref}
}

// asideKind returns the kind of aside that k names, or "".
func (l *list) asideKind(k key) chat.AsideKind {
	if k.rank == messageRank || k.rank%2 == 0 {
		return ""
	}
	return l.own.asidesAt(k.at)[k.rank/2].Kind
}

// gapRows returns what parts a block from the one before: as a rule an empty row.
func (l *list) gapRows(k key, look flow.Look) []styled.Line {
	before := l.prev(k)
	var rows []styled.Line
	if before != start && !l.clings(k, before) {
		rows = []styled.Line{{}}
	}
	if k.rank != messageRank {
		return rows
	}
	m := l.own.message(k.at)
	if day := dayOf(m.Date); day != "" && (m.ID == 0 && m.Imported || m.ID > 0 && day != l.dayBefore(m)) {
		rows = append(rows, dateRule(day, look), styled.Line{})
	}
	if m.Imported && len(rows) > 0 {
		const tag = "imported"
		margin := styled.Spaces(min(look.Width, block.Farthest)-len(tag)).Add(tag, look.Dim)
		rows[len(rows)-1] = styled.Line{}.Indent(margin).Truncate(look.Width)
	}
	return rows
}

// clings reports whether a block stands directly under the one before.
func (l *list) clings(k, before key) bool {
	if e, b := l.unlogged[k], l.unlogged[before]; e != nil && b != nil {
		return e.hit != nil && b.hit != nil
	}
	kind := l.asideKind(k)
	return kind == chat.CacheLine || kind == chat.AgentCall && l.asideKind(before) == kind
}

// dayBefore returns the day of the last block of a message before m.
func (l *list) dayBefore(m chat.Message) string {
	for {
		m = l.own.message(m.ID - 1)
		if l.own.home(m).ID == m.ID {
			return dayOf(m.Date)
		}
	}
}

func dayOf(date time.Time) string {
	if date.IsZero() {
		return ""
	}
	return date.Local().Format("Monday 2 January 2006")
}

func dateRule(day string, look flow.Look) styled.Line {
	const arm = 4
	dashes := styled.Text(strings.Repeat("─", arm), look.Rule)
	rule := dashes.Add(" "+day+" ", look.Dim).Append(dashes)
	return rule.Indent(styled.Spaces((min(look.Width, block.Farthest) - rule.Width()) / 2)).Truncate(look.Width)
}
