package claudecode

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"mugen/internal/model"
)

// These accompany the failures that another process may not meet.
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
		"Install Claude Code and check that claude --version works, or set MUGEN_CLAUDE to its path", why)
}

func tooOld(why string) *model.Failure {
	return model.Failf(model.Unusable, "this version of Claude Code will not do: %s. Run claude update, or use mugen --api", why)
}

// notSignedIn says what to do: run mugen login, at the given place.
func notSignedIn(where string) *model.Failure {
	failure := model.Failf(model.Unusable, "Claude Code is not signed in. Run mugen login%s", where)
	if os.Getenv("CLAUDE_CODE_OAUTH_TOKEN") != "" {
		failure.Reason += "; CLAUDE_CODE_OAUTH_TOKEN is set and comes first, so renew or unset it"
	}
	if os.Getenv("ANTHROPIC_API_KEY") != "" {
		failure.Reason += "; or, to pay with your ANTHROPIC_API_KEY, run mugen --api"
	}
	return failure
}

func signedOutInChat() *model.Failure { return notSignedIn(" in another window") }

func silent(limit time.Duration) *model.Failure {
	return model.Failf(model.Unavailable, "Claude Code was silent for %v", limit)
}

func stopped(reason string) *model.Failure { return model.Failf(model.Stopped, "stopped: %s", reason) }

func busy(detail string) *model.Failure {
	return model.Failf(model.Unavailable, "the AI service is busy (%s)", detail)
}

// checkKeySource refuses a key that mugen could not take away from Claude Code,
// as when an organisation's managed settings or a wrapper script supply it.
func checkKeySource(source string) error {
	if source == "ANTHROPIC_API_KEY" || source == "apiKeyHelper" {
		return model.Failf(model.Unusable, "Claude Code would bill an API key (from %s) and not your plan. "+
			"Take it out of Claude Code's managed settings or wrapper, or use mugen --api", source)
	}
	return nil
}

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
		failure = busy(fmt.Sprint("status ", e.ErrorStatus))
	}
	failure.Until = time.Now().Add(time.Duration(e.RetryDelay * float64(time.Millisecond)))
	return failure
}

// trouble is what the events before a failed result have said about it.
type trouble struct {
	kind  string // such as "billing_error"
	limit limitInfo
}

// explain returns the failure behind a result that is an error, and forgets it.
func (t *trouble) explain(e event) error {
	kind := t.kind
	t.kind = ""
	text := model.Phrase(cmp.Or(strings.TrimPrefix(e.Result, "API Error: "), strings.Join(e.Errors, "; "), e.TerminalReason, e.Subtype))
	status := e.APIStatus
	switch {
	case e.StopReason == "refusal":
		return stopped("refusal")
	case e.TerminalReason == "prompt_too_long" || e.TerminalReason == "blocking_limit" || kind == "context_window" ||
		status == http.StatusRequestEntityTooLarge:
		return model.Failf(model.ContextFull, "the conversation has outgrown the model's context window")
	case e.APIError == "max_output_tokens" || kind == "max_output_tokens":
		return stopped("max_tokens")
	case e.APIError == "usage_limit_reached" || status == http.StatusTooManyRequests && t.limit.reached():
		return t.limit.failure()
	case kind == "authentication_failed" && status == 0:
		return errors.Join(errNoSignIn, signedOutInChat())
	case status == http.StatusUnauthorized:
		return signedOutInChat()
	case status == http.StatusNotFound:
		return model.Failf(model.Unusable, "%s. Pick another with /model", text)
	case kind == "billing_error" || status == http.StatusPaymentRequired || status == http.StatusForbidden:
		return model.Failf(model.Unusable, "%s", text)
	case status == http.StatusBadRequest && strings.Contains(e.Result, "cache_control"):
		return errors.Join(errMarkRefused, rejected(text))
	case status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status == http.StatusConflict:
		return busy(text)
	case status >= 400 || kind == "invalid_request":
		return rejected(text)
	}
	return model.Failf(model.Unavailable, "%s", text)
}

func rejected(text string) *model.Failure {
	return model.Failf(model.Rejected, "the AI service rejected the request: %s", text)
}
