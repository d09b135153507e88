package claudecode

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"mugen/internal/model"
)

// An inbox hands user messages to a process, and knows which are still unread.
// Claude Code reads one with the next tool result, or else after its answer.
type inbox struct {
	process     *process
	first, last string // the ids of messages
	unread      []string
	receipts    bool // this version says when it reads a message
}

// post sends a message. One without blocks makes Claude Code repeat a request
// that failed, unchanged.
func (in *inbox) post(blocks []model.Block) {
	in.last = uuid.NewString()
	if in.first == "" {
		in.first = in.last
	}
	in.unread = append(in.unread, in.last)
	in.process.send(object{
		"type":               "user",
		"uuid":               in.last,
		"parent_tool_use_id": nil,
		"client_composed":    true,                    // no slash commands and no @file
		"origin":             object{"kind": "human"}, // else it may reach the model as a system message
		"message":            object{"role": "user", "content": content(blocks)},
	})
}

// note takes the receipts out of any event.
func (in *inbox) note(e event) {
	read := e.Consumed
	if e.Type == "command_lifecycle" && e.State == "started" {
		read = []string{e.Command}
	}
	in.receipts = in.receipts || len(read) > 0
	in.unread = slices.DeleteFunc(in.unread, func(id string) bool {
		return slices.Contains(read, id) || e.Type == "result" && !in.receipts
	})
}

func content(blocks []model.Block) []object {
	parts := make([]object, len(blocks))
	for i, b := range blocks {
		switch {
		case b.Image != nil:
			parts[i] = object{"type": "image", "source": object{"type": "base64", "media_type": b.Image.MediaType, "data": b.Image.Data}}
		case strings.HasPrefix(b.Text, "/"): // a version without client_composed would run it
			parts[i] = object{"type": "text", "text": " " + b.Text}
		default:
			parts[i] = object{"type": "text", "text": b.Text}
		}
		if b.Mark {
			parts[i]["cache_control"] = object{"type": "ephemeral", "ttl": "1h"}
		}
	}
	return parts
}
