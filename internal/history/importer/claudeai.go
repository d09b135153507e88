package importer

import (
	"cmp"
	"fmt"
	"strings"

	"mugen/internal/chat"
)

// readClaudeAI reads the newest branch of a conversation. Messages without a
// link to their parent, as in older exports, follow the one before them.
func readClaudeAI(d draft, conversation fields) {
	d.titled(conversation["name"].Str)
	d.at(dateOf(conversation["created_at"]))
	var twigs []twig
	previous := ""
	for i, raw := range conversation["chat_messages"].Array() {
		message := raw.Map()
		id := cmp.Or(message["uuid"].Str, fmt.Sprint(conversation["uuid"].Str, "/", i))
		twigs = append(twigs, twig{id, cmp.Or(message["parent_message_uuid"].Str, previous), dateOf(message["created_at"]), message})
		previous = id
	}
	for _, t := range branch(twigs, conversation["current_leaf_message_uuid"].Str) {
		addClaudeAIMessage(d, t)
	}
	d.keep()
}

func addClaudeAIMessage(d draft, t twig) {
	blocks := t.message["content"].Array()
	texts := textsOf(t.message["content"])
	if len(blocks) == 0 { // beside blocks, the flat text is padded with thinking and filler
		texts = []string{t.message["text"].Str}
	}
	for _, block := range blocks {
		addToolBlock(d, t.id, block, t.date)
	}
	listed := map[string]bool{}
	for _, file := range append(t.message["attachments"].Array(), t.message["files"].Array()...) {
		name, content := file.Get("file_name").Str, file.Get("extracted_content").Str
		if content != "" {
			texts = append(texts, "[file "+cmp.Or(name, "pasted")+"]\n"+content)
		} else if name != "" && !listed[name] {
			texts = append(texts, "[file "+name+"]")
		}
		listed[name] = true
	}
	kind := chat.Reply
	switch sender := t.message["sender"].Str; strings.ToLower(strings.TrimSpace(sender)) {
	case "human":
		kind = chat.User
	case "assistant":
	default:
		d.file.problem(d.file.line, fmt.Sprintf("the sender %.40q is neither human nor assistant, and is taken for the assistant", sender))
	}
	d.add(kind, t.id, paragraphs(texts), t.date)
}
