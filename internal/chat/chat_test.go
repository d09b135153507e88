package chat_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"mugen/internal/chat"
)

func TestPages(t *testing.T) {
	a := func(n int) string { return strings.Repeat("a", n) }
	for text, want := range map[string]string{
		"":                          "[0]",
		a(30_000):                   "[30000]",
		a(30_001):                   "[30000 1]",
		a(99) + "\n" + a(30_000):    "[100 30000]",
		a(29_999) + "😀":             "[29999 2]",
		strings.Repeat("無", 30_001): "[30000 1]",
	} {
		var chars []int
		pages := chat.Pages(text)
		for _, page := range pages {
			chars = append(chars, chat.Chars(page))
		}
		if fmt.Sprint(chars) != want || strings.Join(pages, "") != text {
			t.Errorf("pages of %v chars, want %s", chars, want)
		}
	}
}

func TestClipCutsBetweenCharactersAndCountsTheRest(t *testing.T) {
	got := chat.Clip("a"+strings.Repeat("😀", 20_000), chat.PageChars)
	if !utf8.ValidString(got) || chat.Chars(got) > chat.PageChars || !strings.Contains(got, "\n[... 10066 characters cut ...]\n") {
		t.Errorf("got %d chars around %q", chat.Chars(got), strings.Trim(got, "a😀"))
	}
}

func TestCover(t *testing.T) {
	if got := fmt.Sprint(chat.Cover(0, 11), chat.Cover(3, 13)); got != "[0+8 8+2 10+1] [3+1 4+4 8+4 12+1]" {
		t.Error(got)
	}
}

func TestParsePick(t *testing.T) {
	for text, want := range map[string]string{
		"Sonnet-5.5":           "sonnet-5.5:medium:slow",
		"claude-opus-5-5:max":  "opus-5.5:max:slow",
		"claude-next-9::fast":  "claude-next-9:medium:fast",
		"--help":               "is not a model: use opus-5.6",
		"opus-5.5:hard":        "is not an effort: use low",
		"opus-5.5:low:fast:no": "is not a speed: use slow or fast",
	} {
		pick, err := chat.ParsePick(text, chat.Pick{Effort: "medium"})
		if got := fmt.Sprint(pick, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestDollars(t *testing.T) {
	usage := chat.Usage{Input: 1e6, CacheRead: 1e6, Write5m: 1e6, Write1h: 1e6, Output: 1e6, Searches: 100}
	if got, ok := (chat.Pick{Model: "opus-5.5"}).Dollars(usage, usage.Prompt()); !ok || math.Abs(got-38.2) > 1e-9 {
		t.Errorf("got %v, %v", got, ok)
	}
	if _, ok := (chat.Pick{Model: "claude-next-9"}).Dollars(usage, 1); ok {
		t.Error("an unknown model has a price")
	}
}

func TestPriceFollowsWhatReallyRan(t *testing.T) {
	for name, c := range map[string]struct {
		pick  chat.Pick
		usage chat.Usage
		size  int
		want  float64
	}{
		"fast was asked for, and not given": {chat.Pick{Model: "opus-5.5", Fast: true}, chat.Usage{Output: 1e6}, 1, 20},
		"fast was given":                    {chat.Pick{Model: "opus-5.5"}, chat.Usage{Output: 1e6, Fast: true}, 1, 40},
		"a short prompt, read many times":   {chat.Pick{Model: "haiku-5.5"}, chat.Usage{Input: 1e6}, 63_000, 0.10},
		"a dated id with a window size":     {chat.Pick{Model: "claude-opus-5-5-20260901[1m]"}, chat.Usage{Output: 1e6}, 1, 20},
		"a long prompt":                     {chat.Pick{Model: "haiku-5.5"}, chat.Usage{Input: 1e6}, 1e6, 0.50},
	} {
		if got, _ := c.pick.Dollars(c.usage, c.size); math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: $%v, want $%v", name, got, c.want)
		}
	}
}
