package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/sys/secret"
)

// A Failure is why a conversation ended without an answer.
type Failure struct {
	Cause Cause
	// Reason is for the user, and fits "No reply: <reason>." It names the next
	// step where there is one, and has no final full stop.
	Reason string
	// Until is when asking again makes sense; zero if the service did not say.
	Until time.Time
}

func (f *Failure) Error() string { return f.Reason }

// Failf returns a failure with a formatted reason.
func Failf(cause Cause, format string, args ...any) *Failure {
	return &Failure{Cause: cause, Reason: fmt.Sprintf(format, args...)}
}

// What the service's messages say. A gateway may wrap one in words of its own.
var (
	saysTooLong   = regexp.MustCompile(`(?i)(prompt|input) is too long|exceeds? (the )?context (limit|window)|maximum context length`)
	saysCredits   = regexp.MustCompile(`(?i)(usage credits|extra usage) (is|are) required|requires (usage credits|extra usage)`)
	saysRetention = regexp.MustCompile(`(?i)data[ _]retention`)
	saysUnpaid    = regexp.MustCompile(`(?i)credit balance is too low|reached your specified (workspace )?API usage limits`)
)

// HTTPFailure says what an error response of the service means for the user.
// The code and the message may be empty. A caller deals with status 401 first if
// it can say how to sign in, and sets Until if it knows of a wait.
func HTTPFailure(status int, code, message string) *Failure {
	said := Phrase(cmp.Or(message, fmt.Sprint("status ", status)))
	switch {
	case code == "model_requires_usage_credits", code == "credits_required", saysCredits.MatchString(message):
		return Failf(Unusable, "this model needs usage credits (%s). Add some to the account, or pick another with /model", said)
	case code == "enforced_spend_limit_reached":
		return Failf(Unusable, "the account's spend limit is reached (%s). Raise it in the Console", said)
	case status == http.StatusRequestEntityTooLarge, saysTooLong.MatchString(message):
		return Outgrown()
	case status == http.StatusNotFound:
		return Failf(Unusable, "the AI service does not know this model or address (%s). Pick another with /model", said)
	case saysRetention.MatchString(message):
		return Failf(Unusable, "the account may not use this model (%s). Pick another with /model", said)
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden,
		saysUnpaid.MatchString(message):
		return Failf(Unusable, "the AI service refuses this account: %s", said)
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests,
		status == http.StatusRequestTimeout, status == http.StatusConflict:
		return Failf(Unavailable, "the AI service is busy (%s)", said)
	}
	return Failf(Rejected, "the AI service rejected the request: %s", said)
}

// Outgrown returns the failure whose cause is ContextFull.
func Outgrown() *Failure {
	return Failf(ContextFull, "the conversation has outgrown the model's context window")
}

// Phrase makes another program's words fit inside a Reason.
func Phrase(text string) string {
	return strings.TrimRight(chat.Flatten(chat.Clip(strings.TrimSpace(secret.Redact(text)), 600)), ". ")
}

// Cause sorts failures by what can be done about them.
type Cause int

// The causes of a failure.
const (
	Unavailable Cause = iota // busy, unreachable or broken, and the tries ran out
	UsageLimit               // the plan's limit is reached
	Unusable                 // the user must act: sign in, install, pay, pick another model
	Rejected                 // the service will not take this request
	ContextFull              // the conversation has outgrown the model's window
	Stopped                  // the model refused, or was cut short: "stopped: refusal"
)

// CauseOf returns the cause of err. An error that is no Failure is Unavailable.
func CauseOf(err error) Cause {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Cause
	}
	return Unavailable
}

// Until returns when it makes sense to ask again after err; zero if unknown.
func Until(err error) time.Time {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Until
	}
	return time.Time{}
}
