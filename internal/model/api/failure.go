package api

import (
	"cmp"
	"errors"
	"net/http"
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
	if status == http.StatusUnauthorized {
		said := model.Phrase(cmp.Or(body.Error.Message, "status 401"))
		return model.Failf(model.Unusable, "the API does not accept the key (%s). Check ANTHROPIC_API_KEY", said)
	}
	failure := model.HTTPFailure(status, body.Error.Details.Code, body.Error.Message)
	if failure.Cause == model.Unavailable {
		failure.Until = retryAt(refusal.Response)
	}
	return failure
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
