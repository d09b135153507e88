package hub

import (
	"cmp"
	"slices"

	"mugen/internal/chat"
	"mugen/internal/hub/journal"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/store"
	"mugen/internal/summary"
)

// shared is what every part of the hub works with. Workers may use only config,
// store and the workers' own methods; the rest is the loop's.
type shared struct {
	config  Config
	store   *store.Store
	workers *workers

	journal *journal.Journal
	keeper  *summary.Keeper
	gate    *gate
	outbox  outbox

	account model.Account
	chosen  chat.Pick // by the user; zero until then
	plan    bool
}

// pick returns the model and effort for work that starts now.
func (s *shared) pick() chat.Pick { return cmp.Or(s.chosen, s.config.Pick) }

// An outbox holds the events of a step until what they tell of is saved.
type outbox struct {
	events  []proto.Event
	noticed []string
}

func (o *outbox) put(e proto.Event) { o.events = append(o.events, e) }

// notice tells the user something, unless this start has told them already.
func (o *outbox) notice(text string) {
	if !slices.Contains(o.noticed, text) {
		o.noticed = append(o.noticed, text)
		o.put(proto.Notice{Text: text})
	}
}

func (o *outbox) take() []proto.Event {
	events := o.events
	o.events = nil
	return events
}
