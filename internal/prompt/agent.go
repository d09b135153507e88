package prompt

import (
	"fmt"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
	"mugen/internal/model"
)

// Of a long log, an agent gets all that it was told and the newest of the rest.
const (
	agentLogBytes = 160_000
	agentClip     = 8000
)

// Agent returns the first message of an agent whose log has count records.
func Agent(view Snapshot, scene Scene, name string, count int) ([]model.Block, error) {
	log := view.store.Log(name)
	var kept []chat.Message
	size, skipped := 0, 0
	for id := count - 1; id > 0; id-- { // record 0 only says that this is an agent
		m, err := log.Message(id)
		if err != nil {
			return nil, err
		}
		m = m.InAgentLog()
		if m.Kind != chat.Task {
			if size > agentLogBytes {
				skipped++
				continue
			}
			m.Text = chat.CallNote(log, m) + chat.Clip(m.Text, agentClip)
			size += len(m.Text)
		}
		kept = append(kept, m)
	}
	slices.Reverse(kept)

	about := fmt.Sprintf("You are %s. Your own log:", name)
	if skipped > 0 {
		about = fmt.Sprintf("You are %s. Your own log, less %d older records that zoom(%q) has:", name, skipped, name)
	}
	own := scene.String() + section(about, escape.Log, quote(kept)) + "Turn: do your task."
	return append(view.blocks(nowhere), text(own)), nil
}

// Told returns the blocks that pass mugen's new messages to an agent at work.
func Told(messages []chat.Message) []model.Block {
	var blocks []model.Block
	for _, m := range messages {
		blocks = append(blocks, text("Turn: a new message from mugen:\n\n"+disowned(m.Text)))
	}
	return blocks
}

func nowhere(int) bool { return false }
