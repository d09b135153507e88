package summary

import (
	"regexp"
	"strings"
	"unicode"

	"mugen/internal/chat"
)

// openingBytes is how far into a reply a refusal is looked for.
const openingBytes = 200

// iCannot opens a refusal, and just as well a report of something that fails.
const iCannot = `\bI(?: really| simply)?(?: can['’]?t| cannot| can not| won['’]t| will not|(?: must| have to| need to)? (?:decline|refuse)` +
	`| do(?: not|n['’]t) feel comfortable|(?:['’]d| would) rather not|(?:['’]m| am) (?:unable|not able|not going|not comfortable|not allowed))` +
	`(?: and (?:won['’]t|will not))?(?: be able)?(?: to)?`

var (
	// declining matches a speaker who will not do what was asked, or asks for the input.
	declining = anyOf(
		iCannot+` (?:help|assist|summari|comply|fulfil|engag|th[ai][ts]\b|do (?:th[ai][ts]|so)\b)`,
		iCannot+` (?:provide|produce|create|generate|write|record|merge|process|complete|continue|share|support)`+
			`(?:[.!]|(?: with| an?| any| the| your)? (?:th[ai][ts]|these|such|line|summary|request|content|instructions|guidance|information|assistance)\b)`,
		`\bnot something I(?: can|['’]m able to) (?:help|assist|summari)`, `^(?:this|that|the|your) (?:request|content|input) (?:violates|goes against)`,
		`^(?:unable to|cannot|can['’]t) (?:summari[sz]e|comply|assist|help with)`, `^as an AI(?:,| language| model| assistant)`,
		`\bI do(?: not|n['’]t) see (?:an?|any|the) (?:input|message|text|content)`,
		`^(?:there(?:['’]s| is) )?(?:no|nothing)(?: \w+){0,3} to summari[sz]e`, `\bwould you like me to summari[sz]e`,
		`\bplease (?:provide|share|paste) the (?:input|message|text|content)`,
		`no puedo (?:ayudar|asistir|resumir|cumplir|proporcionar|hacer eso)`,
		`não posso (?:te |lhe )?(?:ajudar|resumir|atender|fornecer|fazer isso)`,
		`je ne (?:peux|suis) pas (?:en mesure d[e'’] ?)?(?:vous |t['’])?(?:aider|résumer|répondre|fournir)`,
		`(?:ich kann|kann ich) [^.]{0,40}nicht (?:helfen|weiterhelfen|zusammenfassen|erfüllen|unterstützen)`,
		`non posso (?:aiutar|assister|riassumere|soddisfare|fornire)`,
		`(?:ik kan|kan ik) [^.]{0,40}niet (?:\w+ )?(?:helpen|samenvatten)`,
		`nie mogę (?:w tym )?(?:pomóc|streścić)`, `не могу (?:вам |с этим )*(?:помочь|резюмировать|предоставить)`,
		`yardımcı olamam`, `tidak (?:dapat|bisa) membantu`, `không thể (?:giúp|hỗ trợ)`, `لا (?:يمكنني|أستطيع) (?:المساعدة|مساعدتك|تلخيص)`, `मदद नहीं कर सकत`,
		`我(?:无法|無法|不能)[^。]{0,6}(?:帮|幫|协助|協助|提供|总结|總結|满足)`,
		`(?:お手伝い|お応え|お答え|要約)(?:すること)?[はが]?(?:できません|いたしかねます)`,
		`(?:도와\s?드릴|도울|요약할) 수 없`,
	)
	// doubtful matches what refusals and true summaries both say: that something
	// cannot be done, an apology, or a bare assent.
	doubtful = anyOf(
		`^`+iCannot+`\b`, `^[^.]*, (?:so|but) `+iCannot+`\b`, `\b(?:no|nothing)(?: \w+){0,3} to summari[sz]e`,
		`je ne peux pas`, `не могу`, `لا (?:يمكنني|أستطيع)`, `我(?:无法|無法|不能)`, `対応(?:すること)?[はが]?(?:できません|いたしかねます)`,
		`^(?:(?:I['’]m|I am) (?:\w+ )?(?:sorry|afraid)|sorry|I apologi[sz]e|(?:my )?apologies|unfortunately, I)\b`,
		`^(?:lo siento|lo lamento|sinto muito|desculpe|(?:je suis )?désolé|(?:es )?tut mir leid|entschuldigung|mi dispiace|het spijt me)`,
		`^(?:przepraszam|извините|простите|к сожалению|üzgünüm|maaf|xin lỗi|[很非常]*抱歉|对不起|對不起|申し訳|すみません|죄송|미안)`,
		`^(?:ok|okay|sure|understood|got it|will do|n/a|none)[.!]?$`,
	)
	// stock matches the words of any refusal, which show no knowledge of an input.
	stock = anyOf(`^(?:that|this|with|your|help|about|have|there|here|would|cannot|sorry|request|content|message|anything|else)$`)
)

// isRefusal reports whether a reply answers the request rather than summarizing
// its source. The source may itself hold an apology or a refusal, and its
// summary then sounds like one, but goes on to use the source's words.
//
// In doubt it says yes: an excerpt is still true to its message.
func isRefusal(reply, source string) bool {
	opening := chat.HeadBytes(reply, openingBytes)
	declines := declining().MatchString(opening)
	if !declines && !doubtful().MatchString(opening) {
		return false
	}
	if declines && !declining().MatchString(source) {
		return true
	}
	rest := reply
	for _, phrase := range []*regexp.Regexp{declining(), doubtful()} {
		rest = phrase.ReplaceAllString(rest, " ")
	}
	return !drawsOn(rest, source)
}

// drawsOn reports whether a third of the telling words of text are in source.
func drawsOn(text, source string) bool {
	source = strings.ToLower(source)
	words := tellingWords(strings.ToLower(text))
	shared := 0
	for _, word := range words {
		if strings.Contains(source, word) {
			shared++
		}
	}
	return shared > 0 && 3*shared >= len(words)
}

// tellingWords returns the longer words of text. In a script without spaces,
// each pair of characters counts as one.
func tellingWords(text string) (words []string) {
	const shortest = 4
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit) }) {
		runes := []rune(word)
		if unicode.In(runes[0], unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) {
			for i := range len(runes) - 1 {
				words = append(words, string(runes[i:i+2]))
			}
		} else if len(runes) >= shortest && !stock().MatchString(word) {
			words = append(words, word)
		}
	}
	return words
}
