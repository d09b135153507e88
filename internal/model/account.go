package model

import "time"

// An Account says who pays for a backend's requests.
type Account struct {
	Payer  string // for people: "me@example.com · Max plan, on Claude Code"
	OnPlan bool   // dollars are only the API's equivalent
	Limits Limits // as last reported
}

// Limits is how much of a plan is used. It is zero where there is no plan.
type Limits struct {
	FiveHour Window    `json:"five_hour,omitzero"`
	Weekly   Window    `json:"weekly,omitzero"`
	AsOf     time.Time `json:"as_of,omitzero"`
}

// A Window is one of a plan's limits.
type Window struct {
	Used   float64   `json:"used"` // from 0 to 1
	Resets time.Time `json:"resets"`
}
