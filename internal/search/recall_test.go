package search_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/search"
)

// recall is Recall with all the time that it needs.
func (f fixture) recall(text string, shown ...int) []search.Hit {
	ctx, cancel := context.WithTimeout(f.Context(), time.Minute)
	defer cancel()
	return f.index.Recall(ctx, text, func(id int) bool { return slices.Contains(shown, id) })
}

func TestOnlyStrongMatchesAreRecalled(t *testing.T) {
	f := open(t, t.TempDir())
	cat := f.say("By the way, my cat is called Biscuit.")
	f.say("ok, thanks, go on please")
	f.say("The leaves of the tree are built first.")
	f.say("zebra" + strings.Repeat(" filler", 200) + " crossing" + strings.Repeat(" filler", 200) + " paint")
	flag := f.say("never set FROB_LEVEL above 3")
	city := f.say("我的护照放在蓝色抽屉里")
	f.pad(400)
	for text, want := range map[string][]int{
		"What is my cat called?":                  {cat},
		"do you remember the name of my cat?":     {cat},
		"我的护照在哪里？":                                {city},
		"ok, go on":                               nil,
		"thanks!":                                 nil,
		"run the tests again":                     nil,
		"write a haiku about autumn leaves":       nil,
		"who should paint the new zebra crossing": nil,
		"Benchmarks look sluggish since Tuesday, so raise FROB_LEVEL and compare throughput graphs": {flag},
	} {
		asked := f.say(text)
		var later []int
		for id := city + 401; id <= asked; id++ {
			later = append(later, id)
		}
		if got := ids(f.recall(text, later...)); !slices.Equal(got, want) {
			t.Errorf("%q recalls %v, want %v", text, got, want)
		}
	}
	if hits := f.recall("Biscuit", cat); hits != nil {
		t.Errorf("recalled what is shown: %v", hits)
	}
}

func TestRecallIsAboutTwoKilobytes(t *testing.T) {
	f := open(t, t.TempDir())
	for i := range 12 {
		f.say(fmt.Sprintf("purple submarine harbour %d %s", i, strings.Repeat("filler ", 100)))
	}
	f.pad(400)
	size := 0
	for _, hit := range f.recall("the purple submarine in the harbour") {
		size += len(hit.String())
	}
	if size < 1000 || size > 2048 {
		t.Errorf("recalled %d bytes", size)
	}
}

func TestPrefetchServesARecallThatHasNoTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, t.TempDir())
		cat := f.say("my cat is called Biscuit")
		f.pad(100)
		must(t, f.index.CatchUp(t.Context(), nil))
		over, cancel := context.WithCancel(t.Context())
		cancel()
		const typed = "what is my cat called"
		for sent, want := range map[string][]int{typed + " ": {cat}, typed + " again?": {cat}, "what is my dog called": nil} {
			for i := range len(typed) {
				f.index.Prefetch(typed[:i+1])
			}
			synctest.Wait()
			if got := ids(f.index.Recall(over, sent, nil)); !slices.Equal(got, want) {
				t.Errorf("%q recalls %v, want %v", sent, got, want)
			}
		}
	})
}

func TestADeadlineDoesNotCutTheSearchShort(t *testing.T) {
	f := open(t, t.TempDir())
	cat := f.say("my cat is called Biscuit")
	f.pad(100)
	must(t, f.index.CatchUp(t.Context(), nil))
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if got := ids(f.index.Recall(late, "what is my cat called", nil)); !slices.Equal(got, []int{cat}) {
		t.Errorf("recalled %v", got)
	}
}
