package styled

import (
	"image/color"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Style is the look of a run of text. The zero Style is the terminal's own.
type Style = uv.Style

// Over returns top laid over base: their attributes add up, and top's colours win.
func Over(base, top Style) Style {
	base.Attrs |= top.Attrs
	base.Underline = max(base.Underline, top.Underline)
	if top.Fg != nil {
		base.Fg = top.Fg
	}
	if top.Bg != nil {
		base.Bg = top.Bg
	}
	return base
}

// A Theme names every style on the screen. Themes can be compared with ==.
type Theme struct {
	Plain, Bold, Italic, Strike Style

	Dim, Accent, Title      Style
	Error, Warning, Success Style

	Prompt    Style // the λ, and the ❯ before the user's messages
	Rule      Style // lines that divide or frame
	Selected  Style // the current row of a menu, the current tab
	Selection Style // text that was dragged over
	Chip      Style // a long paste or an image in the input

	User    Style // the user's messages; its background fills the row
	Thought Style
	Tool    Style // a tool's name
	Agent   Style // an agent's name

	Heading, Code, Link Style
	Added, Removed      Style // lines of a diff; their backgrounds fill the row

	Keyword, Type, Function, String, Number, Comment Style // highlighted code

	noColor bool
}

// palette holds the colours that depend on the terminal's background. They
// are chosen to stay readable when reduced to 256 or 16.
type palette struct {
	dim, rule, accent, blue, violet, amber, green, red, diffText ansi.IndexedColor

	added, removed, band color.Color // backgrounds
}

var (
	darkGreen = color.RGBA{0x12, 0x42, 0x1c, 0xff}
	darkRed   = color.RGBA{0x52, 0x14, 0x18, 0xff}
)

// NewTheme returns a theme that is readable on any background. With noColor it
// uses attributes alone.
func NewTheme(noColor bool) *Theme {
	t := &Theme{noColor: noColor}
	t.paint(palette{
		dim: 243, rule: 243, accent: 30, blue: 32, violet: 134, amber: 136, green: 64, red: 167,
		diffText: 255, added: darkGreen, removed: darkRed,
	})
	return t
}

// SetDark tunes the colours once the terminal has told its background.
func (t *Theme) SetDark(dark bool) {
	if dark {
		t.paint(palette{
			dim: 246, rule: 240, accent: 80, blue: 75, violet: 176, amber: 179, green: 114, red: 203,
			diffText: 255, added: darkGreen, removed: darkRed, band: ansi.IndexedColor(236),
		})
		return
	}
	t.paint(palette{
		dim: 242, rule: 248, accent: 30, blue: 25, violet: 90, amber: 130, green: 28, red: 160,
		diffText: 234, added: ansi.IndexedColor(194), removed: ansi.IndexedColor(224), band: ansi.IndexedColor(254),
	})
}

func (t *Theme) paint(p palette) {
	var (
		bold    = Style{Attrs: uv.AttrBold}
		italic  = Style{Attrs: uv.AttrItalic}
		faint   = Style{Attrs: uv.AttrFaint}
		reverse = Style{Attrs: uv.AttrReverse}
		none    Style
	)
	// either picks the look with colour, or the one without.
	either := func(colored, plain Style) Style {
		if t.noColor {
			return plain
		}
		return colored
	}
	ink := func(c color.Color) Style { return either(Style{Fg: c}, none) }

	t.Bold = bold
	t.Italic = italic
	t.Strike = Style{Attrs: uv.AttrStrikethrough}
	t.Dim = either(ink(p.dim), faint)
	t.Rule = either(ink(p.rule), faint)
	t.Accent = ink(p.accent)
	t.Title = Over(bold, ink(p.accent))
	t.Error = either(ink(p.red), bold)
	t.Warning = ink(p.amber)
	t.Success = ink(p.green)

	t.Prompt = t.Title
	t.Selected = Over(reverse, t.Accent)
	t.Selection = reverse
	t.Chip = Over(reverse, ink(p.dim))

	t.User = either(Style{Attrs: uv.AttrBold, Bg: p.band}, bold)
	t.Thought = Over(italic, t.Dim)
	t.Tool = Over(bold, ink(p.blue))
	t.Agent = ink(p.violet)

	t.Heading = t.Title
	t.Code = ink(p.accent)
	t.Link = Over(Style{Underline: uv.UnderlineSingle}, ink(p.blue))
	t.Added = either(Style{Fg: p.diffText, Bg: p.added}, bold)
	t.Removed = either(Style{Fg: p.diffText, Bg: p.removed}, faint)

	t.Keyword = either(ink(p.violet), bold)
	t.Type = ink(p.accent)
	t.Function = ink(p.blue)
	t.String = ink(p.green)
	t.Number = ink(p.amber)
	t.Comment = t.Thought
}
