package prompt

import (
	"fmt"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// Of a long log, an agent gets all that it was told and the newest of the rest.
const (
	agentLogBytes = 160_000
	agentClip     = 8000
)

// Agent returns the first message of an agent whose log has count records.
func Agent(view Snapshot, scene Scene, name string, count int) ([]model.Block, error) {
	var kept []chat.Message
	size, skipped := 0, 0
	for id := count - 1; id > 0; id-- { // record 0 only says that this is an agent
		m, err := view.store.Log(name).Message(id)
		if err != nil {
			return nil, err
		}
		if m.Kind != chat.User {
			if m.Text = chat.Clip(m.Text, agentClip); size > agentLogBytes {
				skipped++
				continue
			}
			size += len(m.Text)
		}
		kept = append(kept, m)
	}
	slices.Reverse(kept)

	about := fmt.Sprintf("You are %s. Your own log:", name)
	if skipped > 0 {
		about = fmt.Sprintf("You are %s. Your own log, less %d older records that zoom(%q) has:", name, skipped, name)
	}
	own := scene.String() + section(about, "log", quote(kept)) + "Turn: do your task."
	return append(view.blocks(nowhere), text(own)), nil
}

// Told returns the blocks that pass mugen's new messages to an agent at work.
func Told(messages []chat.Message) []model.Block {
	var blocks []model.Block
	for _, m := range messages {
		blocks = append(blocks, text("Turn: a new message from mugen:\n\n"+m.Text))
	}
	return blocks
}

func nowhere(int) bool { return false }
