package fakeapi

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// A client writes its requests by hand, so that no mistake of mugen's is repeated here.
type client struct {
	*testing.T
	*Server
}

func newClient(t *testing.T) client { return client{t, New(t)} }

func (c client) post(key, body string) (status int, response gjson.Result) {
	c.Helper()
	req, err := http.NewRequestWithContext(c.Context(), http.MethodPost, c.URL+"/v1/messages", strings.NewReader(body))
	if err != nil {
		c.Fatal(err)
	}
	req.Header = http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}
	got, err := http.DefaultClient.Do(req)
	if err != nil {
		c.Fatal(err)
	}
	defer got.Body.Close()
	data, err := io.ReadAll(got.Body)
	if err != nil {
		c.Fatal(err)
	}
	return got.StatusCode, gjson.ParseBytes(data)
}

func (c client) accepted(body string) gjson.Result {
	c.Helper()
	status, response := c.post(Key, body)
	if status != http.StatusOK {
		c.Fatalf("status %d: %s", status, response.Raw)
	}
	return response
}

func (c client) refused(body, why string) {
	c.Helper()
	status, response := c.post(Key, body)
	if noted := c.TakeInvalid(); status != http.StatusBadRequest || !strings.Contains(response.Get("error.message").Str, why) || len(noted) != 1 {
		c.Errorf("status %d with %s, noted as %q; want a 400 for %q", status, response.Raw, noted, why)
	}
}

// request returns a body. Each of the extra fields ends in a comma.
func request(extra string, messages ...string) string {
	return `{"model":"claude-opus-5-5","max_tokens":100,` + extra + `"messages":[` + strings.Join(messages, ",") + `]}`
}

func user(blocks ...string) string      { return message("user", blocks) }
func assistant(blocks ...string) string { return message("assistant", blocks) }

func message(role string, blocks []string) string {
	return fmt.Sprintf(`{"role":%q,"content":[%s]}`, role, strings.Join(blocks, ","))
}

func text(s string) string { return `{"type":"text","text":` + quote(s) + `}` }

func marked(ttl, block string) string {
	return fmt.Sprintf(`{"cache_control":{"type":"ephemeral","ttl":%q},%s`, ttl, block[1:])
}

func use(id string) string { return `{"type":"tool_use","id":"` + id + `","name":"t","input":{}}` }
func result(id string) string {
	return `{"type":"tool_result","tool_use_id":"` + id + `","content":"out"}`
}
