package tool

import (
	"strings"
	"unicode"
)

// Nearest returns the one of names that a wrong name most likely stands for: it
// is spelled almost the same, or one of the two starts or ends with the other.
func Nearest(wrong string, names []string) (nearest string, ok bool) {
	const (
		longest     = 255 // bytes; comparing takes the square of the length
		shortestEnd = 3
	)
	if len(wrong) > longest {
		return "", false
	}
	least := 0
	a := foldName(wrong)
	for _, name := range names {
		b := foldName(name)
		short, long := a, b
		if len(a) > len(b) {
			short, long = b, a
		}
		slips := distance([]rune(a), []rune(b))
		alike := slips <= min((len([]rune(long))+1)/4, 3)
		partOf := len(short) >= shortestEnd && (strings.HasPrefix(long, short) || strings.HasSuffix(long, short))
		if (alike || partOf) && (!ok || slips < least) {
			nearest, least, ok = name, slips, true
		}
	}
	return nearest, ok
}

// foldName makes the same of old_text, oldText and "Old text".
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// distance counts the slips that turn a into b: a letter added, dropped or
// changed, or two neighbours swapped.
func distance(a, b []rune) int {
	slips := make([][]int, len(a)+1) // between a[:i] and b[:j]
	for i := range slips {
		slips[i] = make([]int, len(b)+1)
		for j := range slips[i] {
			switch {
			case i == 0 || j == 0:
				slips[i][j] = i + j
			case a[i-1] == b[j-1]:
				slips[i][j] = slips[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				slips[i][j] = 1 + min(slips[i-2][j-2], slips[i-1][j], slips[i][j-1])
			default:
				slips[i][j] = 1 + min(slips[i-1][j-1], slips[i-1][j], slips[i][j-1])
			}
		}
	}
	return slips[len(a)][len(b)]
}
