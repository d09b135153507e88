package fakeapi

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A generation is what some models take. The fake has its own table, so that it
// can find fault with mugen's.
type generation struct {
	ids       *regexp.Regexp
	thinking  string // the types that turn it on
	efforts   string
	maxOutput int64
}

// generations is searched in order.
var generations = []generation{
	{regexp.MustCompile(`^claude-3-(5-)?[a-z]`), "", "", 8192},
	{regexp.MustCompile(`^claude-opus-4($|-0|-1|-2025)`), "enabled", "", 32_000},
	{regexp.MustCompile(`^claude-(3-7|(sonnet|haiku)-4($|-0|-5|-2025))`), "enabled", "", 64_000},
	{regexp.MustCompile(`^claude-opus-4-5`), "enabled", "low medium high", 64_000},
	{regexp.MustCompile(`^claude-(opus|sonnet)-4-6`), "enabled adaptive", "low medium high max", 128_000},
	{regexp.MustCompile(``), "adaptive", "low medium high xhigh max", 128_000},
}

var neverFast = regexp.MustCompile(`sonnet|haiku|claude-3|opus-4($|-[0-7])|fable-5(-1)?$`)

const minBudget = 1024

// checkModel refuses the fields that the request's model does not take.
func (r *Request) checkModel() error {
	g := generations[slices.IndexFunc(generations, func(g generation) bool { return g.ids.MatchString(r.Model) })]
	fields := r.root.Map()
	most := fields["max_tokens"].Int()
	thinking := fields["thinking"].Get("type").Str
	budget := fields["thinking"].Get("budget_tokens").Int()
	switch {
	case strings.Contains(r.Model, "["):
		return fmt.Errorf("model: %s", r.Model)
	case most < 1 || most > g.maxOutput:
		return fmt.Errorf("max_tokens: %d > %d, which is the maximum allowed number of output tokens", most, g.maxOutput)
	case thinking == "adaptive" && !strings.Contains(g.thinking, thinking):
		return errors.New("adaptive thinking is not supported on this model")
	case thinking == "enabled" && !strings.Contains(g.thinking, thinking):
		return errors.New("thinking budgets are not supported on this model")
	case thinking == "enabled" && (budget < minBudget || budget >= most):
		return fmt.Errorf("thinking.budget_tokens: must be at least %d, and less than max_tokens", minBudget)
	case r.Effort != "" && !slices.Contains(strings.Fields(g.efforts), r.Effort):
		return fmt.Errorf("this model does not support effort level %q", r.Effort)
	case r.Fast && neverFast.MatchString(r.Model):
		return errors.New("this model does not support the speed parameter")
	case r.searchesInCode() && !strings.Contains(g.thinking, "adaptive"):
		return errors.New(`this model cannot call tools from code: set allowed_callers to ["direct"]`)
	}
	return nil
}
