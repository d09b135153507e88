package summary

import (
	"context"
	"errors"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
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

// errDeclined stands for a refusal in words, which counts as one by the service.
var errDeclined = &model.Failure{Cause: model.Stopped, Reason: "the model declined"}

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

// ask returns the line of one attempt.
func (w Writer) ask(ctx context.Context, job Job, hint ...model.Block) (string, error) {
	reply, err := model.Ask(ctx, w.Backend, model.Request{
		Role: model.Summary, Pick: w.Pick, Dir: w.Dir,
		System: prompt.System(model.Summary, ""), Blocks: append(job.Blocks(), hint...),
	})
	if err != nil {
		return "", err
	}
	line := lineOf(reply, job)
	if isRefusal(line, job.Source) {
		return "", errDeclined
	}
	return line, nil
}

// outage returns an error if err is no fault of the input. A rejection can be
// either, so the service is tried with an input that nobody could object to.
func (w Writer) outage(ctx context.Context, err error) error {
	switch model.CauseOf(err) {
	case model.Stopped, model.ContextFull:
		return nil
	case model.Rejected:
		_, err = w.ask(ctx, Job{Span: chat.Leaf(0), Source: "user: Hello.", Head: "user: "})
		if errors.Is(err, errDeclined) {
			return nil // the service answers
		}
	}
	return err
}

// finished returns the node of a line, which is cut if it is far too long.
func finished(job Job, line string) chat.Node {
	size := len(job.Head + line + job.Tail)
	if size > maxOversize || size >= len(job.Source) {
		line = cut(line, job.Limit())
	}
	if job.Span.N > 1 {
		line = strings.ReplaceAll(line, escape.Separator, "\n") // as the tree spells it
	}
	return chat.Node{Span: job.Span, Text: job.Head + line + job.Tail}
}

// standIn is the start of the source; for a merge, of each half.
func standIn(job Job) chat.Node {
	node := chat.Node{Span: job.Span, Origin: chat.StandIn}
	if job.Span.N == 1 {
		text := labels().ReplaceAllString(chat.Flatten(job.Source), "")
		node.Text = job.Head + cut(text, job.Limit()) + job.Tail
		return node
	}
	left, right, _ := strings.Cut(job.Source, "\n")
	left = cut(left, max(chat.MaxLineBytes/2, chat.MaxLineBytes-1-len(right)))
	right = cut(right, chat.MaxLineBytes-1-len(left))
	node.Text = strings.ReplaceAll(left+"\n"+right, escape.Separator, "\n")
	return node
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return chat.HeadBytes(text, limit-len(excerptMark)) + excerptMark
}
