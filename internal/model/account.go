package model

import (
	"net/url"
	"strings"
	"time"

	"mugen/internal/chat"
)

// An Account says who pays for a backend's requests.
type Account struct {
	Payer  string // for people: "me@example.com · Max plan, on Claude Code"
	OnPlan bool   // a plan pays for what is within its limits
	Limits Limits // as last reported
}

// DrawsCredits reports whether a request for pick would be billed to the plan's
// usage credits. The fast speed always is.
func (a Account) DrawsCredits(pick chat.Pick, now time.Time) bool {
	return a.OnPlan && (pick.Fast || now.Before(a.Limits.CreditsUntil))
}

// Limits is how much of a plan is used. It is zero where there is no plan.
type Limits struct {
	FiveHour Window `json:"five_hour,omitzero"`
	Weekly   Window `json:"weekly,omitzero"`
	// CreditsUntil is set while the service bills usage credits in place of the
	// plan, and is when that may end.
	CreditsUntil time.Time `json:"credits_until,omitzero"`
	AsOf         time.Time `json:"as_of,omitzero"`
}

// A Window is one of a plan's limits.
type Window struct {
	Used   float64   `json:"used"` // from 0 to 1
	Resets time.Time `json:"resets"`
}

// Gateway returns the host of a base URL that is not Anthropic's own, and ""
// otherwise. The rest of a URL may hold a secret, and is not for show.
func Gateway(baseURL string) string {
	baseURL = strings.TrimSpace(baseURL)
	u, err := url.Parse(baseURL)
	switch {
	case baseURL == "":
		return ""
	case err != nil || u.Host == "":
		return "an address that is not a URL"
	case u.Scheme == "https" && strings.EqualFold(strings.TrimSuffix(u.Host, ":443"), "api.anthropic.com"):
		return ""
	}
	return u.Host
}
