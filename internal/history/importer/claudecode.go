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
	queue    claudeQueue
	calls    claudeCalls
	prompted bool
	own      bool // mugen wrote it, and the chat has it all already
	reply    partialReply
	command  int // the entry of a local command that nothing has answered, or -1
}

// A partialReply gathers the text of one reply, which takes a record for each block.
type partialReply struct {
	messageID, id string
	texts         []string
	date          time.Time
}

// A claudeRecord is a line of a transcript, with the fields that most kinds share.
type claudeRecord struct {
	fields
	uuid, parent string
	id           string
	date         time.Time
}

func isClaudeRecord(record fields) bool {
	kind := record["type"].Str
	return (kind == "user" || kind == "assistant") && record["message"].IsObject() || record["parentUuid"].Exists()
}

// isClaudeBookkeeping reports whether a record is of a kind that fills the
// transcript of a session in which nothing was said.
func isClaudeBookkeeping(record fields) bool {
	return slices.Contains([]string{
		"summary", "file-history-snapshot", "queue-operation", "permission-mode", "mode", "last-prompt", "custom-title", "ai-title", "agent-name",
	}, record["type"].Str)
}

func newClaudeSession(d draft) *claudeSession {
	return &claudeSession{draft: d, turns: newTurns(), queue: newClaudeQueue(d), calls: newClaudeCalls(), command: -1}
}

func (s *claudeSession) read(record fields) {
	if s.own || record["isSidechain"].Bool() {
		return
	}
	if dir := record["cwd"].Str; s.where == "" && dir != "" {
		s.inDir(dir)
		s.own = strings.HasPrefix(dir+"/", filepath.Join(s.file.dataDir, layout.Work)+"/") || strings.Contains(dir, "/.mugen/work/")
	}
	r := claudeRecord{
		fields: record,
		uuid:   record["uuid"].Str,
		parent: cmp.Or(record["parentUuid"].Str, record["logicalParentUuid"].Str),
		id:     cmp.Or(record["uuid"].Str, record["timestamp"].Str),
		date:   dateOf(record["timestamp"]),
	}
	switch kind := record["type"].Str; {
	case record["attachment"].Get("type").Str == "queued_command":
		s.readQueuedCommand(r)
	case record["isMeta"].Bool(), record["isCompactSummary"].Bool(), record["isApiErrorMessage"].Bool():
		s.queue.noteHarnessText(record["message"].Get("content"))
	case kind == "user", kind == "assistant":
		s.readMessage(r)
	case kind == "queue-operation":
		s.queue.read(record)
	case kind == "progress":
		s.calls.noteProgress(record)
	}
	s.turns.link(r.uuid, r.parent, false)
}

func (s *claudeSession) readMessage(r claudeRecord) {
	message := r.fields["message"].Map()
	switch content := message["content"]; {
	case !content.Exists():
		s.file.problem(s.file.line, "this message is of no known shape, and is left out")
	case r.fields["type"].Str == "user":
		s.readUser(r, content)
	case message["model"].Str != "<synthetic>":
		s.readReply(r, message["id"].Str, content)
	}
}

// enter notes which turn the entries from here on belong to.
func (s *claudeSession) enter(r claudeRecord, isPrompt bool) {
	turn := s.turns.link(r.uuid, r.parent, isPrompt)
	if turn != s.turns.current() {
		s.flushReply()
		s.queue.flush()
		s.turns.runs = append(s.turns.runs, run{s.size(), turn})
	}
}

func (s *claudeSession) readReply(r claudeRecord, messageID string, content gjson.Result) {
	s.enter(r, false)
	if s.command >= 0 {
		s.dropped[s.command] = false
		s.command = -1
	}
	if messageID == "" || messageID != s.reply.messageID {
		s.flushReply()
		s.queue.noteReply()
	}
	for _, block := range content.Array() {
		if text := textOf(block); text != "" {
			if s.reply.texts == nil {
				s.reply = partialReply{messageID: messageID, id: r.id, date: r.date}
			}
			s.reply.texts = append(s.reply.texts, text)
		} else if block.Get("type").Str == "tool_use" {
			s.flushReply()
			s.calls.begin(block)
			addToolBlock(s.draft, r.id, block, r.date)
		}
	}
}

