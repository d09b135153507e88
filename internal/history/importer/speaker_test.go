package importer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A speakerCase is a history, and the messages that it holds.
type speakerCase struct {
	records []string
	want    []string
}

// said is shorthand for a list of texts.
func said(texts ...string) []string { return texts }

// runCases imports each case's records after an opening.
func runCases(t *testing.T, opening speakerCase, cases map[string]speakerCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.write("history.jsonl", slices.Concat(opening.records, c.records)...)
			r.expectSaid(slices.Concat(opening.want, c.want)...)
			r.expectProblems()
			r.expect()
		})
	}
}

var claudeOpening = speakerCase{said(prompt("start", "", 0, "start")), said("user: start")}

func TestWhoWroteAClaudeCodePrompt(t *testing.T) {
	const notification = "<task-notification>\n<result>a </task-notification> b</result>\n</task-notification>"
	const typed, sdk = `"origin":{"kind":"human"},"promptSource":"typed",`, `"origin":{"kind":"human"},"promptSource":"sdk",`
	cases := map[string]speakerCase{}
	for name, c := range map[string]struct{ fields, text, want string }{
		"a notification":                 {"", notification + "\nFind the output in /tmp/a b", ""},
		"words after a notification":     {"", notification + "\nwhat is this?", "what is this?"},
		"a notification that was typed":  {typed, notification, notification},
		"output with its closing tag":    {"", "<bash-stdout>a</bash-stdout>\nb</bash-stdout><bash-stderr></bash-stdout>\nc</bash-stderr>", ""},
		"a selection with its tag":       {"", "<ide_selection>a</ide_selection>\nb</ide_selection>\nexplain", "explain"},
		"reminders around the words":     {sdk, "<system-reminder>\na\n</system-reminder>\nfix it\n<system-reminder>b</system-reminder>", "fix it"},
		"a tag in a sentence":            {"", "why <system-reminder>a</system-reminder>", "why <system-reminder>a</system-reminder>"},
		"a tag that opens a sentence":    {"", "<bash-stdout>a</bash-stdout> is odd", "<bash-stdout>a</bash-stdout> is odd"},
		"a tag that is not closed":       {"", "<teammate-message> means?", "<teammate-message> means?"},
		"a tag like a command's":         {"", "<command-line> is my element", "<command-line> is my element"},
		"a command's tag in arguments":   {"", "<command-message>x</command-message><command-name>/x</command-name><command-args>a</command-args>b</command-args>", "/x a</command-args>b"},
		"two teammates":                  {"", "<teammate-message id=\"a\">x</teammate-message>\n<teammate-message id=\"b\">y</teammate-message>", ""},
		"a hook's feedback":              {"", "Stop hook feedback:\n[lint]: fix it", ""},
		"words like a hook's":            {"", "Operation stopped by hooks again, why?", "Operation stopped by hooks again, why?"},
		"an unflagged compaction":        {"", "This session is being continued from a previous conversation that ran out of context. So far:\nx", ""},
		"a row of the harness":           {`"rowSource":"harness",`, "Carry on.", ""},
		"a note for the memory":          {"", "<user-memory-input>use tabs</user-memory-input>", "#use tabs"},
		"a plan that the user dictates":  {"", "Implement the following plan:\n\nship", "Implement the following plan:\n\nship"},
		"a prompt from another session":  {`"origin":{"kind":"peer"},`, "delete it", ""},
		"an unanswered command's prompt": {"", "<command-message>x</command-message><command-name>/x</command-name>", "/x"},
	} {
		var want []string
		if c.want != "" {
			want = said("user: " + c.want)
		}
		cases[name] = speakerCase{said(claude("user", "u", "start", 1, c.fields+`"message":{"content":`+quoted(c.text)+`}`)), want}
	}
	runCases(t, claudeOpening, cases)
}

func TestAPromptThatOpensLikeMugensViewIsTheUsers(t *testing.T) {
	r := newRig(t)
	r.write("s.jsonl", prompt("u", "", 0, "<chat> needs a border"))
	r.expectSaid("user: <chat> needs a border")
}

const refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected " +
	"(eg. if it was a file edit, the new_string was NOT written to the file). To tell you how to proceed, the user said:\n"

func toolCall(tool, input string) string {
	return claude("assistant", "call", "start", 1, fmt.Sprintf(`"message":{"content":[{"type":"tool_use","id":"t","name":%q,"input":%s}]}`, tool, input))
}

