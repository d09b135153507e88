package importer

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"mugen/internal/chat"
)

// readChatGPT reads the branch of a conversation that the user last saw.
func readChatGPT(d draft, conversation fields) {
	d.titled(conversation["title"].Str)
	d.at(dateOf(conversation["create_time"]))
	var twigs []twig
	for id, node := range conversation["mapping"].ForEach {
		message := node.Get("message").Map()
		twigs = append(twigs, twig{id.Str, node.Get("parent").Str, dateOf(message["create_time"]), message})
	}
	for _, t := range branch(twigs, conversation["current_node"].Str) {
		if !t.message["metadata"].Get("is_visually_hidden_from_conversation").Bool() {
			kind, text := chatGPTMessage(t.message)
			d.add(kind, t.id, text, t.date)
		}
	}
	d.keep()
}

// chatGPTMessage returns no text for what nobody said: reasoning, instructions, empty nodes.
func chatGPTMessage(message fields) (chat.Kind, string) {
	content := message["content"].Map()
	if kind := content["content_type"].Str; kind == "thoughts" || kind == "reasoning_recap" || strings.HasSuffix(kind, "_editable_context") {
		return chat.Reply, ""
	}
	text := cmp.Or(textOf(content["parts"]), content["text"].Str, content["result"].Str)
	switch role, recipient := message["author"].Get("role").Str, cmp.Or(message["recipient"].Str, "all"); {
	case role == "user":
		return chat.User, text
	case role == "tool":
		return chat.Echo, text
	case role == "assistant" && recipient != "all":
		return chat.Tool, recipient + " " + text
	case role == "assistant":
		return chat.Reply, withoutCitations(text)
	}
	return chat.Reply, ""
}

var citation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`【[^【】]*†[^【】]*】|\x{E200}[^\x{E201}]*\x{E201}`)
})

func withoutCitations(text string) string {
	if !strings.Contains(text, "†") && !strings.Contains(text, "\uE200") {
		return text
	}
	return citation().ReplaceAllString(text, "")
}
