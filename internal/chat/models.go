package chat

// A Model is one that mugen knows by label and can price.
type Model struct {
	Label, ID string
	Price     Price
	// FastFactor multiplies the price at the fast speed; 0 if there is none.
	FastFactor float64
	// LongFactor multiplies the price of a prompt over longPrompt tokens; 0 if flat.
	LongFactor float64
}

// A Price is dollars per million tokens. Cache writes follow from Input.
type Price struct{ Input, Output, CacheRead float64 }

const (
	longPrompt     = 100_000
	write5mFactor  = 1.25
	write1hFactor  = 2
	dollarsASearch = 0.01
)

// Models lists the known models. Any other id works too, unpriced.
var Models = []Model{
	{Label: "opus-5.6", ID: "claude-opus-5-6", Price: Price{4, 20, 0.20}, FastFactor: 2},
	{Label: "opus-5.5", ID: "claude-opus-5-5", Price: Price{4, 20, 0.20}, FastFactor: 2},
	{Label: "sonnet-5.6", ID: "claude-sonnet-5-6", Price: Price{2, 10, 0.10}},
	{Label: "sonnet-5.5", ID: "claude-sonnet-5-5", Price: Price{2, 10, 0.10}},
	{Label: "haiku-5.5", ID: "claude-haiku-5-5", Price: Price{0.10, 0.50, 0.01}, LongFactor: 5},
	{Label: "fable-5.2", ID: "claude-fable-5-2", Price: Price{8, 40, 0.20}, FastFactor: 2},
}

// FindModel looks a model up by label or id.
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

// Usage counts what one request or several consumed.
type Usage struct {
	Input     int `json:"input,omitempty"` // tokens neither read from the cache nor written to it
	CacheRead int `json:"read,omitempty"`
	Write5m   int `json:"write5m,omitempty"`
	Write1h   int `json:"write1h,omitempty"`
	Output    int `json:"output,omitempty"`
	Searches  int `json:"searches,omitempty"`
	// Fast says that the service reported the fast speed. It may run a request
	// slowly, at the usual price, whatever was asked for.
	Fast bool `json:"fast,omitempty"`
}

// Written returns the tokens written to the cache.
func (u Usage) Written() int { return u.Write5m + u.Write1h }

// Prompt returns all the input tokens.
func (u Usage) Prompt() int { return u.Input + u.CacheRead + u.Written() }

// Plus returns the sum of u and v, which is Fast if either is.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.Input + v.Input, u.CacheRead + v.CacheRead, u.Write5m + v.Write5m,
		u.Write1h + v.Write1h, u.Output + v.Output, u.Searches + v.Searches, u.Fast || v.Fast,
	}
}

// Dollars prices the usage of one request, whose prompt was size tokens long; ok
// is false for an unknown model.
func (p Pick) Dollars(u Usage, size int) (dollars float64, ok bool) {
	m, ok := FindModel(p.Model)
	if !ok {
		return 0, false
	}
	input := float64(u.Input) + write5mFactor*float64(u.Write5m) + write1hFactor*float64(u.Write1h)
	dollars = (input*m.Price.Input + float64(u.CacheRead)*m.Price.CacheRead + float64(u.Output)*m.Price.Output) / 1e6
	if u.Fast && m.FastFactor > 0 {
		dollars *= m.FastFactor
	}
	if size > longPrompt && m.LongFactor > 0 {
		dollars *= m.LongFactor
	}
	return dollars + dollarsASearch*float64(u.Searches), true
}
