// Package importer brings other programs' histories into the chat: Claude Code
// transcripts, Codex rollouts, and ChatGPT and claude.ai exports.
//
// Scan reads each file once and sets the messages aside on disk, since they
// must be counted and put in order before the first is logged. The Plan that it
// returns says what is new, and Run logs that.
//
// Every imported message carries a key, made from its id in the source and its
// text. So the log alone says what has come in before.
//
// speaker.go has the rule for who spoke in a record.
package importer

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// Options say what to import.
type Options struct {
	Paths     []string  // files and folders
	Tools     bool      // bring in tool calls and their results too
	Compactor chat.Pick // prices the summaries
	// Progress, if set, is told how many of the files' bytes have been read.
	Progress func(done, total int)
}

// A Plan is an import that has been worked out and has changed nothing yet.
type Plan struct {
	Preview

	st            *store.Store
	spool         *spool
	conversations []*conversation // oldest first
	keys          keys
}

// Scan reads the histories at o.Paths and compares them with what st holds.
// Damage is listed in the plan's Problems. The caller must close the plan.
func Scan(ctx context.Context, st *store.Store, o Options) (*Plan, error) {
	files, err := findFiles(ctx, o.Paths)
	if err != nil {
		return nil, err
	}
	spool, err := newSpool(st.Dir())
	if err != nil {
		return nil, err
	}
	p := &Plan{Preview: Preview{Estimate: Estimate{Pick: o.Compactor}}, st: st, spool: spool}
	s := scanner{ctx: ctx, options: o, dataDir: st.Dir(), plan: p}
	err = s.readAll(files)
	if err == nil {
		err = p.choose(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Close frees the disk space that the plan holds.
func (p *Plan) Close() error { return p.spool.file.Close() }

// choose orders the conversations, marks the keys that are new, and fills in the preview.
func (p *Plan) choose(ctx context.Context) error {
	// A resumed session starts when its original did, and must come after it.
	slices.SortStableFunc(p.conversations, func(a, b *conversation) int {
		return cmp.Or(a.start.Compare(b.start), a.end.Compare(b.end))
	})
	keys, peers, err := importedBefore(ctx, p.st)
	if err != nil {
		return err
	}
	p.keys, p.Unchanged = keys, len(p.conversations)
	for _, c := range p.conversations {
		c.loggedUntil = peers.until(c)
		for m, err := range p.messages(c, keys.claim) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			p.count(c, m)
		}
	}
	return nil
}

// messages yields those of c's messages that take accepts, after c's note if there are any.
func (p *Plan) messages(c *conversation, take func(key) bool) iter.Seq2[chat.Message, error] {
	return func(yield func(chat.Message, error) bool) {
		opened := false
		for e, err := range p.spool.entries(c) {
			if err != nil {
				yield(chat.Message{}, err)
				return
			}
			logged := !e.date.After(c.loggedUntil) || p.keys.has(e.unless)
			if logged || !take(e.key) {
				continue
			}
			if !opened && !yield(c.note(), nil) {
				return
			}
			opened = true
			if !yield(chat.Message{Kind: e.kind, Text: e.text, Date: e.date, Act: e.key.String(), Imported: true}, nil) {
				return
			}
		}
	}
}

// Run logs the new messages: all of them or, on an error, none. It may be called once.
func (p *Plan) Run(ctx context.Context, progress func(done, total int)) (chat.Import, error) {
	var names []string
	for source, tally := range p.Sources {
		if tally.Messages > 0 {
			names = append(names, Source(source).String())
		}
	}
	total, done := p.Total(), 0
	return p.st.Import(strings.Join(names, ", "), func(yield func(chat.Message, error) bool) {
		for _, c := range p.conversations {
			for m, err := range p.messages(c, p.keys.redeem) {
				err = cmp.Or(err, ctx.Err())
				if !yield(m, err) || err != nil {
					return
				}
				done++
				progress(done, total.Messages+total.Conversations)
			}
		}
	})
}
