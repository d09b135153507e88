// Package layout names every path in the data dir, and says what each is worth.
// Whatever mugen writes there must be in the table: forget works from it, and a
// scenario test fails on a file that it does not list.
package layout

// Names in the data dir.
const (
	Log       = "main"
	Tree      = "tree"
	AgentLogs = "docs/agent"
	Images    = "docs/images"

	View       = "view.json"
	BadView    = "view.json.bad"
	State      = "state.json"
	Import     = "import.json"
	Counts     = "counts.json"
	Accepted   = "accepted.json"
	Rewrites   = "rewrites.json"
	Generation = "generation"
	Display    = "display"
	History    = "history"
	Draft      = "draft"
	Output     = "output"
	Usage      = "usage"

	Search     = "search.db"
	TreePage   = "tree.html"
	PeerCursor = "idx.json" // how far the original mugen's indexes reach

	Run         = "run"
	Lock        = "lock"
	DevicesLock = "devices.lock"
	ImportSpool = ".import-*" // a pattern for os.CreateTemp
	ForgetTemp  = ".forget"   // beside the file that is being rewritten

	Rules   = "rules.md"
	MCP     = "mcp.json"
	Devices = "devices.json"
	Work    = "work"
)

// Endings that make one name from another.
const (
	IndexSuffix    = ".idx"      // of Log and Tree
	ProgressSuffix = ".progress" // of Log and Tree: how far the index reaches
	TempSuffix     = ".new"      // of a file's next content, until it is renamed
	LinesSuffix    = ".jsonl"
)

// AgentLog returns the name of an agent's log.
func AgentLog(agent string) string { return AgentLogs + "/" + agent + LinesSuffix }

// DisplayFile returns the name of the file that holds the asides of an agent's
// log, or of the chat's if agent is empty.
func DisplayFile(agent string) string {
	if agent == "" {
		return Display + "/main" + LinesSuffix
	}
	return Display + "/agent/" + agent + LinesSuffix
}

// A Class says what it costs to lose a path.
type Class int

// The classes.
const (
	Unknown     Class = iota // not mugen's
	Truth                    // the only copy of what was said or paid for
	Derived                  // built again from the truth
	Dispensable              // cannot be built again, but the chat goes on without it
	Scratch                  // means nothing once mugen has ended
	UsersOwn                 // written by the user, or for the user by tools
)

// Text says whether a path can hold the user's text, and in what form.
type Text int

// The forms.
const (
	NoText    Text = iota
	JSONLines      // in the strings of one JSON value a line
	PlainText
	Opaque // in a form that mugen cannot edit, or must not
)

// An Entry describes a file, or a directory with all that is in it.
type Entry struct {
	Pattern string // as for path.Match
	Class   Class
	Text    Text
}

// table is searched in order. Derived files are also deleted in this order, so
// what vouches for an index comes before it.
var table = []Entry{
	{Tree, Truth, JSONLines},
	{Log, Truth, JSONLines},
	{AgentLogs, Truth, JSONLines},
	{Images, Truth, Opaque},

	{Display, Dispensable, JSONLines},
	{View, Dispensable, JSONLines},
	{State, Dispensable, JSONLines},
	{BadView, Dispensable, PlainText},
	{History, Dispensable, PlainText},
	{Draft, Dispensable, PlainText},
	{Output, Dispensable, PlainText},
	{Usage, Dispensable, NoText},
	{Import, Dispensable, NoText},
	{Counts, Dispensable, NoText},
	{Accepted, Dispensable, NoText},
	{Rewrites, Dispensable, NoText},
	{Generation, Dispensable, NoText},

	{Log + ProgressSuffix, Derived, Opaque},
	{Tree + ProgressSuffix, Derived, NoText},
	{PeerCursor, Derived, NoText},
	{Log + IndexSuffix, Derived, NoText},
	{Tree + IndexSuffix, Derived, NoText},
	{"main.index", Derived, NoText}, // UniiChat's
	{"tree.index", Derived, NoText},
	{Search + "*", Derived, Opaque},
	{TreePage, Derived, Opaque},
	{"." + TreePage + "*", Derived, Opaque}, // left half written

	{Run, Scratch, PlainText},
	{"*" + TempSuffix, Scratch, PlainText},
	{"." + Rules + "*", Scratch, PlainText}, // left half written, like the next
	{"." + Devices + "*", Scratch, NoText},
	{ImportSpool, Scratch, NoText}, // unlinked while it is still empty
	{ForgetTemp, Scratch, NoText},
	{Lock, Scratch, NoText},
	{DevicesLock, Scratch, NoText},

	{Rules, UsersOwn, PlainText},
	{MCP, UsersOwn, Opaque},
	{Devices, UsersOwn, NoText},
	{Work, UsersOwn, Opaque},
}
