package importer

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
)

// A codexSession reads a Codex rollout. The messages come from its response
// items. The events repeat them, and serve only to tell who spoke.
type codexSession struct {
	draft
	described, subagent bool
	ids                 codexIDs
	witness             codexWitness
	inputs              []codexInput      // that wait for their events
	questions           map[string]string // the arguments of calls to codexAskTool, by call id
	prompts             []int             // the entry that each turn starts at
	lastReply           int               // the entry that is the turn's answer unless another follows, or -1
}

// A codexInput is a message with the user's role. It has no text until it is known who wrote its blocks.
type codexInput struct {
	message
	blocks []codexBlock
}

const codexMetadata = "internal_chat_message_metadata_passthrough"

func isCodexRecord(record fields) bool {
	switch record["type"].Str {
	case "session_meta", "response_item", "turn_context":
		return record["payload"].IsObject()
	case "message":
		return record["content"].Get("0.type").Str == "input_text"
	}
	return isBareHeader(record) || isWholeRollout(record)
}

// isBareHeader reports whether a record opens a rollout from before September
// 2025, whose items have no wrapper and no dates.
func isBareHeader(record fields) bool {
	hasOnlyID := len(record) == 2
	return !record["type"].Exists() && record["id"].Str != "" && record["timestamp"].Str != "" &&
		(hasOnlyID || record["instructions"].Exists() || record["git"].Exists())
}

// isWholeRollout reports whether a record is a header with all its items, as the first Codex saved them.
func isWholeRollout(record fields) bool {
	return record["items"].IsArray() && isBareHeader(record["session"].Map())
}

func newCodexSession(d draft) *codexSession {
	d.inDir(unknownDir)
	return &codexSession{draft: d, questions: map[string]string{}, lastReply: -1}
}

func (s *codexSession) read(record fields) {
	if s.subagent {
		return
	}
	if !record["payload"].Exists() {
		s.readBare(record)
		return
	}
	payload, date := record["payload"].Map(), dateOf(record["timestamp"])
	switch kind := record["type"].Str; {
	case kind == "session_meta":
		s.readMeta(payload, date)
	case kind == "response_item":
		s.ids.enterTurn(payload[codexMetadata].Get("turn_id").Str)
		s.readItem(payload, date, s.ids.next)
	case kind == "turn_context", payload["type"].Str == "task_started":
		s.ids.enterTurn(payload["turn_id"].Str)
	case payload["type"].Str == "task_complete":
		s.flushInputs()
		s.lastReply = -1
	case payload["type"].Str == "thread_rolled_back":
		s.flushInputs()
		s.undo(int(cmp.Or(payload["num_turns"].Int(), 1)))
	default:
		s.witness.read(payload)
	}
}

// readMeta trusts the first. Others are those of the sessions it was forked from.
func (s *codexSession) readMeta(meta fields, date time.Time) {
	s.ids.enterSession(meta)
	if s.described {
		return
	}
	s.described = true
	s.subagent = meta["source"].Get("subagent").Exists() || meta["source"].Get("internal").Exists()
	s.inDir(cmp.Or(meta["cwd"].Str, unknownDir))
	s.at(date)
}

// readBare reads a record that has no wrapper. Wrapped ones may follow, if a later Codex resumed the session.
func (s *codexSession) readBare(record fields) {
	switch {
	case isBareHeader(record):
		s.ids.nextAside(record["id"].Str)
		s.at(dateOf(record["timestamp"]))
	case isWholeRollout(record):
		s.readBare(record["session"].Map())
		for _, item := range record["items"].Array() {
			s.readBare(item.Map())
		}
	case record["type"].Exists():
		s.findDir(record["content"].Get("0.text").Str)
		s.readItem(record, time.Time{}, func(text string, _ time.Time) string { return s.ids.nextAside(text) })
	}
}

// findDir takes the session's folder from Codex's description of its surroundings, if text is that.
func (s *codexSession) findDir(text string) {
	if !s.described && strings.HasPrefix(text, "<environment_context>") {
		s.described = true
		_, dir, _ := strings.Cut(text, "Current working directory: ")
		dir, _, _ = strings.Cut(dir, "\n")
		s.inDir(cmp.Or(inside(text, "cwd"), dir, unknownDir))
	}
}

// readItem reads a response item. nextID gives the id of a message.
func (s *codexSession) readItem(item fields, date time.Time, nextID func(keyText string, date time.Time) string) {
	kind, role, callID := item["type"].Str, item["role"].Str, item["call_id"].Str
	switch {
	case kind == "message" && role == "user":
		keyText := codexKeyText(textsOf(item["content"]))
		m := message{kind: chat.User, id: nextID(keyText, date), keyText: keyText, date: date}
		s.inputs = append(s.inputs, codexInput{m, codexBlocks(item)})
	case kind == "message" && role == "assistant":
		s.flushInputs()
		text := textOf(item["content"])
		s.addReply(nextID(text, date), text, item["phase"].Str == "final_answer", date)
	case strings.HasSuffix(kind, "_call"):
		s.flushInputs()
		input := cmp.Or(item["arguments"].Raw, item["input"].Raw, item["action"].Raw)
		name := cmp.Or(item["name"].Str, strings.TrimSuffix(kind, "_call"))
		s.add(chat.Tool, s.ids.ofCall(callID), callText(name, gjson.Parse(input)), date)
		if name == codexAskTool && item["namespace"].Str == "" {
			s.questions[callID] = item["arguments"].String()
		}
	case strings.HasSuffix(kind, "_call_output"):
		s.flushInputs()
		output := item["output"]
		text := cmp.Or(textOf(output), textOf(output.Get("content")), output.Get("output").Str, "(no output)")
		s.add(chat.Echo, s.ids.ofCall(callID), text, date)
		if arguments, asked := s.questions[callID]; asked {
			delete(s.questions, callID)
			s.add(chat.User, s.ids.ofCall(callID), codexAnswers(arguments, text), date)
		}
	}
}

// flushInputs adds what the user wrote of the inputs, whose events have all come by now.
func (s *codexSession) flushInputs() {
	for _, input := range s.inputs {
		var words []string
		startsTurn := false
		for _, block := range input.blocks {
			recorded := s.witness.author(block)
			if line, ok := codexCommand(block.text); ok && recorded != byUser {
				words = append(words, line)
			} else if text := codexWords(block.text, recorded); text != "" {
				words = append(words, text)
				startsTurn = true
			}
		}
		if startsTurn {
			s.prompts = append(s.prompts, s.size())
		}
		input.text = paragraphs(words)
		s.addMessage(input.message)
		s.lastReply = -1
	}
	s.inputs, s.witness.texts = nil, nil
}

// addReply keeps a turn's answer. The remarks on the way go with the tool traffic.
func (s *codexSession) addReply(id, text string, final bool, date time.Time) {
	added := s.add(chat.Reply, id, text, date)
	if !added || s.file.options.Tools {
		return
	}
	if s.lastReply >= 0 {
		s.drop(s.lastReply, s.lastReply+1)
	}
	s.lastReply = s.size() - 1
	if final {
		s.lastReply = -1
	}
}

func (s *codexSession) undo(turns int) {
	turns = min(turns, len(s.prompts))
	if turns > 0 {
		kept := len(s.prompts) - turns
		s.drop(s.prompts[kept], s.size())
		s.prompts = s.prompts[:kept]
	}
}

func (s *codexSession) finish() {
	if s.subagent {
		s.file.plan.Empty++
		return
	}
	s.flushInputs()
	s.keep()
}
