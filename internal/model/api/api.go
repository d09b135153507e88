// Package api runs conversations on Anthropic's Messages API, which a key pays
// for. Here mugen runs the tool loop itself.
package api

import (
	"cmp"
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"mugen/internal/chat"
	"mugen/internal/model"
)

// idleConnections is how many are kept for reuse: enough for a burst of summaries.
const idleConnections = 64

// Config says how to reach the API.
type Config struct {
	Key       string
	BaseURL   string        // empty: Anthropic's
	MaxTokens int           // of one response
	WebSearch string        // the tool's type; empty: none
	Silence   time.Duration // after which a stream is taken for dead; default three minutes
}

// Backend is the model.Backend for the Messages API.
type Backend struct {
	config    Config
	transport *http.Transport
	client    func() *anthropic.Client
	models    reducedModels
}

// New returns a backend. It connects to nothing yet.
func New(config Config) *Backend {
	config.Silence = cmp.Or(config.Silence, 3*time.Minute)
	b := &Backend{config: config, transport: http.DefaultTransport.(*http.Transport).Clone()}
	b.models.byID = make(map[string]chat.Model)
	b.transport.MaxIdleConnsPerHost = idleConnections
	b.client = sync.OnceValue(func() *anthropic.Client {
		options := []option.RequestOption{
			option.WithoutEnvironmentDefaults(), option.WithEnvironmentProduction(), option.WithAPIKey(config.Key),
			option.WithMaxRetries(0), // mugen retries, and shows the wait
			option.WithHTTPClient(&http.Client{Transport: b.transport, CheckRedirect: refuseRedirect}),
		}
		if config.BaseURL != "" {
			options = append(options, option.WithBaseURL(config.BaseURL))
		}
		return new(anthropic.NewClient(options...))
	})
	return b
}

// refuseRedirect follows no redirect, which would take the key along.
func refuseRedirect(next *http.Request, _ []*http.Request) error {
	return model.Failf(model.Unusable, "the API's address redirects to %s. Check ANTHROPIC_BASE_URL", model.Phrase(next.URL.Redacted()))
}

// Converse implements model.Backend.
func (b *Backend) Converse(ctx context.Context, req model.Request, host model.Host) error {
	if _, err := b.Account(ctx); err != nil {
		return err
	}
	m := b.models.describe(req.Pick)
	head, err := encodeHead(b.config, req, m)
	if err != nil {
		return err
	}
	c := conversation{backend: b, request: req, model: m, host: host, body: &body{head: head}, searches: openSearches{}}
	return c.run(ctx)
}

// Warm implements model.Backend.
func (b *Backend) Warm(model.Request) { b.client() }

// Account implements model.Backend.
func (b *Backend) Account(context.Context) (model.Account, error) {
	if b.config.Key == "" {
		return model.Account{}, model.Failf(model.Unusable, "ANTHROPIC_API_KEY is not set: export it, or leave out --api to use a Claude plan")
	}
	payer := "your API key, on the Messages API"
	if gateway := model.Gateway(b.config.BaseURL); gateway != "" {
		payer += " at " + gateway
	}
	return model.Account{Payer: payer}, nil
}

// Close implements model.Backend.
func (b *Backend) Close() error {
	b.transport.CloseIdleConnections()
	return nil
}
