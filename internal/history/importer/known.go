package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// A key identifies a message across files and imports. The log keeps it in Act.
type key uint64

const keyPrefix = "import-"

func keyOf(parts ...string) key {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = io.WriteString(hash, part)
		hash.Write([]byte{0})
	}
	return key(binary.BigEndian.Uint64(hash.Sum(nil)))
}

func (k key) String() string { return keyPrefix + strconv.FormatUint(uint64(k), 36) }

func parseKey(act string) (key, bool) {
	digits, ok := strings.CutPrefix(act, keyPrefix)
	k, err := strconv.ParseUint(digits, 36, 64)
	return key(k), ok && err == nil
}

// keys holds every key met so far, and whether its message has yet to be logged.
type keys map[key]bool

// claim reports whether k is met for the first time.
func (ks keys) claim(k key) bool {
	if ks.has(k) {
		return false
	}
	ks[k] = true
	return true
}

// has reports whether k has been met.
func (ks keys) has(k key) bool {
	_, met := ks[k]
	return met
}

// redeem reports whether k was claimed, and does so only once.
func (ks keys) redeem(k key) bool {
	claimed := ks[k]
	ks[k] = false
	return claimed
}

// peerImports holds the conversations that UniiChat imported, whose messages
// have no keys: the date of each one's latest message, by its note.
type peerImports map[opening]time.Time

type opening struct {
	where  string
	second int64
}

// until returns how far c was imported, or the zero time. UniiChat keeps other
// records than we do, so its note may bear the date of any of the first few.
func (peers peerImports) until(c *conversation) time.Time {
	var until time.Time
	for _, second := range c.firstDates {
		until = later(until, peers[opening{c.where, second}])
	}
	return until
}

// importedBefore reads from the log what has been imported.
func importedBefore(ctx context.Context, st *store.Store) (keys, peerImports, error) {
	note := regexp.MustCompile(`(?s)^(?:Claude|ChatGPT) (.*), from [-\d :]+ \(imported\)$`)
	known, peers := keys{}, peerImports{}
	var current opening
	for _, stretch := range st.Imports() {
		for page, err := range st.Pages(stretch.From, stretch.To) {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, nil, err
			}
			if k, ok := parseKey(page.Act); ok {
				known[k] = false
			} else if page.Kind == chat.Note {
				current = opening{note.ReplaceAllString(page.Text, "$1"), page.Date.Unix()}
			} else if !page.More { // only the last page of ours has the key
				peers[current] = later(peers[current], page.Date)
			}
		}
	}
	return known, peers, nil
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
