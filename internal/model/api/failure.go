package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/segmentio/encoding/json"

	"mugen/internal/model"
)

// statusOfType is for errors in mid-stream, which come with status 200.
var statusOfType = map[string]int{
	"invalid_request_error": http.StatusBadRequest,
	"authentication_error":  http.StatusUnauthorized,
	"billing_error":         http.StatusPaymentRequired,
	"permission_error":      http.StatusForbidden,
	"not_found_error":       http.StatusNotFound,
	"request_too_large":     http.StatusRequestEntityTooLarge,
}

func contextFull() *model.Failure {
	return model.Failf(model.ContextFull, "the conversation has outgrown the model's context window")
}

// classify says what an error means for the user.
func classify(err error) *model.Failure {
	if failure, ok := errors.AsType[*model.Failure](err); ok {
		return failure
	}
	refusal, ok := errors.AsType[*anthropic.Error](err)
	if !ok {
		return model.Failf(model.Unavailable, "the AI service cannot be reached (%s)", model.Phrase(err.Error()))
	}
	var body struct {
		Error struct {
			Type, Message string
			Details       struct {
				Code string `json:"error_code"`
			}
		}
	}
	_ = json.Unmarshal([]byte(refusal.RawJSON()), &body) // a gateway may answer with a page
	status := refusal.StatusCode
	if status == http.StatusOK {
		status = cmp.Or(statusOfType[body.Error.Type], http.StatusInternalServerError)
	}
	said := model.Phrase(cmp.Or(body.Error.Message, "status "+strconv.Itoa(status)))

	switch {
	case status == http.StatusUnauthorized:
		return model.Failf(model.Unusable, "the API does not accept the key (%s). Check ANTHROPIC_API_KEY", said)
	case status == http.StatusNotFound:
		return model.Failf(model.Unusable, "the API does not know this model or address (%s). Pick another with /model", said)
	case body.Error.Details.Code == "enforced_spend_limit_reached":
		return model.Failf(model.Unusable, "the key's spend limit is reached (%s). Raise it in the Console", said)
	case status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return model.Failf(model.Unusable, "the API refuses this account: %s", said)
	case status == http.StatusRequestEntityTooLarge, strings.HasPrefix(said, "prompt is too long"):
		return contextFull()
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests,
		status == http.StatusRequestTimeout, status == http.StatusConflict:
		busy := model.Failf(model.Unavailable, "the AI service is busy (%s)", said)
		busy.Until = retryAt(refusal.Response)
		return busy
	}
	return model.Failf(model.Rejected, "the AI service rejected the request: %s", said)
}

func retryAt(r *http.Response) time.Time {
	if r == nil {
		return time.Time{}
	}
	if wait, err := time.ParseDuration(r.Header.Get("Retry-After") + "s"); err == nil {
		return time.Now().Add(wait)
	}
	at, _ := http.ParseTime(r.Header.Get("Retry-After")) // zero if there is none
	return at
}
