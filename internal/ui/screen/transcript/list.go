package transcript

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/store"
)

// A key names a block and orders it among the others. The blocks of one id are
// its asides and then its message. Unlogged blocks stand between them.
type key struct {
	at     int // the id
	rank   int // 2n+1 for the nth aside, 2n for what is unlogged before it
	serial int // among unlogged blocks
}

const (
	messageRank = math.MaxInt
	// live stands in for the id of what the model is still writing, and of
	// whatever is shown meanwhile.
	live = math.MaxInt - 1
)

var (
	start = key{at: -1}
	end   = key{at: math.MaxInt}
)

func messageKey(id int) key  { return key{at: id, rank: messageRank} }
func asideKey(at, n int) key { return key{at: at, rank: 2*n + 1} }

func (k key) compare(o key) int {
	return cmp.Or(cmp.Compare(k.at, o.at), cmp.Compare(k.rank, o.rank), cmp.Compare(k.serial, o.serial))
}

// A list is the blocks of a log, in order.
type list struct {
	store    *store.Store
	agent    string
	own      *record
	others   map[string]*record // of the agents whose calls show here
	running  map[callRef]string // the calls that run, and their output so far
	unlogged map[key]*entry
	serial   int // of the newest unlogged block
	folds    folds

	keys    map[int][]key // by at
	entries map[key]*entry
	weight  int // of what has been cached since the last sweep
}

// A callRef names a call in any log.
type callRef struct {
	agent string
	id    int
}

func newList(st *store.Store, agent string) *list {
	l := &list{
		store: st, agent: agent, others: map[string]*record{}, running: map[callRef]string{},
		unlogged: map[key]*entry{}, keys: map[int][]key{}, entries: map[key]*entry{},
	}
	l.own = newRecord(st, agent, &l.weight)
	return l
}

func (l *list) record(agent string) *record {
	if agent == l.agent {
		return l.own
	}
	if l.others[agent] == nil {
		l.others[agent] = newRecord(l.store, agent, &l.weight)
	}
	return l.others[agent]
}

// keysAt returns, in order, the keys of the blocks of one id.
func (l *list) keysAt(at int) []key {
	keys, ok := l.keys[at]
	if ok {
		return keys
	}
	for k := range l.unlogged {
		if k.at == at {
			keys = append(keys, k)
		}
	}
	if at <= l.own.count {
		for n, a := range l.own.asidesAt(at) {
			if a.Kind == chat.Thought || a.Kind == chat.CacheLine || a.Kind == chat.AgentCall {
				keys = append(keys, asideKey(at, n))
			}
		}
	}
	if at < l.own.count && l.own.home(l.own.message(at)).ID == at {
		keys = append(keys, messageKey(at))
	}
	slices.SortFunc(keys, key.compare)
	l.keys[at] = keys
	return keys
}

func (l *list) has(k key) bool {
	if k == start || k == end {
		return false
	}
	_, found := slices.BinarySearchFunc(l.keysAt(k.at), k, key.compare)
	return found
}

// next returns the first key after k, or end.
func (l *list) next(k key) key {
	for at := max(k.at, 0); at <= live; {
		keys := l.keysAt(at)
		i, found := slices.BinarySearchFunc(keys, k, key.compare)
		if found {
			i++
		}
		switch {
		case i < len(keys):
			return keys[i]
		case at < l.own.count:
			at = l.own.message(at).End()
		default:
			at = max(at+1, live)
		}
	}
	return end
}

// prev returns the last key before k, or start.
func (l *list) prev(k key) key {
	for at := min(k.at, live); at >= 0; {
		keys := l.keysAt(at)
		switch i, _ := slices.BinarySearchFunc(keys, k, key.compare); {
		case i > 0:
			return keys[i-1]
		case at == live:
			at = l.own.count
		case at == 0:
			return start
		default:
			at = l.own.message(at - 1).ID
		}
	}
	return start
}

// tail returns a key after all that is logged so far, and before all that will be.
func (l *list) tail() key {
	l.serial++
	return key{l.own.count, 2 * len(l.own.asidesAt(l.own.count)), l.serial}
}

// locate returns the block that shows an id, and which page of its message that is.
func (l *list) locate(id int) (k key, page int, ok bool) {
	if id < 0 || id >= l.own.count {
		return k, 0, false
	}
	m := l.own.message(id)
	return messageKey(l.own.home(m).ID), id - m.ID, true
}

// sweepWeight is how much is cached between two sweeps. The rows that come of
// it take about ten times as much.
const sweepWeight = 1 << 20

// keptAbove is how many ids before the last on the screen survive a sweep, so
// that a result still finds its call at hand.
const keptAbove = 128

// sweep now and then forgets all that is far from the screen, which shows
// the keys from first to last.
func (l *list) sweep(first, last key) {
	if l.weight < sweepWeight {
		return
	}
	top, bottom := min(first.at, l.own.count), min(last.at, l.own.count)
	near := func(at int) bool {
		return top-4 <= at && at <= top+4 || bottom-keptAbove <= at && at <= bottom+farMessages
	}
	l.own.sweep(near)
	clear(l.others)
	clear(l.keys)
	maps.DeleteFunc(l.entries, func(k key, _ *entry) bool {
		return (k.compare(first) < 0 || k.compare(last) > 0) && (k.rank != messageRank || !near(k.at))
	})
	l.weight = 0
}

// folds says which blocks are folded.
type folds struct {
	clicked map[key]bool
	all     bool
	before  key // all applies only to the blocks before this one
}

func (f *folds) set(k key, folded bool) {
	if f.clicked == nil {
		f.clicked = map[key]bool{}
	}
	f.clicked[k] = folded
}

func (f *folds) toggleAll(before key) { *f = folds{all: !f.all, before: before} }

func (l *list) folded(k key) bool {
	if folded, ok := l.folds.clicked[k]; ok {
		return folded
	}
	return l.folds.all && k.compare(l.folds.before) < 0 && l.unlogged[k] == nil || l.asideKind(k) == chat.AgentCall
}
