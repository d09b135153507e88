package markdown

import (
	"strings"

	"mugen/internal/ui/screen/flow"
	"mugen/internal/ui/screen/styled"
)

// A margin is the indentation, quote marks and list markers that start a line,
// a byte for each column. A task's bullet is one of the two letters below.
type margin string

const (
	openTask = "o"
	doneTask = "x"

	deepestMargin = 80
)

// splitMargin parts a line into its margin and its text.
func splitMargin(source string) (margin, string) {
	n := 0
	for n < deepestMargin {
		step := marginStep(source[n:])
		if step == 0 {
			break
		}
		n += step
	}
	m, text := source[:n], source[n:]
	if n >= 2 && len(text) >= 4 && strings.ContainsAny(m[n-2:n-1], "-*+") {
		switch text[:4] {
		case "[ ] ":
			return margin(m[:n-2] + openTask + " "), text[4:]
		case "[x] ", "[X] ":
			return margin(m[:n-2] + doneTask + " "), text[4:]
		}
	}
	return margin(m), text
}

// marginStep returns the length of the space, quote mark or list marker that s
// starts with.
func marginStep(s string) int {
	if s == "" {
		return 0
	}
	switch c := s[0]; {
	case strings.HasPrefix(s, ">="), strings.HasPrefix(s, ">>> "), strings.HasPrefix(s, "* * "):
		return 0 // a comparison, Python's prompt, a line of a crontab
	case c == ' ', c == '>':
		return 1
	case c == '-', c == '*', c == '+':
		if strings.HasPrefix(s[1:], " ") && !isRule(s) {
			return 2
		}
	case '0' <= c && c <= '9':
		rest := strings.TrimLeft(s, "0123456789")
		if digits := len(s) - len(rest); digits <= 9 && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")) {
			return digits + 2
		}
	}
	return 0
}

func (m margin) hasItem() bool { return strings.Trim(string(m), "> ") != "" }

// hanging returns the margin of the lines that go on under m.
func (m margin) hanging() margin {
	if !m.hasItem() {
		return m
	}
	return margin(strings.Map(func(r rune) rune {
		if r == '>' {
			return r
		}
		return ' '
	}, string(m)))
}

// strip takes a hanging margin off a line. The line may be indented less, but
// without the quote marks it is not inside.
func (m margin) strip(source string) (text string, inside bool) {
	for _, c := range m {
		if c == ' ' {
			source = strings.TrimPrefix(source, " ")
			continue
		}
		source, inside = strings.CutPrefix(strings.TrimLeft(source, " "), ">")
		if !inside {
			return "", false
		}
	}
	return source, true
}

// draw returns m as it is shown. It gives up its indentation before it takes
// half the width.
func (m margin) draw(look flow.Look) styled.Line {
	var drawn styled.Line
	squeezed := min(len(m)-look.Width/2, len(m)-len(strings.TrimLeft(string(m), " ")))
	for i := max(squeezed, 0); i < len(m); i++ {
		glyph := string(m[i : i+1])
		style := look.Accent
		switch glyph {
		case ">":
			glyph = "▎"
			style = look.Rule
		case "-", "*", "+":
			glyph = "•"
			if strings.HasSuffix(string(m[:i]), "  ") {
				glyph = "◦"
			}
		case openTask:
			glyph = "☐"
		case doneTask:
			glyph = "☑"
			style = look.Success
		}
		drawn = drawn.Add(glyph, style)
	}
	return drawn.Truncate(look.Width * 3 / 4)
}

// frame lays out rows beside m. A list's markers count as text, to be copied.
func (m margin) frame(look flow.Look, layout func(flow.Look) []styled.Line) []styled.Line {
	if m == "" {
		return layout(look)
	}
	first := m.draw(look)
	rest := m.hanging().draw(look).Truncate(first.Width()).Pad(first.Width(), look.Plain)
	rows := layout(look.Less(first.Width()))
	if len(rows) == 0 || !m.hasItem() || rows[0].Gutter() > 0 {
		return styled.Hang(rows, first, rest)
	}
	rows[0] = first.Append(rows[0])
	styled.Hang(rows[1:], rest, rest)
	return rows
}
