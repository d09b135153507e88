package mcplink

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// remote returns the Dial of a server on the network.
func (e entry) remote(c carrier) (Dial, error) {
	var vars expander
	endpoint := vars.text(e.address())
	headers := http.Header{}
	for name, value := range e.Headers {
		headers.Set(name, vars.text(string(value)))
	}
	if vars.err != nil {
		return nil, vars.err
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("url %q is not an http or https address", e.address())
	}

	client := &http.Client{Transport: withHeaders{address, headers}}
	// The address may hold a token, so errors show only its host.
	hangUp := func(err error) error {
		return errors.New(oneLine(strings.ReplaceAll(err.Error(), address.String(), address.Host)))
	}
	over := func(transport mcp.Transport) Dial {
		return func(ctx context.Context) (*Session, error) {
			return connect(ctx, func() (wire, error) { return wire{transport, hangUp}, nil })
		}
	}
	dialHTTP := over(&mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client})
	dialSSE := over(&mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: client})
	switch c {
	case overSSE:
		return dialSSE, nil
	case overHTTPOrSSE:
		return either(dialHTTP, dialSSE), nil
	default:
		return dialHTTP, nil
	}
}

func either(first, second Dial) Dial {
	return func(ctx context.Context) (*Session, error) {
		if session, err := first(ctx); err == nil {
			return session, nil
		}
		return second(ctx)
	}
}

// withHeaders adds headers to the requests for one origin, and so not to those
// that are redirected elsewhere.
type withHeaders struct {
	origin  *url.URL
	headers http.Header
}

func (w withHeaders) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme == w.origin.Scheme && req.URL.Host == w.origin.Host {
		req = req.Clone(req.Context())
		maps.Copy(req.Header, w.headers)
	}
	return http.DefaultTransport.RoundTrip(req)
}
