package api

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/tidwall/gjson"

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
	body := refusal.RawJSON()
	status, message := refusal.StatusCode, messageIn(body)
	if status == http.StatusOK {
		status = cmp.Or(statusOfType[gjson.Get(body, "error.type").Str], http.StatusInternalServerError)
	}
	if status == http.StatusUnauthorized {
		said := model.Phrase(cmp.Or(message, "status 401"))
		return model.Failf(model.Unusable, "the API does not accept the key (%s). Check ANTHROPIC_API_KEY", said)
	}
	failure := model.HTTPFailure(status, gjson.Get(body, "error.details.error_code").Str, message)
	if failure.Cause == model.Unavailable && refusal.Response != nil {
		failure.Until = retryAt(refusal.Response.Header)
	}
	return failure
}

// messagePaths are where the service and gateways put an error's message, the
// most telling first.
var messagePaths = []string{"error.metadata.raw", "error.message", "0.error.message", "message", "detail", "error"}

// messageIn returns the message in the body of an error response, if it has one.
func messageIn(body string) string {
	if strings.HasPrefix(strings.TrimSpace(body), "<") {
		return "" // a gateway's web page
	}
	if !gjson.Valid(body) {
		return strings.TrimSpace(body)
	}
	for _, path := range messagePaths {
		if message := gjson.Get(body, path).Str; message != "" {
			return message
		}
	}
	return ""
}

// retryAt returns when a response asks to be retried; zero if it does not say.
func retryAt(header http.Header) time.Time {
	for _, text := range []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"} {
		if wait, err := time.ParseDuration(text); err == nil {
			return time.Now().Add(wait)
		}
	}
	at, _ := http.ParseTime(header.Get("Retry-After"))
	return at
}
