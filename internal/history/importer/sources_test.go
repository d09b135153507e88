package importer_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var transcript = []string{
	`{"type":"summary","summary":"A title"}`,
	prompt("clear", "", 0, "<command-name>/clear</command-name>\n<command-args></command-args>"),
	prompt("out", "clear", 0, "<local-command-stdout></local-command-stdout>"),
	claude("user", "meta", "out", 0, `"isMeta":true,"message":{"content":"Caveat"}`),
	claude("user", "u1", "meta", 1, `"message":{"content":[{"type":"text","text":"<system-reminder>be brief</system-reminder>"},{"type":"image"},{"type":"text","text":"why <b>this</b>?"}]}`),
	claude("assistant", "a1", "u1", 2, `"message":{"id":"m","content":[{"type":"thinking","thinking":"hm"}]}`),
	claude("assistant", "a2", "a1", 2, `"message":{"id":"m","content":[{"type":"text","text":"One."}]}`),
	claude("assistant", "a3", "a2", 2, `"message":{"id":"m","content":[{"type":"text","text":"Two."}]}`),
	claude("assistant", "a4", "a3", 2, `"message":{"id":"m","content":[{"type":"tool_use","id":"t1","name":"Bash","input":{"command": "ls"}},{"type":"tool_use","id":"t2","name":"Read","input":{}}]}`),
	claude("user", "side", "", 2, `"isSidechain":true,"message":{"content":"a subagent's task"}`),
	claude("user", "r1", "a4", 3, `"message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":"a.go"}]},"toolUseResult":"a.go"`),
	claude("user", "r2", "a4", 3, `"message":{"content":[{"type":"tool_result","tool_use_id":"t2","is_error":true,"content":[{"type":"text","text":"gone"}]}]}`),
	claude("attachment", "q1", "r2", 4, `"attachment":{"type":"queued_command","prompt":"and the tests","origin":{"kind":"human"}}`),
	claude("attachment", "q2", "q1", 4, `"attachment":{"type":"queued_command","prompt":"from an agent","origin":{"kind":"peer"}}`),
	claude("assistant", "e1", "q2", 5, `"isApiErrorMessage":true,"message":{"content":"API Error"}`),
	claude("assistant", "e2", "e1", 5, `"message":{"model":"<synthetic>","content":"No response requested."}`),
	prompt("stop", "e2", 5, "[Request interrupted by user for tool use]"),
	claude("system", "cut", "", 6, `"subtype":"compact_boundary","logicalParentUuid":"stop"`),
	claude("user", "sum", "cut", 6, `"isCompactSummary":true,"message":{"content":"So far"}`),
	prompt("sh", "sum", 7, "<bash-input>make</bash-input>"),
	prompt("shout", "sh", 7, "<bash-stdout>ok</bash-stdout><bash-stderr></bash-stderr>"),
	prompt("cmd", "shout", 8, "<command-message>review…</command-message><command-name>/review</command-name><command-args>42</command-args>"),
	reply("a5", "cmd", 9, "Fine."),
}

func TestClaudeCode(t *testing.T) {
	before := []string{kiln, "user: [image]\n\nwhy <b>this</b>?", "unii: One.\n\nTwo."}
	after := []string{"user: and the tests", "user: !make", "user: /review 42", "unii: Fine."}
	r := newRig(t)
	r.write("s.jsonl", transcript...)
	r.expect(slices.Concat(before, after)...)
	if preview := r.preview.String(); !strings.Contains(preview, "4 tool messages") || !strings.Contains(preview, "--tools") {
		t.Errorf("the preview does not say what it leaves out:\n%s", preview)
	}

	r.open(t.TempDir())
	r.options.Tools = true
	r.expect(slices.Concat(before, []string{`tool: Bash {"command":"ls"}`, "tool: Read {}", "echo: a.go", "echo: error: gone"}, after)...)
}

func TestClaudeCodeRewind(t *testing.T) {
	rewound := []string{
		prompt("u1", "", 0, "start"), reply("a1", "u1", 1, "ready"),
		prompt("u2", "a1", 2, "red"), reply("a2", "u2", 3, "red it is"), prompt("u3", "a2", 4, "darker"),
		prompt("u4", "a1", 5, "blue"), reply("a4", "u4", 6, "blue it is"),
	}
	r := newRig(t)
	r.write("s.jsonl", rewound...)
	r.expect(kiln, "user: start", "unii: ready", "user: blue", "unii: blue it is")

	r = newRig(t)
	r.write("s.jsonl", append(rewound, reply("a3", "u3", 7, "back again"))...)
	r.expect(kiln, "user: start", "unii: ready", "user: red", "unii: red it is", "user: darker", "unii: back again")
}

