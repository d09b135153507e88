package chat

const (
	longPrompt     = 100_000
	write5mFactor  = 1.25
	write1hFactor  = 2
	dollarsASearch = 0.01
)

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
	m := p.Describe()
	if m.Price == (Price{}) {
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
