package goal

import (
	"strings"
	"unicode"

	"mugen/internal/chat"
)

const reasonChars = 1000

type verdict int

const (
	unmet verdict = iota
	met
	waits // for the user
	stuck
)

var verdicts = map[string]verdict{"no": unmet, "yes": met, "met": met, "wait": waits, "waiting": waits, "stuck": stuck}

// parse splits a check's answer into its verdict, which is the first word, and
// a sentence of reasons. An answer without a verdict is all reason.
func parse(answer string) (verdict, string) {
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	answer = strings.TrimLeftFunc(chat.Flatten(answer), notLetter)
	end := strings.IndexFunc(answer+" ", notLetter)
	word := strings.ToLower(answer[:end])

	reason := answer
	if word == "no" || word == "stuck" || word == "wait" {
		reason = strings.TrimLeft(answer[end:], " :,.-–—*`")
	}
	reason = strings.TrimRight(chat.Clip(reason, reasonChars), ". ")
	if reason == "" {
		reason = "the check gave no reason"
	}
	if !strings.HasSuffix(reason, "?") && !strings.HasSuffix(reason, "!") {
		reason += "."
	}
	return verdicts[word], reason
}
