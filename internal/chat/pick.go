package chat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Effort is how hard a model thinks.
type Effort string

// Efforts lists the efforts, least first.
var Efforts = []Effort{"low", "medium", "high", "xhigh", "max"}

// ParseEffort reads an effort in any letter case.
func ParseEffort(s string) (Effort, error) {
	effort := Effort(strings.ToLower(strings.TrimSpace(s)))
	if !slices.Contains(Efforts, effort) {
		return "", fmt.Errorf("%q is not an effort: use low, medium, high, xhigh or max", s)
	}
	return effort, nil
}

// A Pick is a model and the way to run it.
type Pick struct {
	Model  string // a label from Models, or a model id
	Effort Effort
	Fast   bool
}

var modelID = regexp.MustCompile(`^claude-[a-z0-9][a-z0-9.@_\[\]-]*$`)

// ParseModel reads a label or a model id, and returns the label if there is one.
func ParseModel(s string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(s))
	if m, ok := FindModel(name); ok {
		return m.Label, nil
	}
	if !modelID.MatchString(name) {
		return "", fmt.Errorf("%q is not a model: use %s, or an id that starts with claude-",
			s, strings.Join(ModelLabels(), ", "))
	}
	return name, nil
}

// ParsePick reads "model:effort:speed". Parts left out keep their value in base.
func ParsePick(s string, base Pick) (Pick, error) {
	name, rest, _ := strings.Cut(s, ":")
	effort, speed, _ := strings.Cut(rest, ":")
	pick := base
	var err error
	pick.Model, err = ParseModel(name)
	if err != nil {
		return base, err
	}
	if effort != "" {
		pick.Effort, err = ParseEffort(effort)
		if err != nil {
			return base, err
		}
	}
	switch strings.ToLower(strings.TrimSpace(speed)) {
	case "":
	case "slow":
		pick.Fast = false
	case "fast":
		pick.Fast = true
	default:
		return base, fmt.Errorf("%q is not a speed: use slow or fast", speed)
	}
	return pick, nil
}

// ID returns the name that Anthropic's API knows the model by.
func (p Pick) ID() string {
	if m, ok := FindModel(p.Model); ok {
		return m.ID
	}
	return p.Model
}

// Speed returns "slow" or "fast".
func (p Pick) Speed() string {
	if p.Fast {
		return "fast"
	}
	return "slow"
}

// String returns p in the form that ParsePick reads.
func (p Pick) String() string { return p.Model + ":" + string(p.Effort) + ":" + p.Speed() }