func TestAResumedSessionAddsOnlyItsOwnMessages(t *testing.T) {
	original := []string{prompt("u1", "", 0, "yes"), reply("a1", "u1", 1, "sure?")}
	r := newRig(t)
	r.write("a-resumed.jsonl", append(original, prompt("u2", "a1", 2, "yes"))...)
	r.write("b-original.jsonl", original...)
	r.expect(kiln, "user: yes", "unii: sure?", kiln, "user: yes")
}

func TestMugensOwnTranscriptsStayOut(t *testing.T) {
	r := newRig(t)
	r.write("other-chat.jsonl", claude("user", "u", "", 0,
		`"message":{"content":[{"type":"text","text":"<system-reminder>x</system-reminder>"},{"type":"text","text":"<chat>\n"},{"type":"text","text":"</chat>"}]}`),
		reply("a", "u", 1, "hello"))
	r.write("this-chat.jsonl", strings.Replace(prompt("v", "", 0, "go on"), "/src/kiln", filepath.Join(r.st.Dir(), "work", "main"), 1))
	r.write("about-mugen.jsonl", prompt("w", "", 0, "look"), prompt("x", "w", 1, "<chat> is a tag"))
	r.expect(kiln, "user: look", "user: <chat> is a tag")
	if r.preview.Own != 2 {
		t.Errorf("%d transcripts were counted as mugen's, want 2", r.preview.Own)
	}
}

var rollout = []string{
	codex("session_meta", 0, `"id":"s1","cwd":"/src/loom","source":"cli"`),
	codexSays("developer", 0, "rules"),
	codexSays("user", 0, "<environment_context>cwd</environment_context>"),
	codexSays("user", 0, "# AGENTS.md instructions"),
	codexSays("user", 1, "<div> is broken"),
	codex("event_msg", 1, `"type":"user_message","message":"<div> is broken"`),
	codex("response_item", 1, `"type":"reasoning","summary":[{"type":"summary_text","text":"hm"}]`),
	codexSays("assistant", 2, "Looking."),
	codex("response_item", 2, `"type":"function_call","name":"shell","call_id":"c1","arguments":"{\"cmd\":\"ls\"}"`),
	codex("response_item", 2, `"type":"function_call_output","call_id":"c1","output":{"content":"a.css"}`),
	codex("response_item", 2, `"type":"custom_tool_call","name":"patch","call_id":"c2","input":"+x"`),
	codex("response_item", 2, `"type":"custom_tool_call_output","call_id":"c2","output":[{"type":"input_text","text":"ok"}]`),
	codexSays("assistant", 3, "Mended."),
	codex("event_msg", 3, `"type":"task_complete"`),
	codex("compacted", 4, `"replacement_history":[{"type":"message","role":"user","content":"<div> is broken"}]`),
	codexSays("user", 5, "delete it all"), codexSays("assistant", 5, "Deleted."),
	codex("event_msg", 6, `"type":"thread_rolled_back","num_turns":1`),
	codexSays("user", 7, "ship it"), codexSays("assistant", 8, "Shipped.", `,"phase":"final_answer"`),
}

const loom = "note: ChatGPT session in /src/loom"

func TestCodex(t *testing.T) {
	r := newRig(t)
	r.write("sessions/r.jsonl", rollout...)
	r.write("archived_sessions/r.jsonl", rollout...)
	r.write("sessions/sub.jsonl", codex("session_meta", 0, `"id":"s2","source":{"subagent":"review"}`), codexSays("user", 1, "a task"))
	r.expect(loom, "user: <div> is broken", "unii: Mended.", "user: ship it", "unii: Shipped.")

	r.open(t.TempDir())
	r.options.Tools = true
	r.expect(loom, "user: <div> is broken", "unii: Looking.", `tool: shell {"cmd":"ls"}`, "echo: a.css", `tool: patch "+x"`, "echo: ok",
		"unii: Mended.", "user: ship it", "unii: Shipped.")
}

func TestCodexForksDoNotRepeatAndOtherSessionsMay(t *testing.T) {
	for _, turnID := range []string{"0199aaaa-0000-7000-8000-00000000000%d", "%d"} {
		turn := func(n, minute int) string {
			return codex("turn_context", minute, `"turn_id":"`+fmt.Sprintf(turnID, n)+`"`) + "\n" + codexSays("user", minute, "yes")
		}
		parent := `"id":"parent","cwd":"/src/loom"`
		r := newRig(t)
		r.write("parent.jsonl", codex("session_meta", 0, parent), turn(1, 1), turn(2, 2))
		r.expect(loom, "user: yes", "user: yes")
		r.write("fork.jsonl", codex("session_meta", 10, `"id":"fork","forked_from_id":"parent","cwd":"/src/fork"`),
			codex("session_meta", 10, parent), turn(1, 10), turn(2, 10), turn(3, 11))
		r.write("other.jsonl", codex("session_meta", 20, `"id":"other","cwd":"/src/loom"`), turn(4, 21))
		r.expect("note: ChatGPT session in /src/fork", "user: yes", loom, "user: yes")
	}
}

