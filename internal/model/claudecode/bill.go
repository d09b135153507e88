package claudecode

import (
	"cmp"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// A bill tells the host what each request used, and whether the plan covered it.
//
// Claude Code says that usage credits were billed only just after the response.
// So a request stays pending until that report, or until the next step.
type bill struct {
	host     model.Host
	process  *process
	pending  *model.Used
	requests int
	told     []string   // the notices, as last given
	total    chat.Usage // of every request added
}

func (b *bill) add(usage chat.Usage, size int) {
	b.flush()
	b.pending = &model.Used{Usage: usage, Size: size}
	b.requests++
	b.total = b.total.Plus(usage)
}

// flush reports the pending request, if there is one.
func (b *bill) flush() {
	if b.pending == nil {
		return
	}
	used := *b.pending
	b.pending = nil
	used.OnPlan = b.process.payer.onPlan() && !b.process.onCredits && !used.Usage.Fast
	b.host.Observe(used)
	if notices := b.notices(); !slices.Equal(notices, b.told) {
		b.told = notices
		for _, text := range notices {
			b.host.Observe(model.Notice{Text: text})
		}
	}
}

// notices says what the user may not expect of who pays.
func (b *bill) notices() (texts []string) {
	p := b.process
	if gateway := model.Gateway(p.payer.address); gateway != model.Gateway(p.user.get(addressVariable)) {
		texts = append(texts, "Claude Code is set up to send its requests, with your sign-in, to "+cmp.Or(gateway, "Anthropic")+".")
	}
	switch {
	case !p.payer.onPlan():
		texts = append(texts, "Claude Code is signed in to the Console, so every call is billed to that API account. mugen login can sign it in to a plan.")
	case p.setup.Pick.Fast:
		texts = append(texts, "The fast speed is billed to your usage credits, even while the plan has room. A pick that ends in :slow uses the plan.")
	case p.onCredits:
		texts = append(texts, "Your plan does not cover these calls now, so they are billed to your usage credits. /usage shows what they cost.")
	case strings.HasPrefix(p.setup.Pick.ID(), "claude-fable"):
		texts = append(texts, "Some plans bill Fable to usage credits. The status shows it whenever the service reports that.")
	}
	return texts
}

// addSearches adds what web searches have used. Each is a request of Claude
// Code's own, which shows only in the process's totals. Their sum is not the
// size of any prompt.
func (b *bill) addSearches(totals map[string]modelUsage) {
	var all chat.Usage
	for _, u := range totals {
		all = all.Plus(chat.Usage{Input: u.Input, CacheRead: u.Read, Write1h: u.Written, Output: u.Output, Searches: u.Searches})
	}
	rest := chat.Usage{
		Input:     max(all.Input-b.total.Input, 0),
		CacheRead: max(all.CacheRead-b.total.CacheRead, 0),
		Write1h:   max(all.Written()-b.total.Written(), 0),
		Output:    max(all.Output-b.total.Output, 0),
		Searches:  max(all.Searches-b.total.Searches, 0),
	}
	if rest != (chat.Usage{}) {
		b.add(rest, 0)
	}
}
