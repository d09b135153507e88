// Package search finds what was said in the chat and in the agents' logs.
package search

import (
	"time"

	"mugen/internal/chat"
)

// A Query is what to look for.
type Query struct {
	// Text is a question, words or "quoted phrases". It may also hold filters:
	// kind:user, after:2026-01-31, before:2026-02. No text is a syntax error.
	Text          string
	Kinds         []chat.Kind // empty: all
	After, Before time.Time   // After <= date < Before; zero: no bound
	Limit         int         // 0: DefaultLimit
}

// A Hit is a message that matches.
type Hit struct {
	ID       int    // of the page that matches
	Agent    string // whose log; "" is the chat
	Kind     chat.Kind
	Imported bool
	Date     time.Time
	Snippet  string // one line around the best match
}
