// Package secret keeps mugen's own credentials out of the programs it runs and
// the files it writes.
package secret

import (
	"os"
	"slices"
	"strings"
)

// Marker stands where a credential was.
const Marker = "[redacted]"

// minLength is below any real credential. A shorter value is a placeholder,
// such as "none", whose removal would mangle ordinary text.
const minLength = 12

var variables = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}

// Environ returns mugen's environment without its credentials.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(variables, name)
	})
}

// Values returns the credentials that mugen was started with, the longest
// first, since one may be a part of another.
func Values() []string {
	var values []string
	for _, name := range variables {
		if value := strings.TrimSpace(os.Getenv(name)); len(value) >= minLength {
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	return values
}

// Redact replaces mugen's credentials in text with Marker.
func Redact(text string) string {
	for _, value := range Values() {
		text = strings.ReplaceAll(text, value, Marker)
	}
	return text
}
