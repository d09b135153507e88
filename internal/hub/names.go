package hub

import "math/rand/v2"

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

// triesALength is how many names are tried before they get one more adjective.
const triesALength = 20

// newName returns a name such as BraveOtter that is not taken.
func newName(taken func(string) bool) string {
	for try := 0; ; try++ {
		name := animals[rand.IntN(len(animals))]
		for range 1 + try/triesALength {
			name = adjectives[rand.IntN(len(adjectives))] + name
		}
		if !taken(name) {
			return name
		}
	}
}
