package command

import (
	"context"
	"errors"
	"path/filepath"

	"mugen/internal/chat"
	"mugen/internal/history/export"
	"mugen/internal/memory"
	"mugen/internal/prompt/rules"
	"mugen/internal/search"
	"mugen/internal/sys/home"
	"mugen/internal/sys/secret"
)

const (
	findLimit = 10
	// copyReach is how many messages back the last reply is looked for.
	copyReach = 10_000
)

func (r *Runner) find(ctx context.Context, words string) (Outcome, error) {
	hits, err := r.Index.Search(ctx, search.Query{Text: words, Limit: findLimit})
	if _, partial := errors.AsType[*search.IncompleteError](err); partial {
		return Outcome{Text: "So far only: " + err.Error() + ".", Hits: hits}, nil
	}
	if err == nil && len(hits) == 0 {
		return Outcome{Text: "Nothing found."}, nil
	}
	return Outcome{Hits: hits}, err
}

func (r *Runner) remember(_ context.Context, rule string) (Outcome, error) {
	return Outcome{Text: "Added to " + home.Shorten(r.RulesPath) + "."}, rules.Add(r.RulesPath, secret.Redact(rule))
}

func (r *Runner) copyReply(context.Context, string) (Outcome, error) {
	count := r.Store.Count()
	for id := count - 1; id >= max(count-copyReach, 0); {
		m, err := r.Store.Message(id)
		if err != nil || m.Kind == chat.Reply {
			return Outcome{Copy: m.Text}, err
		}
		id = m.ID - 1
	}
	return Outcome{}, errors.New("there is no reply to copy")
}

func (r *Runner) tree(context.Context, string) (Outcome, error) {
	saved, _ := r.Store.LoadView()
	view := memory.Restore(r.Store, memory.ChatBounds, r.Store.Imports(), memory.Saved{Parts: saved.Parts}, r.Store.Count())
	path, err := export.Tree(r.Store, view.Save().Parts)
	return Outcome{Text: "Wrote " + home.Shorten(path) + ": open it in a browser."}, err
}

func (r *Runner) export(context.Context, string) (Outcome, error) {
	path := filepath.Join(r.StartDir, export.DefaultFile)
	return Outcome{Text: "Wrote " + home.Shorten(path) + "."}, export.File(r.Store, path, nil)
}
