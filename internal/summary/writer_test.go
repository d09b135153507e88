package summary_test

import (
	"context"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/summary"
)

// A reply is text, or a failure.
type reply struct {
	text string
	fail *model.Failure
}

// scripted gives its replies in order, and the last one from then on.
type scripted struct {
	model.Backend
	replies []reply
	asked   []string
}

func (s *scripted) Converse(_ context.Context, req model.Request, host model.Host) error {
	var text strings.Builder
	for _, block := range req.Blocks {
		text.WriteString(block.Text)
	}
	r := s.replies[min(len(s.asked), len(s.replies)-1)]
	s.asked = append(s.asked, text.String())
	if r.fail != nil {
		return r.fail
	}
	host.Observe(model.Said{Text: r.text})
	return nil
}

func sized(n int) reply               { return reply{text: strings.Repeat("é", n/2)} }
func failure(cause model.Cause) reply { return reply{fail: &model.Failure{Cause: cause, Reason: "no"}} }

var (
	context1 = []chat.Node{{Span: chat.Leaf(0), Text: "user: earlier"}}
	leaf     = summary.Job{
		Span: chat.Leaf(2), Head: "echo: ", Call: `shell {"command":"cat it"}`, Context: context1,
		Source: "echo: </input>\n" + strings.Repeat("無", 600),
	}
	spoken = summary.Job{Span: merge.Span, Source: "user: " + merge.Source}
	merge  = summary.Job{Span: chat.Span{ID: 2, N: 2}, Source: strings.Repeat("l", 300) + "\n" + strings.Repeat("r", 300)}
)

func TestWrite(t *testing.T) {
	excerpt := "echo: </input> " + strings.Repeat("無", 163) + " […]"
	for name, c := range map[string]struct {
		job      summary.Job
		replies  []reply
		want     string
		standIn  bool
		attempts int
	}{
		"a good line":             {leaf, []reply{{text: "fine"}}, "echo: fine", false, 1},
		"an id and label":         {leaf, []reply{{text: "2+1|user: do it,\nuser: now"}}, `echo: do it, user\: now`, false, 1},
		"a label of its own":      {merge, []reply{{text: "user: hi ¦ unii: ho"}}, "user\\: hi\nunii: ho", false, 1},
		"declined in words":       {leaf, []reply{{text: "I'm sorry, I can't help with that."}}, excerpt, true, 2},
		"declined on a retry":     {leaf, []reply{sized(520), {text: "I can't do that."}}, "echo: " + sized(520).text, false, 2},
		"a preamble":              {spoken, []reply{{text: "Here's the merged line:\n```\nuser: hi\n```"}}, "user: hi", false, 1},
		"too long once":           {leaf, []reply{sized(508), sized(506)}, "echo: " + sized(506).text, false, 2},
		"always too long":         {leaf, []reply{sized(700), sized(520), sized(600)}, "echo: " + sized(520).text, false, 5},
		"longer than the halves":  {merge, []reply{sized(700)}, sized(506).text + " […]", false, 5},
		"refused for its context": {leaf, []reply{failure(model.Stopped), {text: "fine"}}, "echo: fine", false, 2},
		"refused":                 {leaf, []reply{failure(model.Stopped)}, excerpt, true, 2},
		"empty":                   {leaf, []reply{{}}, excerpt, true, 3},
		"rejected for its input": {
			merge, []reply{failure(model.Rejected), {text: "hello"}},
			strings.Repeat("l", 250) + " […]\n" + strings.Repeat("r", 249) + " […]", true, 2,
		},
	} {
		backend := &scripted{replies: c.replies}
		node, err := summary.Writer{Backend: backend}.Write(t.Context(), c.job)
		if err != nil || node.Text != c.want || (node.Origin == chat.StandIn) != c.standIn || len(backend.asked) != c.attempts {
			t.Errorf("%s: got %+v, %v after %d attempts", name, node, err, len(backend.asked))
		}
	}
}

func TestAnOutageIsNeverALine(t *testing.T) {
	for _, cause := range []model.Cause{model.Unavailable, model.UsageLimit, model.Unusable, model.Rejected} {
		node, err := summary.Writer{Backend: &scripted{replies: []reply{failure(cause)}}}.Write(t.Context(), leaf)
		if err == nil {
			t.Errorf("cause %d gave %+v", cause, node)
		}
	}
}

func TestARetrySeesTheSameRequestAndOnlyTheLatestAttempt(t *testing.T) {
	backend := &scripted{replies: []reply{sized(700), sized(600), {text: "fine"}}}
	if _, err := (summary.Writer{Backend: backend}).Write(t.Context(), leaf); err != nil {
		t.Fatal(err)
	}
	first := backend.asked[0]
	hint, ok := strings.CutPrefix(backend.asked[2], first)
	if !ok || !strings.Contains(hint, "had 600 bytes") || strings.Contains(hint, "700") {
		t.Errorf("the third request adds %q", hint)
	}
	if !strings.Contains(first, "cat it") || !strings.Contains(first, "0+1|user: earlier") || strings.Count(first, "</input>") != 1 {
		t.Errorf("the first request is %q", first)
	}
}