func (s *claudeSession) flushReply() {
	s.add(chat.Reply, s.reply.id, paragraphs(s.reply.texts), s.reply.date)
	s.reply = partialReply{}
}

// readUser reads a record with the user's role: a prompt, results, or the harness's own text.
func (s *claudeSession) readUser(r claudeRecord, content gjson.Result) {
	s.flushReply()
	s.at(r.date)
	if plan := r.fields["planContent"].Str; plan != "" {
		s.readHandedPlan(r, plan, content)
		return
	}
	var results, others []gjson.Result
	for _, block := range content.Array() {
		if block.Get("type").Str == "tool_result" {
			results = append(results, block)
		} else {
			others = append(others, block)
		}
	}
	texts := blockTexts(others)
	prompt := readClaudePrompt(texts, claudeAuthor(r.fields))
	startsTurn := prompt.text != "" && len(results) == 0
	if startsTurn {
		s.queue.notePrompt(prompt.text, r.date)
		s.checkFirstPrompt(prompt.text, r)
	} else {
		s.queue.noteHarnessText(content)
	}
	s.enter(r, startsTurn)
	for _, result := range results {
		addToolBlock(s.draft, r.id, result, r.date)
		callID := result.Get("tool_use_id").Str
		kind, text := s.calls.end(callID, result, r.fields)
		s.add(kind, r.id+callID, text, r.date)
	}
	s.addPrompt(r, prompt, texts)
}

// checkFirstPrompt knows a transcript of mugen's by the view that it opens with.
func (s *claudeSession) checkFirstPrompt(text string, r claudeRecord) {
	if s.prompted {
		return
	}
	s.prompted = true
	if strings.HasPrefix(text, "<chat>") && strings.Contains(text, "</chat>") && r.fields["promptSource"].Str != "typed" {
		s.own = true
	}
}

// readHandedPlan reads the prompt with which Claude Code starts a session on an approved plan.
func (s *claudeSession) readHandedPlan(r claudeRecord, plan string, content gjson.Result) {
	s.enter(r, true)
	whole := message{kind: chat.User, id: r.id, keyText: claudeKeyText(textsOf(content))}.key()
	feedback := planFeedback(textOf(content), plan)
	s.addMessage(message{kind: chat.Reply, id: r.id, text: plan, keyText: plan, date: r.date, unless: whole})
	s.addMessage(message{kind: chat.User, id: r.id, text: feedback, keyText: feedback, date: r.date, unless: whole})
}

func (s *claudeSession) readQueuedCommand(r claudeRecord) {
	attachment := r.fields["attachment"].Map()
	texts := textsOf(attachment["prompt"])
	s.queue.noteAttachment(attachment["prompt"])
	if attachment["isMeta"].Bool() || r.fields["isMeta"].Bool() {
		return
	}
	s.flushReply()
	s.enter(r, false)
	s.addPrompt(r, readClaudePrompt(texts, claudeAuthor(attachment)), texts)
}

// addPrompt leaves a local command out until it is answered: /clear and /model said nothing to anyone.
func (s *claudeSession) addPrompt(r claudeRecord, prompt claudePrompt, texts []string) {
	if prompt.text == "" {
		return
	}
	s.addMessage(message{kind: chat.User, id: r.id, text: prompt.text, keyText: claudeKeyText(texts), date: r.date})
	s.command = -1
	if prompt.local {
		s.command = s.size() - 1
		s.drop(s.command, s.size())
	}
}

func (s *claudeSession) finish() {
	if s.own {
		s.file.plan.Own++
		return
	}
	s.flushReply()
	s.queue.flush()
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
