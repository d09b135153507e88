package importer

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
)

func isChatGPTConversation(record fields) bool { return record["mapping"].IsObject() }

// readChatGPT reads the branch of a conversation that the user last saw.
func readChatGPT(d draft, conversation fields) {
	d.titled(conversation["title"].Str)
	d.at(dateOf(conversation["create_time"]))
	var nodes []node
	for id, raw := range conversation["mapping"].ForEach {
		message := raw.Get("message").Map()
		nodes = append(nodes, node{id.Str, raw.Get("parent").Str, dateOf(message["create_time"]), message})
	}
	for _, n := range branch(nodes, conversation["current_node"].Str) {
		addChatGPTMessage(d, n)
	}
	d.keep()
}

// addChatGPTMessage leaves out what nobody said: reasoning, instructions and hidden nodes.
func addChatGPTMessage(d draft, n node) {
	content := n.message["content"].Map()
	kind := content["content_type"].Str
	hidden := n.message["metadata"].Get("is_visually_hidden_from_conversation").Bool()
	if hidden || kind == "thoughts" || kind == "reasoning_recap" || strings.HasSuffix(kind, "_editable_context") {
		return
	}
	text := cmp.Or(textOf(content["parts"]), content["text"].Str, content["result"].Str)
	switch role, recipient := n.message["author"].Get("role").Str, cmp.Or(n.message["recipient"].Str, "all"); {
	case role == "user":
		d.add(chat.User, n.id, text, n.date)
	case role == "tool":
		d.add(chat.Echo, n.id, text, n.date)
	case role == "assistant" && recipient != "all":
		d.add(chat.Tool, n.id, recipient+" "+text, n.date)
		addChatGPTReply(d, n, canvasText(recipient, text))
	case role == "assistant":
		addChatGPTReply(d, n, text)
	}
}

// citationTraces matches the marks around the words that a citation backs, and a
// citation that was saved as text.
var citationTraces = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[\x{E203}\x{E204}\x{E206}]|:contentReference\[oaicite:\d+\]\{index=\d+\}`)
})

func addChatGPTReply(d draft, n node, text string) {
	shown := replaceMarks(text, markText)
	if strings.ContainsRune(shown, '\uE203') || strings.Contains(shown, "oaicite") {
		shown = citationTraces().ReplaceAllString(shown, "")
	}
	d.addMessage(message{kind: chat.Reply, id: n.id, text: shown, keyText: chatGPTKeyText(text), date: n.date})
}

// markText returns the words that ChatGPT shows in place of a mark. Citations and widgets have none.
func markText(mark string) string {
	kind, rest, _ := strings.Cut(strings.Trim(mark, "\uE200\uE201"), "\uE202")
	first, second, _ := strings.Cut(rest, "\uE202")
	switch kind {
	case "entity", "product_entity", "product":
		if !strings.HasPrefix(first, "[") {
			return first
		}
		return gjson.Get(first, "1").Str // the name follows the type
	case "url", "link_title", "video":
		if strings.HasPrefix(second, "http") && second != first {
			return first + " (" + second + ")"
		}
		return first
	}
	return ""
}

// canvasText returns what a tool call writes in a canvas, if anything.
func canvasText(recipient, input string) string {
	switch recipient {
	case "canmore.create_textdoc":
		if !gjson.Valid(input) {
			return documentText("canvas", "", input)
		}
		return documentText("canvas", gjson.Get(input, "name").Str, gjson.Get(input, "content").Str)
	case "canmore.update_textdoc":
		return documentText("change to the canvas", "", textOf(gjson.Get(input, "updates.#.replacement")))
	}
	return ""
}