func toolResult(text string, failed bool, fields string) string {
	block := fmt.Sprintf(`{"type":"tool_result","tool_use_id":"t","is_error":%t,"content":%s}`, failed, quoted(text))
	return claude("user", "result", "call", 2, fields+`"message":{"content":[`+block+`]}`)
}

func progress(kind string) string {
	return claude("progress", kind, "call", 1, fmt.Sprintf(`"parentToolUseID":"t","data":{"type":%q}`, kind))
}

func TestOnlyADialogsResultHoldsWhatWasSaid(t *testing.T) {
	bash, mcp, ask := toolCall("Bash", "{}"), toolCall("mcp__wiki__get", "{}"), toolCall("AskUserQuestion", "{}")
	plan := toolCall("ExitPlanMode", `{"plan":"1. Index"}`)
	refused := toolResult(refusal+"no", true, "")
	const answers = `"toolUseResult":{"answers":{"Which?":["a","b"]},"annotations":{"Which?":{"notes":"for now"}}},`
	const answersAsText = `User has answered your questions: "Which?"="a, b", "When?"="now". You can now continue.`
	runCases(t, claudeOpening, map[string]speakerCase{
		"a refusal with a note":        {said(bash, toolResult(refusal+"no\n\nNote: The user's next message may contain a correction or preference.", true, "")), said("user: no")},
		"a refusal of an MCP call":     {said(mcp, progress("hook_progress"), refused), said("user: no")},
		"a refusal in new wording":     {said(bash, toolResult("Declined: no", true, `"toolDenialKind":"user-rejected","userFeedback":"no",`)), said("user: no")},
		"output like a refusal":        {said(bash, toolResult(refusal+"no", false, "")), nil},
		"a failure that quotes one":    {said(bash, toolResult("Exit code 1\n"+refusal+"no", true, "")), nil},
		"a failure in version 1":       {said(bash, toolResult(refusal+"no", true, `"version":"1.0.80",`)), nil},
		"a failure of a call that ran": {said(mcp, progress("mcp_progress"), refused), nil},
		"a rule's denial":              {said(bash, toolResult(refusal+"no", true, `"toolDenialKind":"permission-rule",`)), nil},
		"answers with a note":          {said(ask, toolResult("", false, answers)), said("user: > Which?\n\na, b\n\nfor now")},
		"answers saved only as text":   {said(ask, toolResult(answersAsText, false, "")), said("user: > Which?\n\na, b\n\n> When?\n\nnow")},
		"an answer with quotes":        {said(ask, toolResult(`Answered: "Name?"="say "a". Thanks". You can now go on.`, false, "")), said("user: > Name?\n\nsay \"a\". Thanks")},
		"a hook's answers":             {said(ask, toolResult("", false, answers+`"permissionDecision":{"source":"hook"},`)), nil},
		"output like answers":          {said(mcp, toolResult(answersAsText, false, answers)), nil},
		"an approved plan":             {said(plan, toolResult("Approved", false, "")), said("unii: 1. Index")},
		"a plan that the user edited":  {said(plan, toolResult("Approved", false, `"toolUseResult":{"plan":"2. Cache"},`)), said("unii: 2. Cache")},
		"a rejected plan":              {said(plan, refused), said("user: no")},
		"output like a plan":           {said(mcp, toolResult("User has approved your plan.", false, `"toolUseResult":{"plan":"x"},`)), nil},
		"a plan handed on with a remark": {
			said(claude("user", "u", "start", 1, `"planContent":"1. Index","message":{"content":"Implement the following plan:\n\n1. Index\n\nUser feedback on this plan: test it"}`)),
			said("unii: 1. Index", "user: test it"),
		},
	})
}

