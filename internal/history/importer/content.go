package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// picture stands for an image, which is not imported.
const picture = "[image]"

// textsOf returns the texts of content in any of the shapes that the sources
// use: a string, a block, or a list of either.
func textsOf(content gjson.Result) []string { return blockTexts(content.Array()) }

func blockTexts(blocks []gjson.Result) []string {
	var texts []string
	for _, block := range blocks {
		switch kind := block.Get("type").Str + block.Get("content_type").Str; {
		case block.Type == gjson.String:
			texts = append(texts, block.Str)
		case strings.Contains(kind, "image"):
			texts = append(texts, picture)
		case strings.HasSuffix(kind, "text"), kind == "audio_transcription":
			texts = append(texts, block.Get("text").Str)
		}
	}
	return texts
}

// textOf returns the texts of content as one.
func textOf(content gjson.Result) string { return paragraphs(textsOf(content)) }

func paragraphs(texts []string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }), "\n\n")
}

// callText spells a tool call as the log does.
func callText(name string, input gjson.Result) string {
	if input.Type == gjson.String && gjson.Parse(input.Str).IsObject() {
		return name + " " + input.Str
	}
	return name + " " + cmp.Or(input.Get("@ugly").Raw, "{}")
}

// dateOf reads an ISO date, or Unix time in seconds or milliseconds, to the
// log's precision. It returns the zero time for what cannot be a real date.
func dateOf(value gjson.Result) time.Time {
	const latest = 1e10 // seconds: the year 2286
	number := value.Float()
	if number < latest {
		number *= 1000
	}
	date := time.UnixMilli(int64(number))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if parsed, err := time.Parse(layout, strings.Replace(value.Str, " ", "T", 1)); err == nil {
			date = parsed
			break
		}
	}
	if date.Unix() <= 0 || date.Unix() >= latest {
		return time.Time{}
	}
	return date.Truncate(time.Millisecond)
}

// A node is a message in a tree of edits and regenerations.
type node struct {
	id, parent string
	date       time.Time
	message    fields
}

// branch returns the nodes from the root to the tip. If no node has that id,
// the tip is the newest leaf, and the last of several.
func branch(nodes []node, tip string) []node {
	byID, isParent := map[string]node{}, map[string]bool{}
	for _, n := range nodes {
		byID[n.id], isParent[n.parent] = n, true
	}
	if _, known := byID[tip]; !known {
		var newest time.Time
		for _, n := range nodes {
			if !isParent[n.id] && !n.date.Before(newest) {
				tip, newest = n.id, n.date
			}
		}
	}
	var path []node
	for n, ok := byID[tip]; ok; n, ok = byID[n.parent] {
		delete(byID, n.id) // so that a cycle ends
		path = append(path, n)
	}
	slices.Reverse(path)
	return path
}
