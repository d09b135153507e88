package hub

import (
	"math/rand/v2"
	"time"
)

var (
	adjectives = []string{
		"Amber", "Bold", "Brave", "Bright", "Brisk", "Calm", "Clever", "Cosmic", "Deft", "Eager", "Fair", "Fleet",
		"Gentle", "Glad", "Golden", "Hardy", "Jolly", "Keen", "Kind", "Lively", "Lucky", "Merry", "Nimble", "Noble",
		"Patient", "Quick", "Quiet", "Sharp", "Silver", "Steady", "Swift", "Witty",
	}
	animals = []string{
		"Badger", "Beaver", "Bison", "Crane", "Dingo", "Falcon", "Ferret", "Finch", "Fox", "Gecko", "Hare", "Heron",
		"Ibex", "Koala", "Lark", "Lemur", "Lynx", "Marten", "Moose", "Newt", "Orca", "Otter", "Owl", "Panda",
		"Puffin", "Raven", "Seal", "Stoat", "Tapir", "Tiger", "Wren", "Yak",
	}
)

// triesPerLength is how many names are tried before they get one more adjective.
const triesPerLength = 20

// newName returns a name such as BraveOtter that is not taken.
func newName(taken func(string) bool) string {
	dice := rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), 0)) // so that on a fake clock a chat replays
	for try := 0; ; try++ {
		name := animals[dice.IntN(len(animals))]
		for range 1 + try/triesPerLength {
			name = adjectives[dice.IntN(len(adjectives))] + name
		}
		if !taken(name) {
			return name
		}
	}
}
