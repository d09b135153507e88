package modeltest

import (
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// WantStory checks all that h has been told.
func WantStory(tb testing.TB, h *Host, want ...string) {
	tb.Helper()
	if got := h.Story(); !slices.Equal(got, want) {
		tb.Errorf("the story is\n%q, want\n%q", got, want)
	}
}

// WantOnce checks that each of the phrases is in text, and only once.
func WantOnce(tb testing.TB, text string, phrases ...string) {
	tb.Helper()
	for _, phrase := range phrases {
		if n := strings.Count(text, phrase); n != 1 {
			tb.Errorf("%q is %d times in %s", chat.Clip(phrase, 200), n, chat.Clip(text, 3000))
		}
	}
}

// WantFailure checks that err is a bare *model.Failure, with the phrases in its reason.
func WantFailure(tb testing.TB, err error, cause model.Cause, phrases ...string) {
	tb.Helper()
	if failure, ok := err.(*model.Failure); !ok || failure.Cause != cause { //nolint:errorlint // it must not be wrapped
		tb.Fatalf("error %#v, want a failure with cause %d", err, cause)
	}
	WantOnce(tb, err.Error(), phrases...)
}
