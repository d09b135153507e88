package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"mugen/internal/chat"
	"mugen/internal/search"
	"mugen/internal/tool/lookup"
	"mugen/internal/ui/progress"
)

type searchFlags struct {
	json          bool
	limit         int
	kinds         []string
	after, before string
}

func searchCommand(s *settings) *cobra.Command {
	var flags searchFlags
	cmd := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find anything that was ever said",
		Example: `  mugen search which port does staging use
  mugen search '"connection refused"' --kind echo --after 2026-10
  mugen search parseHTTPRequest --json --limit 50`,
		RunE: func(cmd *cobra.Command, args []string) error {
			query, err := flags.query(strings.Join(args, " "))
			if err != nil {
				return err
			}
			hits, err := searchChat(cmd.Context(), s, query)
			if err != nil {
				return err
			}
			if flags.json {
				return printHitsJSON(cmd.OutOrStdout(), hits)
			}
			if len(hits) == 0 {
				fmt.Fprintln(cmd.ErrOrStderr(), "No hits.")
			}
			return printHits(cmd.OutOrStdout(), hits)
		},
	}
	cmd.Flags().BoolVar(&flags.json, "json", false, "print one JSON object a line")
	cmd.Flags().IntVar(&flags.limit, "limit", search.DefaultLimit, "the most hits to print")
	cmd.Flags().StringSliceVar(&flags.kinds, "kind", nil, "only these kinds: user, unii, tool, echo, work, note, task, piped")
	cmd.Flags().StringVar(&flags.after, "after", "", "only from this `date` on, such as 2026-10-21")
	cmd.Flags().StringVar(&flags.before, "before", "", "only before this `date`")
	return cmd
}

func (f searchFlags) query(text string) (q search.Query, err error) {
	q = search.Query{Text: text, Limit: f.limit}
	if strings.TrimSpace(text+f.after+f.before) == "" && len(f.kinds) == 0 {
		return q, errors.New("say what to look for: mugen search WORDS")
	}
	if f.limit < 1 || f.limit > search.MaxLimit {
		return q, fmt.Errorf("--limit: %d is not a number from 1 to %d", f.limit, search.MaxLimit)
	}
	for _, name := range f.kinds {
		kind, err := search.ParseKind(name)
		if err != nil {
			return q, fmt.Errorf("--kind: %w", err)
		}
		q.Kinds = append(q.Kinds, kind)
	}
	if f.after != "" {
		q.After, err = search.ParseDate(f.after)
		if err != nil {
			return q, fmt.Errorf("--after: %w", err)
		}
	}
	if f.before != "" {
		q.Before, err = search.ParseDate(f.before)
		if err != nil {
			return q, fmt.Errorf("--before: %w", err)
		}
	}
	return q, nil
}

// searchChat searches once the index is up to date, however long that takes.
func searchChat(ctx context.Context, s *settings, q search.Query) ([]search.Hit, error) {
	st, err := s.openReader()
	if err != nil {
		return nil, err
	}
	defer st.Close()
	index := lookup.NewIndex(st)
	defer index.Close()
	for {
		if err := updateIndex(ctx, index); err != nil {
			return nil, err
		}
		// It is incomplete only if damage turned up, and the index is being rebuilt.
		hits, err := index.Search(ctx, q)
		if _, incomplete := errors.AsType[*search.IncompleteError](err); !incomplete {
			return hits, err
		}
	}
}

func updateIndex(ctx context.Context, index *search.Index) error {
	bar := progress.New(os.Stderr, "Indexing")
	defer bar.Done()
	return index.CatchUp(ctx, bar.Update)
}

func printHits(w io.Writer, hits []search.Hit) error {
	for _, hit := range hits {
		if err := printStored(w, hit.String()); err != nil {
			return err
		}
	}
	return nil
}

func printHitsJSON(w io.Writer, hits []search.Hit) error {
	type record struct {
		ID       int       `json:"id"`
		Kind     chat.Kind `json:"kind"`
		Date     string    `json:"date"`
		Text     string    `json:"text"`
		Agent    string    `json:"agent,omitempty"`
		Imported bool      `json:"imported,omitempty"`
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, h := range hits {
		date := h.Date.UTC().Format("2006-01-02T15:04:05.000Z")
		if err := encoder.Encode(record{h.ID, h.Kind, date, h.Snippet, h.Agent, h.Imported}); err != nil {
			return err
		}
	}
	return nil
}
