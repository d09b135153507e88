package block

import (
	"strings"

	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A header says who called which tool for what and, on the right, how it went.
type header struct {
	agent, tool, device string
	byUser              bool
	asked               string
	status              status
}

const (
	// leastRoom is the fewest columns in which to start saying what was asked.
	leastRoom = 20
	// Farthest is the last column for what stands on the right, which on a wide
	// screen would be out of sight of its block.
	Farthest = 120
)

// rows gives all that was asked, unless the block is folded to one row.
func (h header) rows(look flow.Look, folded bool) []styled.Line {
	look.Width = min(look.Width, Farthest)
	title, right := h.title(look.Theme), h.status.line(look.Theme)
	style := look.Plain
	if h.byUser {
		style = look.Bold
	}
	first, others, many := strings.Cut(h.asked, "\n")
	asked := styled.Text(first, style)
	if right.Width() > 0 {
		right = indent.Append(right)
	}
	if cramped := look.Width-title.Width()-right.Width() < min(asked.Width(), leastRoom); cramped && folded {
		right = indent.Append(h.status.brief(look.Theme))
	}
	room := look.Width - title.Width() - right.Width()
	across := func(asked styled.Line) styled.Line {
		left := max(look.Width-right.Width(), look.Width/3)
		return asked.Indent(title).Truncate(left).Pad(left, look.Plain).Append(right)
	}
	if folded || !many && asked.Width() <= room {
		if many {
			asked = asked.Add(" …", look.Dim)
		}
		return []styled.Line{across(asked.Truncate(room))}
	}

	margin, rows := styled.Spaces(title.Width()), []styled.Line{{}}
	if room < leastRoom {
		margin = styled.Spaces(4)
		rows = append(rows, asked.Wrap(look.Width-margin.Width())...)
	} else {
		rows = asked.WrapFirst(room, look.Width-margin.Width())
	}
	if many {
		rows = append(rows, styled.Paragraphs(others, style, look.Width-margin.Width())...)
	}
	rows[0] = across(rows[0])
	styled.Hang(rows[1:], margin, margin)
	return rows
}

func (h header) title(t *styled.Theme) styled.Line {
	if h.byUser {
		return styled.Text("❯ ", t.Prompt)
	}
	title := styled.Text("▸ ", t.Tool)
	if h.agent != "" {
		title = title.Add("["+h.agent+"] ", t.Agent)
	}
	title = title.Add(h.tool, t.Tool)
	if h.device != "" {
		title = title.Add("@"+h.device, t.Dim)
	}
	return title.Append(indent)
}
