// Package keys is the one table of the full screen's keys. Dispatch, /help and
// the docs are all fed from it.
package keys

import "slices"

// An Action is what a key does.
type Action int

// The actions. Those from NewLine to Undo belong to the input.
const (
	None Action = iota

	NewLine
	LineStart
	LineEnd
	Left
	Right
	WordLeft
	WordRight
	Backspace
	Delete
	CutToEnd
	CutToStart
	CutField
	CutWordLeft
	CutWordRight
	Yank
	YankOlder
	Undo

	Up
	Down
	SearchHistory
	Complete
	External

	Send
	SendNow
	Stop
	SwitchMode
	Clear
	Dismiss
	Quit

	PageUp
	PageDown
	Top
	Bottom
	FoldAll
	NextHit
	PreviousHit
	PreviousTab
	NextTab

	Redraw
	Suspend
	Help
)

// A Binding is one row of the table.
type Binding struct {
	Topic string // "send", "edit", "history", "scroll" or "screen"
	Label string // the keys as people write them: "C-a, Home"
	Help  string

	Action Action // None in a row that only explains, such as one about the mouse
	// Keys are keystrokes as ultraviolet spells them, with a space between the
	// two of a chord.
	Keys []string
	// OnEmpty are keys that have this action only while the input is empty.
	OnEmpty []string
}

// Prefix is the first key of every chord but Esc Esc.
const Prefix = "ctrl+x"

type list = []string

// Table lists every key, in the order of /help.
var Table = []Binding{
	{"send", "Enter", "Send; during a turn, the message waits", Send, list{"enter"}, nil},
	{"send", `Alt-Enter, Shift-Enter, C-j, \ Enter`, "New line", NewLine, list{"alt+enter", "shift+enter", "ctrl+enter", "ctrl+j"}, nil},
	{"send", "C-s", "Send now what is typed and what waits", SendNow, list{"ctrl+s"}, nil},
	{"send", "C-g", "Stop the turn", Stop, list{"ctrl+g"}, nil},
	{"send", "Tab", "Complete a command, its argument or a path", Complete, list{"tab"}, nil},
	{"send", "Shift-Tab", "Switch between plan and auto", SwitchMode, list{"shift+tab"}, nil},

	{"edit", "C-b, ←", "Back a character", Left, list{"ctrl+b", "left"}, nil},
	{"edit", "C-f, →", "Forward a character", Right, list{"ctrl+f", "right"}, nil},
	{"edit", "M-b, C-←", "Back a word", WordLeft, list{"alt+b", "ctrl+left"}, nil},
	{"edit", "M-f, C-→", "Forward a word", WordRight, list{"alt+f", "ctrl+right"}, nil},
	{"edit", "C-a, Home", "To the start of the line", LineStart, list{"ctrl+a", "home"}, nil},
	{"edit", "C-e, End", "To the end of the line", LineEnd, list{"ctrl+e", "end"}, nil},
	{"edit", "Backspace", "Delete back", Backspace, list{"backspace", "shift+backspace", "ctrl+h"}, nil},
	{"edit", "Delete, C-d", "Delete forward", Delete, list{"delete", "ctrl+d"}, nil},
	{"edit", "C-k", "Cut to the end of the line", CutToEnd, list{"ctrl+k"}, nil},
	{"edit", "C-u", "Cut to the start of the line", CutToStart, list{"ctrl+u"}, nil},
	{"edit", "C-w", "Cut back to a space", CutField, list{"ctrl+w"}, nil},
	{"edit", "M-Backspace", "Cut back a word", CutWordLeft, list{"alt+backspace", "ctrl+backspace"}, nil},
	{"edit", "M-d", "Cut forward a word", CutWordRight, list{"alt+d", "ctrl+delete"}, nil},
	{"edit", "C-c", "Cut the whole input", Clear, list{"ctrl+c"}, nil},
	{"edit", "C-y", "Paste what was cut", Yank, list{"ctrl+y"}, nil},
	{"edit", "M-y", "After C-y, the cut before it instead", YankOlder, list{"alt+y"}, nil},
	{"edit", "C-_, C-x u", "Undo", Undo, list{"ctrl+_", "ctrl+/", "ctrl+-", "ctrl+x u"}, nil},
	{"edit", "C-x C-e", "Write in $EDITOR", External, list{"ctrl+x ctrl+e"}, nil},

	{"history", "↑, C-p", "Up a line, then back in history; on an empty input, first takes back a waiting message", Up, list{"up", "ctrl+p"}, nil},
	{"history", "↓, C-n", "Down a line, then forward in history", Down, list{"down", "ctrl+n"}, nil},
	{"history", "C-r", "Search history", SearchHistory, list{"ctrl+r"}, nil},

	{"scroll", "PgUp, M-v, wheel", "Scroll up", PageUp, list{"pgup", "alt+v"}, nil},
	{"scroll", "PgDn, C-v, wheel", "Scroll down", PageDown, list{"pgdown", "ctrl+v"}, nil},
	{"scroll", "M-<", "To the first message; Home too, on an empty input", Top, list{"alt+<", "ctrl+home"}, list{"home"}},
	{"scroll", "M->", "Follow the end; End too, on an empty input", Bottom, list{"alt+>", "ctrl+end"}, list{"end"}},
	{"scroll", "Click", "Fold or open a block; jump to a hit of /find", None, nil, nil},
	{"scroll", "Drag", "Select and copy", None, nil, nil},
	{"scroll", "M-o, C-o", "Fold or open all blocks", FoldAll, list{"alt+o", "ctrl+o"}, nil},
	{"scroll", "M-n", "Jump to the next hit of /find; Tab too, on an empty input", NextHit, list{"alt+n"}, list{"tab"}},
	{"scroll", "M-p", "Jump to the hit before", PreviousHit, list{"alt+p"}, nil},
	{"scroll", "M-←, C-x ←", "Previous agent tab", PreviousTab, list{"alt+left", "ctrl+x left"}, list{"alt+b"}},
	{"scroll", "M-→, C-x →", "Next agent tab", NextTab, list{"alt+right", "ctrl+x right"}, list{"alt+f"}},

	{"screen", "Esc", "Close the menu or the search", Dismiss, list{"esc"}, nil},
	{"screen", "Esc Esc", "Leave; C-d and C-c too, on an empty input", Quit, list{"esc esc", "alt+esc"}, list{"ctrl+d", "ctrl+c"}},
	{"screen", "C-l", "Redraw", Redraw, list{"ctrl+l"}, nil},
	{"screen", "C-z", "Suspend", Suspend, list{"ctrl+z"}, nil},
	{"screen", "M-?, F1", "Help", Help, list{"alt+?", "f1"}, nil},
}

// Lookup returns the action of a keystroke or chord, given whether the input
// is empty.
func Lookup(key string, empty bool) Action {
	action := None
	for _, b := range Table {
		if empty && slices.Contains(b.OnEmpty, key) {
			return b.Action
		}
		if slices.Contains(b.Keys, key) {
			action = b.Action
		}
	}
	return action
}
