package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
)

// A codexSession reads a Codex rollout, from its response items alone: the
// events repeat them.
//
// Messages mostly have no id, and a fork copies them with new times. So each is
// known by its turn's id, or else the first session's, and all said since.
type codexSession struct {
	draft
	described, subagent bool
	family, turn        string
	said                key
	prompts             []int // the entry that each turn starts at
	lastReply           int   // the entry that is the turn's answer unless another follows, or -1
}

// uniqueIDBytes tells a turn id that is a UUID from one that merely counts.
const uniqueIDBytes = 16

func newCodexSession(d draft) *codexSession {
	d.inDir(unknownDir)
	return &codexSession{draft: d, lastReply: -1}
}

func (s *codexSession) read(record fields) {
	payload, date := record["payload"].Map(), dateOf(record["timestamp"])
	switch kind := record["type"].Str; {
	case s.subagent:
	case kind == "session_meta":
		s.readMeta(payload, date)
	case kind == "response_item":
		s.enter(payload["internal_chat_message_metadata_passthrough"].Get("turn_id").Str)
		s.readItem(payload, date)
	case kind == "turn_context", payload["type"].Str == "task_started":
		s.enter(payload["turn_id"].Str)
	case payload["type"].Str == "task_complete":
		s.lastReply = -1
	case payload["type"].Str == "thread_rolled_back":
		s.undo(int(cmp.Or(payload["num_turns"].Int(), 1)))
	}
}

// readMeta trusts the first. Others are those of the sessions it was forked from.
func (s *codexSession) readMeta(meta fields, date time.Time) {
	if s.said == 0 {
		s.family = cmp.Or(meta["forked_from_id"].Str, meta["id"].Str)
	}
	if s.described {
		return
	}
	s.described = true
	s.subagent = meta["source"].Get("subagent").Exists() || meta["source"].Get("internal").Exists()
	s.inDir(cmp.Or(meta["cwd"].Str, unknownDir))
	s.at(date)
}

func (s *codexSession) enter(turn string) {
	if len(turn) >= uniqueIDBytes && turn != s.turn {
		s.turn, s.said = turn, keyOf(turn)
	}
}

func (s *codexSession) readItem(item fields, date time.Time) {
	switch kind, role := item["type"].Str, item["role"].Str; {
	case kind == "message" && role == "user":
		text := paragraphs(slices.DeleteFunc(textsOf(item["content"]), isCodexContext))
		if s.say(chat.User, text, date) {
			s.prompts, s.lastReply = append(s.prompts, s.size()-1), -1
		}
	case kind == "message" && role == "assistant":
		s.readReply(item, date)
	case strings.HasSuffix(kind, "_call"):
		input := cmp.Or(item["arguments"].Raw, item["input"].Raw, item["action"].Raw)
		name := cmp.Or(item["name"].Str, strings.TrimSuffix(kind, "_call"))
		s.add(chat.Tool, s.said.String()+item["call_id"].Str, callText(name, gjson.Parse(input)), date)
	case strings.HasSuffix(kind, "_call_output"):
		output := item["output"]
		text := cmp.Or(textOf(output), textOf(output.Get("content")), output.Get("output").Str, "(no output)")
		s.add(chat.Echo, s.said.String()+item["call_id"].Str, text, date)
	}
}

// readReply keeps a turn's answer. The remarks on the way go with the tool traffic.
func (s *codexSession) readReply(item fields, date time.Time) {
	if !s.say(chat.Reply, textOf(item["content"]), date) || s.file.options.Tools {
		return
	}
	if s.lastReply >= 0 {
		s.drop(s.lastReply, s.lastReply+1)
	}
	if s.lastReply = s.size() - 1; item["phase"].Str == "final_answer" {
		s.lastReply = -1
	}
}

func (s *codexSession) say(kind chat.Kind, text string, date time.Time) bool {
	if text == "" {
		return false
	}
	if s.said == 0 {
		s.said = keyOf(cmp.Or(s.family, date.UTC().String()))
	}
	s.said = keyOf(s.said.String(), text)
	return s.add(kind, s.said.String(), text, date)
}

func (s *codexSession) undo(turns int) {
	if turns = min(turns, len(s.prompts)); turns > 0 {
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
	s.keep()
}

// codexContexts open what Codex itself sends in the user's name.
var codexContexts = []string{
	"<environment_context>", "# AGENTS.md", "<INSTRUCTIONS>", "<user_instructions>", "<turn_aborted>", "<skill>",
	"<subagent_notification>", "<user_shell_command>", "<user_action>", "<image>", "<image name=", "</image>",
}

func isCodexContext(text string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc(codexContexts, func(opening string) bool { return strings.HasPrefix(text, opening) })
}
