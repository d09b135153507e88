package api

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
)

func TestErrorsAreReadInAnyWrapping(t *testing.T) {
	const tooLong = "prompt is too long: 210000 tokens > 200000 maximum"
	for _, c := range []struct {
		status int
		body   string
		cause  model.Cause
		phrase string
	}{
		{400, `{"error":{"message":"litellm.BadRequestError: AnthropicError - {\"message\":\"` + tooLong + `\"}"}}`, model.ContextFull, "window"},
		{400, `{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":"` + tooLong + `"}}}`, model.ContextFull, "window"},
		{500, `{"error":"` + tooLong + `"}`, model.ContextFull, "window"},
		{400, `{"message":"Input is too long for requested model."}`, model.ContextFull, "window"},
		{400, `[{"error":{"message":"Prompt is too long"}}]`, model.ContextFull, "window"},
		{400, tooLong, model.ContextFull, "window"},
		{400, `{"error":{"message":"input length and max_tokens exceed context limit: 190000 + 64000 > 200000"}}`, model.ContextFull, "window"},
		{400, `{"detail":"No such team."}`, model.Rejected, "No such team"},
		{400, `{"error":{"message":"Your credit balance is too low to access the Anthropic API."}}`, model.Unusable, "credit balance"},
		{400, `{"error":{"message":"To use this model, your organization must have data retention enabled."}}`, model.Unusable, "/model"},
		{429, `{"error":{"message":"No.","details":{"error_code":"model_requires_usage_credits"}}}`, model.Unusable, "usage credits"},
	} {
		t.Run(c.body, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				err := converseWith(t, new(modeltest.Host), func(_ context.Context, w http.ResponseWriter, _ int) {
					w.WriteHeader(c.status)
					fmt.Fprint(w, c.body)
				})
				modeltest.WantFailure(t, err, c.cause, c.phrase)
			})
		})
	}
}

func TestWaitInMillisecondsIsHeeded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := new(modeltest.Host)
		_ = converseWith(t, host, func(_ context.Context, w http.ResponseWriter, _ int) {
			w.Header().Set("Retry-After-Ms", "2500")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		if wait := modeltest.Seen[model.Retrying](host)[0].Wait; wait != 2500*time.Millisecond {
			t.Errorf("waited %v", wait)
		}
	})
}

func TestRefusalGivesItsExplanation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := converseWith(t, new(modeltest.Host), func(_ context.Context, w http.ResponseWriter, _ int) {
			send(w, start, `message_delta,"delta":{"stop_reason":"refusal","stop_details":{"type":"refusal","explanation":"It looks like malware."}}`, stop)
		})
		modeltest.WantFailure(t, err, model.Stopped, "stopped: refusal (It looks like malware)")
	})
}

func TestPayerNamesAnyAddressButAnthropics(t *testing.T) {
	const direct = "your API key, on the Messages API"
	for address, want := range map[string]string{
		"":                           direct,
		"https://API.anthropic.com/": direct,
		"https://ana:secret@gateway.example/ai?key=secret": direct + " at gateway.example",
		"https://api.anthropic.com.example":                direct + " at api.anthropic.com.example",
	} {
		account, err := New(Config{Key: "dummy", BaseURL: address}).Account(t.Context())
		if err != nil || account.Payer != want {
			t.Errorf("%q: the payer is %q, %v; want %q", address, account.Payer, err, want)
		}
	}
}
