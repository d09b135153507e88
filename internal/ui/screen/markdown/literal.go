package markdown

import (
	"regexp"
	"strings"
	"sync"
)

// Models write paths, patterns and code in prose without escaping them, and
// CommonMark would eat their backslashes and brackets. So those are hidden from
// the parser behind stand-ins. The stand-ins are control characters, which
// safetext has taken out of the source. When in doubt a character is shown: a
// needless backslash misleads less than a missing one.
const (
	hiddenBackslash = '\x01'
	hiddenParen     = '\x02'
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	codeSpan = lazyRegexp("`[^`]*`")
	// escape is a backslash where Markdown needs one.
	escape = lazyRegexp(`\\[*_~\[\]\x60]|\\\$\d|^\\[#>+-]|^\d+\\[.)]`)
	// pathOrPattern is what shows that even such a backslash is part of the text:
	// C:\ .\ ~\ %VAR%\, a glob's \*.txt, a regular expression's .* and .+,
	// LaTeX's \[ x \], or a shrug.
	pathOrPattern = lazyRegexp(`\b[A-Za-z]:\\|(^|\s)(\.+|~)\\|%\w+%\\|\w\\\*\.\w|\.[*+]\S*\\|\\\[(\s|$)|(^|\s)\\\]|¯\\`)
	// notALink is an index or a character class that a parenthesis follows.
	notALink = lazyRegexp(`([A-Za-z0-9)\]^]\[[^\[\]]*|\[\^?(a-[fz]|A-[FZ]|[01]-9)[^\]\s]*)\]\(`)
	// webAddress shows that what notALink has hidden is a link after all.
	webAddress = lazyRegexp(string(hiddenParen) + `(https?://)`)
)

// hideLiterals replaces what only looks like an escape or a link.
func hideLiterals(source string) string {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		if hasLiteralBackslash(line) {
			line = strings.ReplaceAll(line, `\`, string(hiddenBackslash))
		}
		if strings.Contains(line, "](") {
			line = notALink().ReplaceAllString(line, "${1}]"+string(hiddenParen))
			line = webAddress().ReplaceAllString(line, "($1")
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// hasLiteralBackslash judges a whole line, because a path may have spaces, and
// whoever leaves one backslash bare is not escaping.
func hasLiteralBackslash(line string) bool {
	if !strings.Contains(line, `\`) {
		return false
	}
	prose := codeSpan().ReplaceAllString(line, "`")
	return strings.Contains(escape().ReplaceAllString(prose, ""), `\`) || pathOrPattern().MatchString(prose)
}

// showLiterals undoes hideLiterals.
func showLiterals(text string) string {
	text = strings.ReplaceAll(text, string(hiddenBackslash), `\`)
	return strings.ReplaceAll(text, string(hiddenParen), "(")
}
