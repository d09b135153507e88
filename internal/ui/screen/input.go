package screen

import (
	"strings"

	"mugen/internal/ui/keys"
	"mugen/internal/ui/screen/editor"
	"mugen/internal/ui/screen/menu"
)

const (
	historyEntries = 1000
	// completedBytes is how much of the text before the cursor completion looks at.
	completedBytes = 1024
)

// An input is the editor, with the history, the search and the menu that act on it.
type input struct {
	editor.Editor
	config  Config
	history editor.History
	search  *editor.Search // nil unless searching
	menu    *menu.Menu     // nil unless open
}

func newInput(c Config) *input {
	in := &input{config: c}
	in.history.Load = func() []string {
		entries, _ := c.Store.History(historyEntries) // one that cannot be read has nothing to walk through
		return entries
	}
	return in
}

func (in *input) typeText(text string) {
	if in.search != nil {
		in.search.Find(in.search.Query + text)
		return
	}
	in.Type(text)
	in.menu = in.commands()
}

func (in *input) paste(text string) {
	in.search, in.menu = nil, nil
	in.Paste(text)
}

// restore puts a message that was taken back before whatever was typed since.
func (in *input) restore(text string) {
	in.search, in.menu = nil, nil
	if !in.Empty() {
		text += "\n" + in.Text()
	}
	in.Set(text)
}

// sent empties the input of a text that has gone, and keeps that in the history.
func (in *input) sent(text string) error {
	in.Reset()
	in.history.Leave()
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return in.config.Store.AddHistory(text)
}

// continueLine turns a backslash before the cursor into a new line, if there is one.
func (in *input) continueLine() bool {
	before, _ := in.Before(1)
	if before == `\` {
		in.ReplaceBefore(1, "\n")
	}
	return before == `\`
}

// intercept offers an action to the search or the menu. One that they have no
// use for closes them, and is left to be carried out.
func (in *input) intercept(action keys.Action) (used bool) {
	switch {
	case in.search != nil:
		return in.actOnSearch(action)
	case in.menu != nil:
		return in.actOnMenu(action)
	}
	return false
}

func (in *input) actOnSearch(action keys.Action) bool {
	switch search := in.search; action {
	case keys.SearchHistory:
		search.Older()
	case keys.Backspace:
		search.Backspace()
	case keys.Dismiss, keys.Stop, keys.Clear:
		search.Cancel()
		in.search = nil
	default: // Enter takes the find without sending it
		in.search = nil
		return action == keys.Send
	}
	return true
}

func (in *input) actOnMenu(action keys.Action) bool {
	switch action {
	case keys.Complete:
		in.nextItem()
	case keys.Down:
		in.menu.Step(in, 1)
	case keys.Up, keys.SwitchMode:
		in.menu.Step(in, -1)
	case keys.Send:
		in.takeOnlyCommand()
		in.menu = nil
		return false
	default:
		in.menu = nil
		return action == keys.Dismiss
	}
	return true
}

// takeOnlyCommand finishes a command, or its argument, that is half typed and
// can only become one thing.
func (in *input) takeOnlyCommand() {
	line, _ := in.Before(completedBytes)
	if m := in.commands(); m != nil && len(m.Items) == 1 && line == in.Text() && !strings.HasSuffix(line, " ") {
		m.Step(in, 1)
	}
}

// nextItem is Tab in an open menu. An only item is taken for good.
func (in *input) nextItem() {
	in.menu.Step(in, 1)
	if len(in.menu.Items) == 1 {
		in.menu = in.commands()
	}
}

func (in *input) do(action keys.Action) {
	switch action {
	case keys.Up:
		in.moveUpOrDown(-1)
	case keys.Down:
		in.moveUpOrDown(1)
	case keys.SearchHistory:
		in.search = in.history.Search(&in.Editor)
	case keys.Complete:
		in.complete()
	default:
		version := in.Version()
		in.Do(action)
		if in.Version() != version {
			in.menu = in.commands()
		}
		if action == keys.Clear {
			in.history.Leave()
		}
	}
}

func (in *input) moveUpOrDown(step int) {
	if !in.MoveRows(step) {
		in.history.Step(&in.Editor, step)
	}
}

// complete is Tab with no menu open.
func (in *input) complete() {
	in.menu = in.commands()
	if in.menu == nil {
		before, _ := in.Before(completedBytes)
		in.menu = menu.Paths(before, in.config.Dir)
	}
	if in.menu != nil && (len(in.menu.Items) == 1 || !in.menu.Extend(in)) {
		in.nextItem()
	}
}

// commands returns the menu for a slash command that is being typed, if one is.
func (in *input) commands() *menu.Menu {
	line, whole := in.Before(completedBytes)
	if !whole || !strings.HasPrefix(line, "/") {
		return nil
	}
	var items []menu.Item
	for _, c := range in.config.Runner.Complete(line) {
		label := strings.TrimSpace(c.Text)
		items = append(items, menu.Item{Text: c.Text, Label: label[strings.LastIndexByte(label, ' ')+1:], Help: c.Help})
	}
	return menu.New(line, items)
}