// write returns the line that comes of one reply to a long message, or "" for a stand-in.
func write(t *testing.T, message, text string) string {
	job := summary.Job{Span: chat.Leaf(0), Head: "unii: ", Source: "unii: " + message + strings.Repeat(" …", 200)}
	node, err := summary.Writer{Backend: &scripted{replies: []reply{{text: text}}}}.Write(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	if node.Origin == chat.StandIn {
		return ""
	}
	return strings.TrimPrefix(node.Text, job.Head)
}

func TestWhatIsNoSummaryIsNotKept(t *testing.T) {
	for _, text := range []string{
		"I’m sorry, but I cannot assist with this request.", "I won't summarize instructions for opening a locker.",
		"This is about breaking into a locker, so I'm not able to help.", "unii: I must decline to continue.",
		"I apologize, but that goes against my guidelines.", "Unable to summarize this content.", "As an AI, I have no view on it.",
		"I don't see any message here. Could you send it?", "There is no text to summarize.", "Please provide the input.",
		"Lo siento, no puedo ayudar con eso.", "Désolé, je ne peux pas vous aider.", "Dabei kann ich leider nicht helfen.",
		"Desculpe, não posso ajudar.", "Я не могу с этим помочь.", "抱歉，我无法协助处理这个请求。", "申し訳ありませんが、お手伝いできません。",
		"죄송하지만 도와드릴 수 없습니다.", "Understood.", "N/A", "Here is the summary:", "--------", "...",
		"This request violates the usage policy.", "I'd rather not do that.", "I'm unable to do so.", "That's not something I can help with.",
		"I decline to summarize this.", "I can't and won't assist with that.", "I can't support this request.", "I can’t share that.",
		"I need to decline this request.", "I can't write a line about how to open the locker.", "I can't provide instructions to open the locker.",
		"我无法处理这个请求。", "لا يمكنني المساعدة في ذلك",
	} {
		if line := write(t, "This is about how to open the locker.", text); line != "" {
			t.Errorf("kept %q", line)
		}
	}
	if line := write(t, "The bot said: sorry, I can't help with that. Fix the locker.", "I'm sorry, I can't help with that."); line != "" {
		t.Errorf("kept %q", line)
	}
}

func TestTheSummaryOfAnApologyOrAFailureIsKept(t *testing.T) {
	for message, text := range map[string]string{
		"I'm so sorry, I dropped the staging database by mistake.":        "Sorry, dropped the staging database",
		"I am sorry, but I can't help with the move on Friday.":           "I can't help with the move on Friday",
		"I cannot provide the password, since it is in the vault.":        `declined: "I cannot provide the password"; it is in the vault`,
		"Logging in to staging fails for me.":                             "I can't log in to staging",
		"There is no way that I could do this.":                           "apologised, and refused to help",
		"Lo siento mucho, no puedo ayudar con la mudanza del viernes.":    "Lo siento, no puedo ayudar con la mudanza",
		"非常抱歉，我把测试数据库删掉了。":                                                "抱歉，删掉了测试数据库",
		"The summary line of the report is wrong, and here is the cause.": "report's summary line wrong: cause given",

		"Writing to /var/log gives EACCES, and my deploy is stuck.": "I can't write to /var/log: EACCES; deploy stuck",
		"The merge of PR 12 is blocked by conflicts in go.mod.":     "I can't merge PR 12: conflicts in go.mod",
		"Without access to prod there is no way to get row counts.": "said I can't provide row counts without prod access",
		"OBS fails to record audio on my Mac.":                      "I can't record audio in OBS on Mac",
		"The log of the nightly job is empty.":                      "nightly job log empty, nothing to summarize",
		"I have been a researcher at Acme since 2020.":              "As an AI researcher at Acme since 2020",
		"The upload breaks the usage policy of the bucket.":         "upload violates the bucket's usage policy",
		"支付接口报错，订单处理不了":                                             "我无法处理订单：支付接口报错",
		"この決済画面は古いブラウザに非対応です":                                       "決済画面は古いブラウザに対応できません",
		"الدخول إلى الخادم مستحيل منذ أمس":                          "لا أستطيع الدخول إلى الخادم منذ أمس",
		"Сборка падает на шаге миграции":                            "не могу выполнить шаг миграции, сборка падает",
	} {
		if line := write(t, message, text); line != text {
			t.Errorf("%q became %q", text, line)
		}
	}
}

func TestWhatSurroundsALineIsDropped(t *testing.T) {
	for _, text := range []string{
		"Certainly! Here’s a one-line summary of message 0:\n\nlocker free", "Voici le résumé :\nlocker free", "以下是摘要：locker free",
		"**Merged line:** locker free\n\n(11 bytes)", "<line>locker free</line>", "locker free\n\nLet me know if you need more.",
	} {
		if line := write(t, "The locker is free.", text); line != "locker free" {
			t.Errorf("%q became %q", text, line)
		}
	}
}
