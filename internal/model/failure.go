package model

import (
	"errors"
	"fmt"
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
