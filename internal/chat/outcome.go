package chat

// An Outcome is how a call went, as data for the screen. The result's text says
// the same to the model.
type Outcome struct {
	Verdict Verdict `json:"verdict"`
	Exit    int     `json:"exit,omitempty"`   // the status of a command that Failed
	Lines   Lines   `json:"lines,omitzero"`   // of a file that was read
	Changes Changes `json:"changes,omitzero"` // if set, the text is their diff
	// Footer is set if the text's last line only puts this outcome into words.
	Footer bool `json:"footer,omitempty"`
}

// A Verdict is the kind of an Outcome.
type Verdict string

// The verdicts.
const (
	Succeeded Verdict = "ok"
	Failed    Verdict = "failed"
	Stopped   Verdict = "stopped" // by the user or a quit, perhaps before it began
	Cut       Verdict = "cut"     // the user wanted the result so far
	TimedOut  Verdict = "timeout"
	Killed    Verdict = "killed" // by a signal, or for printing without end
)

// Lines is a stretch of a file's lines, counted from 1.
type Lines struct {
	First int `json:"first"`
	Last  int `json:"last"`
	Total int `json:"total,omitempty"` // 0 if the file is too large to count
}

// Changes measures a diff.
type Changes struct {
	Files   int  `json:"files"`
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	More    bool `json:"more,omitempty"` // there were too many to count them all
}
