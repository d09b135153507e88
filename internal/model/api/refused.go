package api

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// A concession is something that a conversation can do without, if the service
// refuses it: the model is not listed, or the organisation has switched it off.
type concession struct {
	refusal *regexp.Regexp
	outcome string // fits "mugen uses <model> <outcome>"
	apply   func(m *chat.Model, match []string)
}

// concessions are tried in order. Each only takes away, so trying comes to an end.
var concessions = []concession{
	{regexp.MustCompile(`max_tokens: \d+ > (\d{1,9})`), "with shorter responses", func(m *chat.Model, match []string) {
		most, _ := strconv.Atoi(match[1]) // it is all digits
		m.MaxOutput = min(m.MaxOutput, most)
	}},
	{regexp.MustCompile(`(?i)web[ _]search`), "without web search", func(m *chat.Model, _ []string) { m.Search = chat.NoSearch }},
	{regexp.MustCompile(`(?i)\b(speed|fast)\b`), "at the standard speed", func(m *chat.Model, _ []string) { m.FastFactor = 0 }},
	{regexp.MustCompile(`(?i)effort.*\b(xhigh|max)\b`), "at high effort at most", func(m *chat.Model, _ []string) {
		m.Efforts = m.Efforts[:slices.Index(m.Efforts, "high")+1]
	}},
	{regexp.MustCompile(`(?i)effort|output_config`), "at the model's own effort", func(m *chat.Model, _ []string) { m.Efforts = nil }},
	{regexp.MustCompile(`(?i)thinking`), "without asking it to think", func(m *chat.Model, _ []string) { m.Thinking = chat.NoThinking }},
}

// aboutMessages matches a refusal of what was said, and not of how it was asked.
var aboutMessages = regexp.MustCompile(`messages\.\d`)

// concede takes what the service has refused out of the conversation's requests.
// It returns a notice for the user, or "" if there was nothing to take out.
func (c *conversation) concede(failure *model.Failure) (notice string) {
	refused := failure.Cause == model.Rejected || failure.Cause == model.Unusable
	if !refused || aboutMessages.MatchString(failure.Reason) {
		return ""
	}
	for _, concession := range concessions {
		match := concession.refusal.FindStringSubmatch(failure.Reason)
		if match == nil {
			continue
		}
		reduced := c.model
		concession.apply(&reduced, match)
		head, err := encodeHead(c.backend.config, c.request, reduced)
		if err == nil && !bytes.Equal(head, c.body.head) {
			c.model, c.body.head = reduced, head
			return fmt.Sprintf("Until it is restarted, mugen uses %s %s, since %s.", c.request.Pick.Model, concession.outcome, failure.Reason)
		}
	}
	return ""
}

// reducedModels remembers what models have turned out to take, where that is
// less than package chat says. It is safe for concurrent use.
type reducedModels struct {
	mu   sync.Mutex
	byID map[string]chat.Model
}

func (r *reducedModels) describe(pick chat.Pick) chat.Model {
	listed := pick.Describe()
	r.mu.Lock()
	defer r.mu.Unlock()
	if reduced, ok := r.byID[listed.ID]; ok {
		return reduced
	}
	return listed
}

func (r *reducedModels) remember(m chat.Model) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byID[m.ID] = m
}
