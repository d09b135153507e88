package keys_test

import (
	"testing"

	"mugen/internal/ui/keys"
)

func TestEveryActionHasOneRowAndNoKeyHasTwo(t *testing.T) {
	rows := map[keys.Action]int{}
	for _, b := range keys.Table {
		rows[b.Action]++
		for _, key := range b.Keys {
			if got := keys.Lookup(key, false); got != b.Action {
				t.Errorf("%s is in the row %q, but does action %d", key, b.Label, got)
			}
		}
		for _, key := range b.OnEmpty {
			if keys.Lookup(key, true) != b.Action || keys.Lookup(key, false) == b.Action {
				t.Errorf("%s does not %q on an empty input alone", key, b.Help)
			}
		}
	}
	for action := keys.None + 1; action <= keys.Help; action++ {
		if rows[action] != 1 {
			t.Errorf("action %d has %d rows", action, rows[action])
		}
	}
}

// People make C-a, C-b or C-o tmux's prefix, and then it never arrives.
func TestLikelyTmuxPrefixesHaveASecondWay(t *testing.T) {
	for _, prefix := range []string{"ctrl+a", "ctrl+b", "ctrl+o"} {
		for _, b := range keys.Table {
			if b.Action == keys.Lookup(prefix, false) && len(b.Keys) < 2 {
				t.Errorf("%s is the only way to %q", prefix, b.Help)
			}
		}
	}
}
