package hub

import (
	"context"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/tool"
)

// Config is what a hub works with. Its funcs must not block, but for Shell.
type Config struct {
	Store   *store.Store
	Backend model.Backend
	Index   Index
	Tools   func() []tool.Tool // asked as each run opens
	Devices func() []string    // the open ones, this computer first
	Shell   func(ctx context.Context, dir, command string, output func(tail string)) tool.Result

	Pick, Compactor chat.Pick
	Jobs            int // summaries at once
	WebSearch       bool
	RulesPath       string
	WorkDir         string // holds each conversation's work dir
	StartDir        string
	Attendance      Attendance
}

// Index is the search index, as far as the hub uses it.
type Index interface {
	Poke()
	Prefetch(text string)
	Recall(ctx context.Context, text string, shown func(id int) bool) []search.Hit
}

// Attendance says who is at the other end.
type Attendance int

// The kinds of attendance.
const (
	// Person waits out a plan's limit.
	Person Attendance = iota
	// Script fails at a limit instead.
	Script
	// OneOff is mugen -p: a script that sends one message, and leaves all older
	// work as it is for the next start.
	OneOff
)
