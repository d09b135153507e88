package command

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"mugen/internal/sys/home"
)

// droppedPaths returns the full paths of the files that a text names, whether it
// was typed, completed, or pasted by a terminal on which they were dropped:
// quoted for a shell, or as file URLs. An empty text is the one path "".
func droppedPaths(dir, text string) []string {
	if text == "" {
		return []string{""}
	}
	words := shellWords(text)
	readings := [][]string{{text}, {strings.ReplaceAll(text, `\ `, " ")}, slices.Clone(words)}
	for _, paths := range readings {
		for i, path := range paths {
			paths[i] = fullPath(dir, path)
		}
		if len(paths) > 0 && exists(paths[0]) {
			return paths
		}
	}
	if len(words) == 1 { // nothing is there, so this only chooses the name for the error
		text = words[0]
	}
	return []string{fullPath(dir, text)}
}

func fullPath(dir, path string) string {
	if address, err := url.Parse(path); err == nil && address.Scheme == "file" {
		return address.Path
	}
	if full, err := home.Resolve(dir, path); err == nil {
		return full
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// shellWords splits a text at its spaces, as a shell does with quotes and backslashes.
func shellWords(text string) []string {
	var marked strings.Builder // with NUL, which no path has, between words
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			i++
			marked.WriteByte(text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			marked.WriteByte(0)
		default:
			marked.WriteByte(c)
		}
	}
	return strings.FieldsFunc(marked.String(), func(r rune) bool { return r == 0 })
}
