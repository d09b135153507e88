package chat

import (
	"regexp"
	"slices"
)

// A Model is what mugen knows of one: what it takes, and perhaps what it costs.
type Model struct {
	Label, ID string
	Traits
	Price Price // zero if unknown
	// FastFactor multiplies the price at the fast speed; 0 if it has no such speed.
	FastFactor float64
	// LongFactor multiplies the price of a prompt over longPrompt tokens; 0 if flat.
	LongFactor float64
}

// A Price is dollars per million tokens. Cache writes follow from Input.
type Price struct{ Input, Output, CacheRead float64 }

// Traits are what the models of one generation have in common.
type Traits struct {
	Thinking  Thinking
	Efforts   []Effort // none if it takes no effort
	MaxOutput int      // tokens in one response
	Search    WebSearch
	// RemarksAsThinking says that its longer remarks to the user between tool
	// calls arrive as thinking.
	RemarksAsThinking bool
}

// Thinking is how a model is asked to think.
type Thinking int

// The ways to ask for thinking.
const (
	NoThinking       Thinking = iota
	BudgetedThinking          // up to a number of tokens
	AdaptiveThinking          // as much as it sees fit
)

// WebSearch is which types of the service's web search tool a model takes.
type WebSearch int

// The sets of web search tool types.
const (
	NoSearch    WebSearch = iota
	PlainSearch           // only the first type
	AnySearch
)

var (
	upToHigh    = []Effort{"low", "medium", "high"}
	allButXHigh = []Effort{"low", "medium", "high", "max"}

	newest   = Traits{AdaptiveThinking, Efforts, 128_000, AnySearch, true}
	claude47 = Traits{AdaptiveThinking, Efforts, 128_000, AnySearch, false}
	claude46 = Traits{AdaptiveThinking, allButXHigh, 128_000, AnySearch, false}
	opus45   = Traits{BudgetedThinking, upToHigh, 64_000, PlainSearch, false}
	claude4  = Traits{BudgetedThinking, nil, 64_000, PlainSearch, false}
	opus4    = Traits{BudgetedThinking, nil, 32_000, PlainSearch, false}
	claude35 = Traits{NoThinking, nil, 8192, PlainSearch, false}
)

// Models lists the models that mugen offers by label, and can price.
var Models = []Model{
	{Label: "opus-5.6", ID: "claude-opus-5-6", Traits: newest, Price: Price{4, 20, 0.20}, FastFactor: 2},
	{Label: "opus-5.5", ID: "claude-opus-5-5", Traits: newest, Price: Price{4, 20, 0.20}, FastFactor: 2},
	{Label: "sonnet-5.6", ID: "claude-sonnet-5-6", Traits: newest, Price: Price{2, 10, 0.10}},
	{Label: "sonnet-5.5", ID: "claude-sonnet-5-5", Traits: newest, Price: Price{2, 10, 0.10}},
	{Label: "haiku-5.5", ID: "claude-haiku-5-5", Traits: newest, Price: Price{0.10, 0.50, 0.01}, LongFactor: 5},
	{Label: "fable-5.2", ID: "claude-fable-5-2", Traits: newest, Price: Price{8, 40, 0.20}, FastFactor: 2},
}

// OlderModels lists what earlier models take. They are picked by id, and unpriced.
var OlderModels = []Model{
	{ID: "claude-fable-5-1", Traits: newest},
	{ID: "claude-fable-5", Traits: newest},
	{ID: "claude-opus-5", Traits: claude47, FastFactor: 2},
	{ID: "claude-sonnet-5", Traits: claude47},
	{ID: "claude-opus-4-8", Traits: claude47, FastFactor: 2},
	{ID: "claude-opus-4-7", Traits: claude47},
	{ID: "claude-opus-4-6", Traits: claude46},
	{ID: "claude-sonnet-4-6", Traits: claude46},
	{ID: "claude-opus-4-5", Traits: opus45},
	{ID: "claude-sonnet-4-5", Traits: claude4},
	{ID: "claude-haiku-4-5", Traits: claude4},
	{ID: "claude-opus-4-1", Traits: opus4},
	{ID: "claude-opus-4", Traits: opus4},
	{ID: "claude-sonnet-4", Traits: claude4},
	{ID: "claude-3-7-sonnet", Traits: claude4},
	{ID: "claude-3-5-sonnet", Traits: claude35},
	{ID: "claude-3-5-haiku", Traits: claude35},
}

// idSuffix matches what may follow a model's name in an id: a date or an alias
// for one, and Claude Code's mark for a window size, such as [1m].
var idSuffix = regexp.MustCompile(`(-0|-latest|[-@]\d{8})?(\[\w*\])?$`)

// Describe returns what is known of p's model. One that no list has is taken for
// newer than those that they have, and so to take all that the newest do.
func (p Pick) Describe() Model {
	id := idSuffix.ReplaceAllString(p.ID(), "")
	for _, m := range slices.Concat(Models, OlderModels) {
		if m.ID == id {
			return m
		}
	}
	return Model{ID: id, Traits: newest, FastFactor: 2}
}

// EffortFor returns the highest effort that the model takes and that is not
// above wanted; it is empty if there is none.
func (t Traits) EffortFor(wanted Effort) Effort {
	for _, effort := range slices.Backward(Efforts[:slices.Index(Efforts, wanted)+1]) {
		if slices.Contains(t.Efforts, effort) {
			return effort
		}
	}
	return ""
}

// FindModel looks one of Models up by label or id.
func FindModel(name string) (Model, bool) {
	for _, m := range Models {
		if name == m.Label || name == m.ID {
			return m, true
		}
	}
	return Model{}, false
}

// ModelLabels lists the labels of Models.
func ModelLabels() []string {
	labels := make([]string, len(Models))
	for i, m := range Models {
		labels[i] = m.Label
	}
	return labels
}
