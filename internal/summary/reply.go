package summary

import (
	"regexp"
	"strings"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
)

// anyOf returns a pattern that ignores case and is compiled when first used.
func anyOf(patterns ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + strings.Join(patterns, "|")) })
}

const (
	assent      = `(?:(?:sure|certainly|of course|ok|okay|understood|got it|claro|bien sûr|gerne|好的)[,!.，。]\s*)?`
	hereIs      = `(?:here(?:['’]s| is)|below is|voici|aquí (?:está|tienes)|aqui está|hier ist|ecco|вот|以下是?)`
	summaryWord = `(?:line|summary|résumé|ligne|resumen|línea|resumo|zusammenfassung|zeile|riassunto|резюме|摘要|总结|要約|요약)`
	kindWord    = `(?:user|piped|unii|tool|echo|work|note|ai)`
)

var (
	preamble = anyOf(`^(?:\s+|` + "```\\w*" + `|<(?:line|summary)>|\d+\+\d+\s*[|:]` +
		`|` + assent + hereIs + `[^:：\n]{0,34}` + summaryWord + `[^:：\n]{0,40}[:：]` +
		`|` + assent + `\**(?:(?:merged )?` + summaryWord + `|compaction)\**\s?[:：]\**)+`)
	postscript = anyOf(`(?:\s+|` + "```" + `|</(?:line|summary)>|\n\s*\(?(?:about |~)?\d+ bytes\)?|\n\s*let me know [^\n]*)+$`)
	labels     = anyOf(`^(?:` + kindWord + `:\s*)+`)
)

// lineOf returns the line in a reply, without what a model puts around it
// although asked not to. It is empty if the reply has no words.
func lineOf(reply string, job Job) string {
	line := postscript().ReplaceAllString(preamble().ReplaceAllString(reply, ""), "")
	if job.Span.N == 1 {
		line = labels().ReplaceAllString(line, "")
	}
	line = chat.Flatten(line)
	if strings.Trim(line, "-—–.…*_\"'` ") == "" {
		return ""
	}
	if !hasUserLabel(job.Source) {
		line = escape.Disown(line)
	}
	return line
}

func hasUserLabel(text string) bool { return escape.Disown(text) != text }
