package claudecode

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"strings"
	"time"

	"mugen/internal/model"
)

// These mark the failures that a new process might get past.
var (
	errDied        = errors.New("the process ended")
	errNoSignIn    = errors.New("the process found no sign-in")
	errMarkRefused = errors.New("the service refused the cache marks")
)

// limitRecheck is the wait at a usage limit whose end was not given.
const limitRecheck = 15 * time.Minute

func asFailure(err error) *model.Failure {
	if failure, ok := errors.AsType[*model.Failure](err); ok {
		return failure
	}
	return model.Failf(model.Unavailable, "%v", err)
}

func cannotRun(why string) *model.Failure {
	return model.Failf(model.Unusable, "cannot run claude (MUGEN_CLAUDE): %s. "+
		"Install Claude Code (npm install -g @anthropic-ai/claude-code) and check that claude --version works, "+
		"or set MUGEN_CLAUDE to its path%s", why, offerKey())
}

// offerKey returns the end of a reason that points to --api, if a key is exported.
func offerKey() string {
	if os.Getenv("ANTHROPIC_API_KEY") == "" {
		return ""
	}
	return "; or, to pay with your ANTHROPIC_API_KEY, run mugen --api"
}

func tooOld(why string) *model.Failure {
	return model.Failf(model.Unusable, "this version of Claude Code will not do: %s. Run claude update, or use mugen --api", why)
}

// notSignedIn says what to do: run mugen login, at the given place.
func notSignedIn(where string) *model.Failure {
	failure := model.Failf(model.Unusable, "Claude Code is not signed in. Run mugen login%s", where)
	if os.Getenv(planVariable) != "" {
		failure.Reason += "; CLAUDE_CODE_OAUTH_TOKEN is set and comes first, so renew or unset it"
	}
	failure.Reason += offerKey()
	return failure
}

func signedOutInChat() *model.Failure { return notSignedIn(" in another window") }

func silent(limit time.Duration) *model.Failure {
	return model.Failf(model.Unavailable, "Claude Code was silent for %v", limit)
}

func stopped(reason string) *model.Failure { return model.Failf(model.Stopped, "stopped: %s", reason) }

// checkServer refuses to go on if the model would be left without its tools.
func checkServer(init event, s setup) error {
	for _, server := range init.Servers {
		if server.Name == serverName && server.Status == "failed" && len(s.Tools) > 0 {
			return model.Failf(model.Unusable, "Claude Code did not accept mugen's tools. Set MUGEN_DEBUG_DIR to see why")
		}
	}
	return nil
}

// retryFailure returns the failure behind an api_retry event.
func retryFailure(e event) *model.Failure {
	if e.ErrorStatus == http.StatusUnauthorized {
		return signedOutInChat()
	}
	failure := model.Failf(model.Unavailable, "the AI service cannot be reached")
	if e.ErrorStatus != 0 {
		failure = model.Failf(model.Unavailable, "the AI service is busy (status %d)", e.ErrorStatus)
	}
	failure.Until = time.Now().Add(time.Duration(e.RetryDelay * float64(time.Millisecond)))
	return failure
}

// trouble is what the events before a failed result have said about it.
type trouble struct {
	kind         string // such as "billing_error"
	limit        limitInfo
	limitedModel string
}

// explain returns the failure behind a result that is an error, and forgets its kind.
func (t *trouble) explain(e event) error {
	kind := t.kind
	t.kind = ""
	text := cmp.Or(strings.TrimPrefix(e.Result, "API Error: "), strings.Join(e.Errors, "; "), e.TerminalReason, e.Subtype)
	status := e.APIStatus
	failure := model.HTTPFailure(status, cmp.Or(e.APIError, e.APICode), text)
	atLimit := status == http.StatusTooManyRequests && failure.Cause == model.Unavailable && t.limit.reached() && !t.limit.onCredits()
	switch {
	case e.StopReason == "refusal":
		return stopped("refusal")
	case e.TerminalReason == "prompt_too_long" || e.TerminalReason == "blocking_limit" || kind == "context_window":
		return model.Outgrown()
	case e.APIError == "max_output_tokens" || kind == "max_output_tokens":
		return stopped("max_tokens")
	case e.APIError == "usage_limit_reached" || atLimit:
		return t.limit.failure(t.limitedModel)
	case kind == "authentication_failed" && status == 0:
		return errors.Join(errNoSignIn, signedOutInChat())
	case status == http.StatusUnauthorized:
		return signedOutInChat()
	case kind == "billing_error":
		return model.Failf(model.Unusable, "%s", model.Phrase(text))
	case status == http.StatusBadRequest && strings.Contains(e.Result, "cache_control"):
		return errors.Join(errMarkRefused, failure)
	case status < http.StatusBadRequest && kind != "invalid_request": // the connection or the stream broke
		return model.Failf(model.Unavailable, "%s", model.Phrase(text))
	}
	return failure
}
