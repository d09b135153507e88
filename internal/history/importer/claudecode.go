package importer

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
	"mugen/internal/store/layout"
)

// A claudeSession reads a Claude Code transcript.
type claudeSession struct {
	draft
	turns    turns
	prompted bool
	own      bool // mugen wrote it, and the chat has it all already
	reply    partialReply
	command  int // the entry of a slash command that nothing has answered, or -1
}

// A partialReply gathers the text of one reply, which takes a record for each block.
type partialReply struct {
	messageID, id string
	texts         []string
	date          time.Time
}

func newClaudeSession(d draft) *claudeSession {
	return &claudeSession{draft: d, turns: newTurns(), command: -1}
}

func (s *claudeSession) read(record fields) {
	if s.own || record["isSidechain"].Bool() {
		return
	}
	if dir := record["cwd"].Str; s.where == "" && dir != "" {
		s.inDir(dir)
		s.own = strings.HasPrefix(dir+"/", filepath.Join(s.file.dataDir, layout.Work)+"/") || strings.Contains(dir, "/.mugen/work/")
	}
	uuid, parent := record["uuid"].Str, cmp.Or(record["parentUuid"].Str, record["logicalParentUuid"].Str)
	id, date := cmp.Or(uuid, record["timestamp"].Str), dateOf(record["timestamp"])
	content, attachment := record["message"].Get("content"), record["attachment"]
	switch kind := record["type"].Str; {
	case record["isMeta"].Bool(), record["isCompactSummary"].Bool(), record["isApiErrorMessage"].Bool():
	case kind == "assistant" && record["message"].Get("model").Str != "<synthetic>":
		s.enter(uuid, parent, false)
		s.readReply(record["message"].Get("id").Str, id, content, date)
	case kind == "user":
		text, isCommand := s.typed(content, record["origin"])
		s.flushReply()
		s.enter(uuid, parent, text != "")
		for _, block := range content.Array() {
			addToolBlock(s.draft, id, block, date)
		}
		s.addPrompt(id, text, isCommand, date)
	case attachment.Get("type").Str == "queued_command" && !attachment.Get("isMeta").Bool():
		text, isCommand := s.typed(attachment.Get("prompt"), attachment.Get("origin"))
		s.flushReply()
		s.enter(uuid, parent, false)
		s.addPrompt(id, text, isCommand, date)
	}
	s.turns.link(uuid, parent, false)
}

// enter notes which turn the entries from here on belong to.
func (s *claudeSession) enter(uuid, parent string, isPrompt bool) {
	if turn := s.turns.link(uuid, parent, isPrompt); turn != s.turns.current() {
		s.flushReply()
		s.turns.runs = append(s.turns.runs, run{s.size(), turn})
	}
}

func (s *claudeSession) readReply(messageID, id string, content gjson.Result, date time.Time) {
	if s.command >= 0 {
		s.dropped[s.command], s.command = false, -1
	}
	if messageID == "" || messageID != s.reply.messageID {
		s.flushReply()
	}
	for _, block := range content.Array() {
		if text := textOf(block); text != "" {
			if s.reply.texts == nil {
				s.reply = partialReply{messageID: messageID, id: id, date: date}
			}
			s.reply.texts = append(s.reply.texts, text)
		} else if block.Get("type").Str == "tool_use" {
			s.flushReply()
			addToolBlock(s.draft, id, block, date)
		}
	}
}

func (s *claudeSession) flushReply() {
	s.add(chat.Reply, s.reply.id, paragraphs(s.reply.texts), s.reply.date)
	s.reply = partialReply{}
}

// addPrompt holds a slash command back until it is answered: /clear and /model said nothing to anyone.
func (s *claudeSession) addPrompt(id, text string, isCommand bool, date time.Time) {
	if !s.add(chat.User, id, text, date) {
		return
	}
	if s.command = -1; isCommand {
		s.command = s.size() - 1
		s.drop(s.command, s.size())
	}
}

// typed returns what the user typed of a prompt.
func (s *claudeSession) typed(content, origin gjson.Result) (text string, isCommand bool) {
	if !slices.Contains([]string{"", "human", "user", "cli"}, cmp.Or(origin.Str, origin.Get("kind").Str)) {
		return "", false
	}
	texts := textsOf(content)
	for i := range texts {
		texts[i] = withoutInjections(texts[i])
	}
	text = paragraphs(texts)
	if !s.prompted && text != "" {
		s.prompted, s.own = true, s.own || strings.HasPrefix(text, "<chat>")
	}
	switch {
	case strings.HasPrefix(text, "<command-"):
		return "/" + strings.TrimPrefix(inside(text, "command-name"), "/") + " " + inside(text, "command-args"), true
	case strings.HasPrefix(text, "<bash-input>"):
		return "!" + inside(text, "bash-input"), false
	}
	return text, false
}

func (s *claudeSession) finish() {
	if s.own {
		s.file.plan.Own++
		return
	}
	s.flushReply()
	for from, to := range s.turns.rewound(s.size()) {
		s.drop(from, to)
	}
	if s.where == "" {
		s.inDir(unknownDir)
	}
	s.keep()
}

const unknownDir = "an unknown folder"

// addToolBlock adds a block of Anthropic's message format if it is a call or a result.
func addToolBlock(d draft, id string, block gjson.Result, date time.Time) {
	switch block.Get("type").Str {
	case "tool_use":
		d.add(chat.Tool, id+block.Get("id").Str, callText(block.Get("name").Str, block.Get("input")), date)
	case "tool_result":
		text := cmp.Or(withoutInjections(textOf(block.Get("content"))), "(no output)")
		if block.Get("is_error").Bool() {
			text = chat.ErrorPrefix + text
		}
		d.add(chat.Echo, id+block.Get("tool_use_id").Str, text, date)
	}
}

// injectedTags wrap what Claude Code itself puts in the user's messages.
var injectedTags = []string{
	"system-reminder", "task-notification", "local-command-stdout", "local-command-stderr", "local-command-caveat",
	"bash-stdout", "bash-stderr", "user-prompt-submit-hook", "ide_opened_file", "ide_selection", "ide_diagnostics",
}

func withoutInjections(text string) string {
	if strings.HasPrefix(text, "[Request interrupted by user") {
		_, text, _ = strings.Cut(text, "]")
	}
	for _, tag := range injectedTags {
		var kept []string
		for {
			before, rest, opened := strings.Cut(text, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !opened || !closed {
				break
			}
			kept, text = append(kept, before), after
		}
		text = strings.Join(append(kept, text), "")
	}
	return strings.TrimSpace(text)
}

// inside returns what the first element of a tag holds.
func inside(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}
