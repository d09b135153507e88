package summary

import (
	"context"
	"regexp"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/memory"
	"mugen/internal/model"
	"mugen/internal/prompt"
)

const (
	maxAttempts = 5
	maxEmpty    = 3
	// maxOversize is the longest line worth keeping when none came within the limit.
	maxOversize = 768
	excerptMark = " […]"
)

// A Writer gets lines from a model. It is safe for concurrent use.
type Writer struct {
	Backend model.Backend
	Pick    chat.Pick
	Dir     string
}

// Write returns the node for a job. If the model will not summarize this input,
// that is a StandIn. An error means that it could not be asked: try again later.
func (w Writer) Write(ctx context.Context, job Job) (chat.Node, error) {
	var best string
	var hint []model.Block
	for attempt, empty := 0, 0; attempt < maxAttempts && empty < maxEmpty; attempt++ {
		line, err := w.ask(ctx, job, hint...)
		if err != nil {
			if best != "" && ctx.Err() == nil {
				break
			}
			if err := w.outage(ctx, err); err != nil {
				return chat.Node{}, err
			}
			if len(job.Context) == 0 {
				break
			}
			job.Context = nil // which may be what was objected to
			continue
		}
		if line == "" {
			empty++
			continue
		}
		if best == "" || len(line) < len(best) {
			best = line
		}
		if len(line) <= job.Limit() {
			break
		}
		hint = []model.Block{job.TooLong(line)}
	}
	if best == "" {
		return standIn(job), nil
	}
	return finished(job, best), nil
}

func (w Writer) ask(ctx context.Context, job Job, hint ...model.Block) (string, error) {
	reply, err := model.Ask(ctx, w.Backend, model.Request{
		Role: model.Summary, Pick: w.Pick, Dir: w.Dir,
		System: prompt.System(model.Summary, ""), Blocks: append(job.Blocks(), hint...),
	})
	return bare(reply, job), err
}

// outage returns an error if err is no fault of the input. A rejection can be
// either, so the service is tried with an input that nobody could object to.
func (w Writer) outage(ctx context.Context, err error) error {
	switch model.CauseOf(err) {
	case model.Stopped, model.ContextFull:
		return nil
	case model.Rejected:
		_, err = w.ask(ctx, Job{Span: chat.Leaf(0), Source: "user: Hello.", Label: string(chat.User)})
	}
	return err
}

var (
	preamble = regexp.MustCompile("(?i)^(?:\\s+|```\\w*|\\d+\\+\\d+\\s*[|:]|(?:sure[,!.]? )?here(?:'s| is) (?:the|a|your) [^:\n]{0,30}(?:line|summary)[^:\n]{0,30}:|\\**(?:summary|line|compaction)\\**:\\**)+")
	label    = regexp.MustCompile(`(?i)^(?:(?:user|unii|tool|echo|work|note|ai):\s*)+`)
)

// bare strips what a model puts around a line although asked not to.
func bare(reply string, job Job) string {
	line := preamble.ReplaceAllString(strings.TrimSuffix(reply, "```"), "")
	if job.Span.N == 1 {
		line = memory.Disown(chat.Kind(job.Label), label.ReplaceAllString(line, ""))
	}
	return strings.TrimSpace(chat.Flatten(line))
}

func finished(job Job, line string) chat.Node {
	if job.Label != "" {
		line = job.Label + ": " + line
	}
	if len(line) > maxOversize || len(line) >= len(job.Source) {
		line = cut(line, chat.MaxLineBytes)
	}
	return chat.Node{Span: job.Span, Text: line}
}

// standIn is the start of the source; for a merge, of each half.
func standIn(job Job) chat.Node {
	text := cut(chat.Flatten(job.Source), chat.MaxLineBytes)
	if left, right, ok := strings.Cut(job.Source, "\n"); ok && job.Span.N > 1 {
		left = cut(left, max(chat.MaxLineBytes/2, chat.MaxLineBytes-1-len(right)))
		text = left + " " + cut(right, chat.MaxLineBytes-1-len(left))
	}
	return chat.Node{Span: job.Span, Text: text, Origin: chat.StandIn}
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return chat.HeadBytes(text, limit-len(excerptMark)) + excerptMark
}
