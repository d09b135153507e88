package bigchat

import "strings"

const vocabulary = 50_000

var common = strings.Fields(`the to a of and in is it that for you this on with i be not we as are
	file test error what can but from have was if so run now do when how line code use all
	one change build function new add server user data time work fix name value call config
	why did which where about before after database request cache port branch deploy key`)

// Word returns the word of a rank: English for the commonest, made up for the rest.
func Word(rank int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	if rank < len(common) {
		return common[rank]
	}
	var word []byte
	for ; rank > 0; rank /= len(consonants) * len(vowels) {
		word = append(word, consonants[rank%len(consonants)], vowels[rank/len(consonants)%len(vowels)])
	}
	return string(word) + "x"
}
