package chat

// An Outcome is how a call went, as data for the screen. The result's text says
// the same to the model.
type Outcome struct {
	Verdict Verdict `json:"verdict"`
}

// A Verdict is the kind of an Outcome.
type Verdict string

// The verdicts.
const (
	Succeeded Verdict = "ok"
	Failed    Verdict = "failed"
	Stopped   Verdict = "stopped" // by the user or a quit, perhaps before it began
)