func gptNode(id, parent, role, content, rest string) string {
	return fmt.Sprintf(`%q:{"parent":%q,"message":{"author":{"role":%q},"content":{%s}%s}}`, id, parent, role, content, rest)
}

var gptExport = `[{"title":"Tides","create_time":1740819600.5,"current_node":"end","mapping":{"root":{"message":null,"parent":"end"},` + strings.Join([]string{
	gptNode("end", "seen", "assistant", `"parts":["The moon【3†source】.\ue200cite\ue202turn0\ue201 【Really】"]`, `,"create_time":1740819601`),
	gptNode("hidden", "root", "user", `"parts":["hidden"]`, `,"metadata":{"is_visually_hidden_from_conversation":true}`),
	gptNode("custom", "hidden", "user", `"content_type":"user_editable_context","user_instructions":"be terse"`, ""),
	gptNode("ask", "custom", "user", `"parts":[{"content_type":"image_asset_pointer"},{"content_type":"audio_transcription","text":"why tides"}]`, `,"create_time":1740819602`),
	gptNode("think", "ask", "assistant", `"content_type":"thoughts","text":"hm"`, ""),
	gptNode("call", "think", "assistant", `"content_type":"code","text":"search()"`, `,"recipient":"web"`),
	gptNode("seen", "call", "tool", `"parts":["results"]`, ""),
	gptNode("again", "ask", "assistant", `"parts":["Gravity."]`, `,"create_time":1740819700`),
}, ",") + `}}]`

func TestChatGPT(t *testing.T) {
	r := newRig(t)
	r.write("conversations-000.json", gptExport)
	r.expect(`note: ChatGPT chat "Tides"`, "user: [image]\n\nwhy tides", "unii: The moon. 【Really】")

	r.write("conversations-000.json", strings.Replace(gptExport, `"current_node":"end",`, "", 1))
	r.expect(`note: ChatGPT chat "Tides"`, "unii: Gravity.")
}

var claudeExport = `[{"uuid":"c","name":"Bread","created_at":"2025-03-01T09:00:00.123456Z","chat_messages":[
{"uuid":"1","parent_message_uuid":"00000000-0000-4000-8000-000000000000","sender":"human","text":"","content":[],
 "attachments":[{"file_name":"paste.txt","extracted_content":"flour"}],"files":[{"file_name":"paste.txt"},{"file_name":"loaf.png"}]},
{"uuid":"3","parent_message_uuid":"1","sender":"assistant","created_at":"2025-03-01T09:05:00Z","text":"This block is not supported",
 "content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"Add water."},{"type":"tool_use","name":"x"},{"type":"text","text":"Wait."}]},
{"uuid":"2","parent_message_uuid":"1","sender":"assistant","created_at":"2025-03-01T09:01:00Z","text":"A first try."}]},
{"uuid":"d","name":"","chat_messages":[]}]`

func TestClaudeAI(t *testing.T) {
	r := newRig(t)
	r.write("conversations.json", claudeExport)
	r.expect(`note: Claude chat "Bread"`, "user: [file paste.txt]\nflour\n\n[file loaf.png]", "unii: Add water.\n\nWait.")
	if got := r.logged[1].Date; !got.Equal(r.logged[0].Date) {
		t.Errorf("a message without a date got %v, want its conversation's", got)
	}
}

func TestAnOddSenderIsUnderstoodOrNamed(t *testing.T) {
	r := newRig(t)
	r.write("conversations.json", "["+strings.NewReplacer(`"human"`, `"Human "`, `"assistant"`, `"bot"`).Replace(webChat("Odd", 0, "hi", "hello"))+"]")
	r.expect(`note: Claude chat "Odd"`, "user: hi", "unii: hello")
	r.expectProblems(`conversations.json:1: the sender "bot"`)
}

// fuzzReader checks that no input is fatal, that the preview is true to what is
// logged, and that the same input adds nothing a second time.
func fuzzReader(f *testing.F, seed string) {
	f.Add(seed, true)
	f.Add(seed[:len(seed)/2], false)
	f.Fuzz(func(t *testing.T, text string, tools bool) {
		r := newRig(t)
		r.options.Tools = tools
		r.write("fuzz.jsonl", text)
		r.run()
		r.expect()
	})
}

func FuzzClaudeCode(f *testing.F) { fuzzReader(f, strings.Join(transcript, "\n")) }
func FuzzCodex(f *testing.F)      { fuzzReader(f, strings.Join(rollout, "\n")) }
func FuzzChatGPT(f *testing.F)    { fuzzReader(f, gptExport) }
func FuzzClaudeAI(f *testing.F)   { fuzzReader(f, claudeExport) }
