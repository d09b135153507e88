package importer

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
)

// The tools whose results come from a dialog with the user.
const (
	askTool  = "AskUserQuestion"
	planTool = "ExitPlanMode"
)

// claudeCalls follows tool calls, to tell the results that came from a dialog.
type claudeCalls struct {
	open         map[string]claudeCall // by id
	logsProgress bool                  // the transcript says when an MCP tool starts to run
}

type claudeCall struct {
	tool string
	plan string // that planTool puts to the user
	ran  bool
}

func newClaudeCalls() claudeCalls { return claudeCalls{open: map[string]claudeCall{}} }

func (c *claudeCalls) begin(block gjson.Result) {
	// The clones let go of the record, which may be large.
	call := claudeCall{tool: strings.Clone(block.Get("name").Str)}
	if call.tool == planTool {
		call.plan = block.Get("input.plan").Str
	}
	c.open[strings.Clone(block.Get("id").Str)] = call
}

// noteProgress reads a progress record. A hook makes progress before the user is asked.
func (c *claudeCalls) noteProgress(record fields) {
	c.logsProgress = true
	id := record["parentToolUseID"].Str
	if call, ok := c.open[id]; ok && record["data"].Get("type").Str != "hook_progress" {
		call.ran = true
		c.open[id] = call
	}
}

// end returns what was said in the dialog that a result came from: the plan
// that was approved, or the user's words. For any other result the text is empty.
func (c *claudeCalls) end(id string, result gjson.Result, record fields) (chat.Kind, string) {
	call := c.open[id]
	delete(c.open, id)
	failed := result.Get("is_error").Bool()
	switch {
	case failed && c.mayBeRefused(call, record):
		feedback := cmp.Or(record["userFeedback"].Str, refusalFeedback(textOf(result.Get("content"))))
		return chat.User, refusalWords(feedback)
	case !failed && call.tool == planTool:
		return chat.Reply, cmp.Or(record["toolUseResult"].Get("plan").Str, call.plan)
	case !failed && call.tool == askTool && record["permissionDecision"].Get("source").Str != "hook":
		return chat.User, claudeAnswers(record["toolUseResult"], textOf(result.Get("content")))
	}
	return chat.User, ""
}

// mayBeRefused reports whether the result of a failed call is a refusal if it
// opens like one: that is, no tool can have written its opening.
func (c *claudeCalls) mayBeRefused(call claudeCall, record fields) bool {
	switch denial := record["toolDenialKind"].Str; {
	case denial != "":
		return denial == "user-rejected"
	case call.ran, record["toolUseResult"].IsObject(), record["permissionDecision"].Get("decision").Str == "accept":
		return false
	case strings.HasPrefix(call.tool, "mcp__"):
		return c.logsProgress // a server's error is stored with nothing before it
	}
	// So was a command's in version 1, which took no words with a refusal.
	return !strings.HasPrefix(record["version"].Str, "1.")
}

const rejection = "The tool use was rejected (eg. if it was a file edit, the new_string was NOT written to the file). "

// refusalOpenings come before the words that were given with a refusal.
var refusalOpenings = []string{
	"The user doesn't want to proceed with this tool use. " + rejection + "To tell you how to proceed, the user said:\n",
	"Permission for this tool use was denied. " + rejection + "The user said:\n",
}

// refusalFeedback returns what was given with a refusal, if result is one from its first letter.
func refusalFeedback(result string) string {
	for _, opening := range refusalOpenings {
		if feedback, ok := strings.CutPrefix(result, opening); ok {
			feedback, _, _ = strings.Cut(feedback, "\n\nNote: The user's next message may contain a correction")
			return withoutLastReminders(feedback)
		}
	}
	return ""
}

// unfinishedQuestions is the feedback that Claude Code writes itself when the
// user leaves a list of questions early. It lists the answers so far.
var unfinishedQuestions = newFrames(
	`The user wants to clarify these questions\.\n.*`,
	`The user has indicated they have provided enough answers for the plan interview\.\n.*`,
)

var (
	listedAnswer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^- "(.*)"\n  Answer: (.*)$`) })
	quotedAnswer = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)"(.*?)"="(.*?)"(?:, |\. You can now|\. Read the answers|\.[^"]*$)`)
	})
)

func refusalWords(feedback string) string {
	if words := usersWords(feedback, unrecorded, unfinishedQuestions); words != "" {
		return words
	}
	return answersIn(feedback, listedAnswer())
}

// claudeAnswers spells the answers in askTool's data or, if that was not saved, in its text.
func claudeAnswers(data gjson.Result, text string) string {
	if !data.IsObject() {
		return answersIn(text, quotedAnswer())
	}
	var answers []string
	annotations := data.Get("annotations").Map()
	for question, answer := range data.Get("answers").ForEach {
		chosen := strings.Join(textsOf(answer), ", ")
		answers = append(answers, answerText(question.Str, chosen, annotations[question.Str].Get("notes").Str))
	}
	return paragraphs(append(answers, data.Get("response").Str))
}

// answersIn spells the matches of a pattern whose groups are a question and its answer.
func answersIn(text string, pattern *regexp.Regexp) string {
	var answers []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		answers = append(answers, answerText(match[1], match[2]))
	}
	return paragraphs(answers)
}

// planFeedback returns what the user typed when approving a plan, from the
// prompt with which Claude Code hands that plan to a new session.
func planFeedback(prompt, plan string) string {
	_, afterPlan, _ := strings.Cut(prompt, plan)
	_, feedback, _ := strings.Cut(afterPlan, "\nUser feedback on this plan: ")
	return feedback
}