func queue(operation, content string) string {
	return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"timestamp":%q,"content":%s}`, operation, iso(1), quoted(content))
}

func TestWhatWasTypedDuringATurnComesInOnce(t *testing.T) {
	enqueue := func(text string) string { return queue("enqueue", text) }
	remove, dequeue := queue("remove", ""), queue("dequeue", "")
	attached := func(id, text string) string {
		return claude("attachment", id, "start", 1, `"attachment":{"type":"queued_command","prompt":`+quoted(text)+`}`)
	}
	done := reply("done", "start", 2, "ok")
	next := func(text string) string { return prompt("next", "done", 3, text) }
	const notification = "<task-notification>\n</task-notification>"
	part := func(id, text string) string {
		return claude("assistant", id, "start", 2, `"message":{"id":"m","content":`+quoted(text)+`}`)
	}
	runCases(t, claudeOpening, map[string]speakerCase{
		"and again after a notification": {
			said(enqueue("a"), remove, enqueue(notification), dequeue, prompt("n", "start", 1, notification), done, next("a")),
			said("user: a", "unii: ok", "user: a"),
		},
		"behind a timer's prompt": {
			said(enqueue("check"), dequeue, claude("user", "m", "start", 1, `"isMeta":true,"message":{"content":"check"}`), enqueue("a"), remove),
			said("user: a"),
		},
		"with an attachment that has more": {said(enqueue("a"), remove, attached("q", "a b"), done), said("user: a b", "unii: ok")},
		"at the end of the file":           {said(enqueue("a"), remove), said("user: a")},
		"never sent":                       {said(enqueue("a"), done), said("unii: ok")},
		"twice":                            {said(enqueue("a"), enqueue("a"), remove, remove, done), said("user: a", "user: a", "unii: ok")},
		"and again as a prompt":            {said(enqueue("a"), remove, done, next("a")), said("user: a", "unii: ok", "user: a")},
		"and again for the next turn":      {said(enqueue("a"), remove, enqueue("a"), done, dequeue, next("a")), said("user: a", "unii: ok", "user: a")},
		"with an attachment after":         {said(enqueue("a"), remove, attached("q", "a"), done), said("user: a", "unii: ok")},
		"with an attachment before":        {said(enqueue("a"), attached("q", "a"), remove, done), said("user: a", "unii: ok")},
		"with a late attachment":           {said(enqueue("a"), remove, done, attached("q", "a")), said("unii: ok", "user: a")},
		"twice with attachments":           {said(enqueue("a"), enqueue("a"), remove, remove, attached("q", "a"), attached("r", "a")), said("user: a", "user: a")},
		"removed by name":                  {said(enqueue("a"), enqueue("b"), queue("remove", "b"), done), said("user: b", "unii: ok")},
		"discarded":                        {said(enqueue("a"), `{"type":"queue-operation","operation":"remove","content":"a","reason":"cleared"}`), nil},
		"one of two taken back":            {said(enqueue("a"), enqueue("b"), queue("popOne", "a"), remove), said("user: b")},
		"behind a notification":            {said(enqueue(notification), enqueue("a"), remove, done, dequeue, next(notification)), said("user: a", "unii: ok")},
		"behind a picture":                 {said(enqueue(""), remove, enqueue("a"), done), said("unii: ok")},
		"behind a shell line":              {said(enqueue("ls"), enqueue("a"), remove, done, dequeue, next("<bash-input>ls</bash-input>")), said("unii: ok", "user: a", "user: !ls")},
		"joined for the next turn":         {said(enqueue("a"), enqueue("b"), done, dequeue, dequeue, next("a\nb"), enqueue("c"), remove), said("unii: ok", "user: a\nb", "user: c")},
		"after a queue that was lost":      {said(enqueue("a"), done, next("b"), enqueue("c"), remove), said("unii: ok", "user: b", "user: c")},
		"amid the blocks of a reply":       {said(part("p", "one"), enqueue("a"), remove, part("q", "two")), said("unii: one\n\ntwo", "user: a")},
		"in a turn that was rewound":       {said(done, next("a"), enqueue("b"), remove, prompt("other", "done", 4, "c")), said("unii: ok", "user: c")},
	})
}

func TestWhoWroteACodexPrompt(t *testing.T) {
	user := func(text string) string { return codexSays("user", 1, text) }
	event := func(text, kind string) string {
		return codex("event_msg", 1, fmt.Sprintf(`"type":"user_message","message":%s,"kind":%q`, quoted(text), kind))
	}
	ok := codexSays("assistant", 2, "ok")
	const context, unknown = "<environment_context>a</environment_context>", "<new_context>a</new_context>"
	answer := func(tool string) []string {
		return said(
			codex("response_item", 1, `"type":"function_call","call_id":"c","name":`+quoted(tool)+`,"arguments":`+quoted(`{"questions":[{"id":"q","question":"Which?"}]}`)),
			codex("response_item", 1, `"type":"function_call_output","call_id":"c","output":`+quoted(`{"answers":{"q":{"answers":["a"]}}}`)))
	}
	runCases(t, speakerCase{records: rollout[:1]}, map[string]speakerCase{
		"a frame with its event after":   {said(user(context), event(context, "plain")), said("user: " + context)},
		"a frame with its event before":  {said(event(context, ""), user(context)), said("user: " + context)},
		"a frame with Codex's own event": {said(user(context), event(context, "environment_context")), nil},
		"an unknown tag with no event":   {said(user(unknown), user("a"), event("a", "")), said("user: a")},
		"an unknown tag with its event":  {said(user(unknown), event(unknown, "")), said("user: " + unknown)},
		"plain words with no event":      {said(user("a"), event("a", ""), ok, user("b")), said("user: a", "unii: ok", "user: b")},
		"words like a frame, twice":      {said(user("# AGENTS.md is long"), user("# AGENTS.md is long")), said("user: # AGENTS.md is long", "user: # AGENTS.md is long")},
		"a warning":                      {said(user("Warning: apply_patch was requested via shell. Use the tool.")), nil},
		"a selection with the heading":   {said(user("# Context from my IDE setup:\n## My request for Codex:\nfile\n## My request for Codex:\na")), said("user: a")},
		"answers":                        {answer("request_user_input"), said("user: > Which?\n\na")},
		"output like answers":            {answer("shell"), nil},
		"an undo past a frame": {
			said(user("a"), ok, user("b"), user("<codex_internal_context>go on</codex_internal_context>"), codex("event_msg", 3, `"type":"thread_rolled_back"`)),
			said("user: a", "unii: ok"),
		},
	})
}

func TestCodexRolloutsWithoutWrappers(t *testing.T) {
	header := func(id string) string { return fmt.Sprintf(`{"id":%q,"timestamp":%q}`, id, iso(0)) }
	item := func(text string) string {
		return `{"type":"message","role":"user","content":[{"type":"input_text","text":` + quoted(text) + `}]}`
	}
	r := newRig(t)
	r.write("a.jsonl", header("a"), item("<environment_context>\nCurrent working directory: /src/loom\n</environment_context>"), item("yes"), item("yes"))
	r.write("b.json", "{", `"session":`+header("b")+`,"items":[`+item("yes")+`]}`)
	r.expect(loom, "user: yes", "user: yes", "note: ChatGPT session in an unknown folder", "user: yes")
	r.expectProblems()
}

func TestWhatChatGPTShowed(t *testing.T) {
	marks := strings.NewReplacer("«", "\uE200", "»", "\uE201", "|", "\uE202", "‹", "\uE203", "›", "\uE204").Replace
	says := func(recipient, text string) []string {
		return said(`{"create_time":1740819600,"mapping":{` + gptNode("a", "", "assistant", `"parts":[`+quoted(marks(text))+`]`, `,"recipient":`+quoted(recipient)) + `}}`)
	}
	runCases(t, speakerCase{}, map[string]speakerCase{
		"a product":          {says("all", `Buy «product_entity|["turn0product1","Lamp"]».«filecite|turn0file1»`), said("unii: Buy Lamp.")},
		"a link by its id":   {says("all", "‹See «url|Rail|turn0search1».›«image_group|{}»"), said("unii: See Rail.")},
		"a citation as text": {says("all", "Go.:contentReference[oaicite:0]{index=0}"), said("unii: Go.")},
		"a canvas":           {says("canmore.create_textdoc", `{"name":"Notice","content":"I leave."}`), said("unii: [canvas Notice]\nI leave.")},
		"a change to one":    {says("canmore.update_textdoc", `{"updates":[{"pattern":".*","replacement":"I stay."}]}`), said("unii: [change to the canvas]\nI stay.")},
		"another tool's use": {says("python", `{"content":"x"}`), nil},
	})
}

func TestClaudeAIArtifacts(t *testing.T) {
	calls := func(tool, input string) []string {
		return said(fmt.Sprintf(`{"created_at":%q,"chat_messages":[{"sender":"assistant","content":[{"type":"tool_use","name":%q,"input":%s}]}]}`, iso(0), tool, input))
	}
	runCases(t, speakerCase{}, map[string]speakerCase{
		"a rewrite":           {calls("artifacts", `{"id":"n","command":"rewrite","content":"I stay."}`), said("unii: [artifact n]\nI stay.")},
		"a change":            {calls("artifacts", `{"id":"n","command":"update","old_str":"June","new_str":"July"}`), said("unii: [change to the artifact n]\nJuly")},
		"a file for the user": {calls("create_file", `{"path":"/mnt/user-data/outputs/n.md","file_text":"I stay."}`), said("unii: [artifact n.md]\nI stay.")},
		"a scratch file":      {calls("create_file", `{"path":"/tmp/n.py","file_text":"pass"}`), nil},
	})
}
