package importer

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
)

func isClaudeAIConversation(record fields) bool { return record["chat_messages"].IsArray() }

// readClaudeAI reads the newest branch of a conversation. Messages without a
// link to their parent, as in older exports, follow the one before them.
func readClaudeAI(d draft, conversation fields) {
	d.titled(conversation["name"].Str)
	d.at(dateOf(conversation["created_at"]))
	var nodes []node
	previous := ""
	for i, raw := range conversation["chat_messages"].Array() {
		message := raw.Map()
		id := cmp.Or(message["uuid"].Str, fmt.Sprint(conversation["uuid"].Str, "/", i))
		nodes = append(nodes, node{id, cmp.Or(message["parent_message_uuid"].Str, previous), dateOf(message["created_at"]), message})
		previous = id
	}
	for _, n := range branch(nodes, conversation["current_leaf_message_uuid"].Str) {
		addClaudeAIMessage(d, n)
	}
	d.keep()
}

func addClaudeAIMessage(d draft, n node) {
	blocks := n.message["content"].Array()
	texts := blockTexts(blocks)
	if len(blocks) == 0 { // beside blocks, the flat text is padded with thinking and filler
		texts = []string{n.message["text"].Str}
	}
	for _, block := range blocks {
		addToolBlock(d, n.id, block, n.date)
	}
	listed := map[string]bool{}
	for _, file := range append(n.message["attachments"].Array(), n.message["files"].Array()...) {
		name, content := file.Get("file_name").Str, file.Get("extracted_content").Str
		if content != "" {
			texts = append(texts, "[file "+cmp.Or(name, "pasted")+"]\n"+content)
		} else if name != "" && !listed[name] {
			texts = append(texts, "[file "+name+"]")
		}
		listed[name] = true
	}
	kind := chat.Reply
	switch sender := n.message["sender"].Str; strings.ToLower(strings.TrimSpace(sender)) {
	case "human":
		kind = chat.User
	case "assistant":
	default:
		d.file.problem(d.file.line, fmt.Sprintf("the sender %.40q is neither human nor assistant, and is taken for the assistant", sender))
	}
	words := paragraphs(texts)
	addWithArtifacts(d, message{kind: kind, text: words, keyText: words, id: n.id, date: n.date}, blocks)
}

// addWithArtifacts adds a message and the artifacts among its blocks, as one. A
// log that has its words alone gets only the artifacts, each as a reply.
func addWithArtifacts(d draft, words message, blocks []gjson.Result) {
	texts := []string{words.text}
	var artifacts []message
	for i, block := range blocks {
		if text := artifactText(block); text != "" {
			texts = append(texts, text)
			id := fmt.Sprint(words.id, "/artifact/", i)
			artifacts = append(artifacts, message{kind: chat.Reply, text: text, keyText: text, id: id, date: words.date})
		}
	}
	if len(artifacts) == 0 {
		d.addMessage(words)
		return
	}
	whole := words
	whole.text = paragraphs(texts)
	whole.keyText, whole.unless = whole.text, words.key()
	d.addMessage(whole)
	for _, artifact := range artifacts {
		artifact.unless = whole.key()
		d.addMessage(artifact)
	}
}

// artifactText returns what a tool call writes for the user to read, if anything.
func artifactText(call gjson.Result) string {
	if call.Get("type").Str != "tool_use" {
		return ""
	}
	input := call.Get("input").Map()
	title := cmp.Or(input["title"].Str, input["id"].Str)
	switch tool := call.Get("name").Str; {
	case tool == "artifacts" && input["command"].Str == "update":
		return documentText("change to the artifact", title, input["new_str"].Str)
	case tool == "artifacts":
		return documentText("artifact", title, input["content"].Str)
	case tool == "create_file" && strings.HasPrefix(input["path"].Str, "/mnt/user-data/outputs/"):
		return documentText("artifact", path.Base(input["path"].Str), input["file_text"].Str)
	}
	return ""
}
