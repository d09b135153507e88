package mcplink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mugen/internal/sys/proc"
)

// ReadConfig decodes a JSON file that a person may have edited. A missing or
// blank file leaves into as it is, and a syntax error names its line.
func ReadConfig[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return err
	}
	return decode(data, into)
}

func decode[T any](data []byte, into *T) error {
	err := json.Unmarshal(data, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return fmt.Errorf("line %d is not valid JSON (which has no comments or trailing commas): %w", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be this %s", cmp.Or(wrong.Field, "the whole"), wrong.Value)
	}
	return err
}

// readServers returns each server's entry undecoded, so that a bad one spoils
// no other.
func readServers(path string) (map[string]json.RawMessage, error) {
	var file *struct {
		Servers map[string]json.RawMessage `json:"mcpServers"`
	}
	if err := ReadConfig(path, &file); err != nil || file == nil {
		return nil, err
	}
	if file.Servers == nil {
		return nil, errors.New(`it has no "mcpServers" object`)
	}
	return file.Servers, nil
}

// An entry is one server of mcp.json.
type entry struct {
	Type     string            `json:"type"`
	Disabled bool              `json:"disabled"`
	Command  string            `json:"command"`
	Args     []string          `json:"args"`
	Env      map[string]string `json:"env"`
	URL      string            `json:"url"`
	Headers  map[string]string `json:"headers"`
}

func (e entry) dialer(groups *proc.Groups) (Dial, error) {
	switch kind := strings.ToLower(e.Type); {
	case kind == "stdio" || kind == "" && e.URL == "":
		return e.program(groups)
	case kind == "http" || kind == "streamable-http" || kind == "sse" || kind == "":
		return e.remote(kind == "sse")
	}
	return nil, fmt.Errorf("type %q is not one of stdio, http, sse", e.Type)
}

func (e entry) program(groups *proc.Groups) (Dial, error) {
	if e.Command == "" {
		return nil, errors.New(`it needs a "command" or a "url"`)
	}
	var vars expander
	p := Program{Groups: groups, Command: []string{vars.expand(e.Command)}}
	for _, arg := range e.Args {
		p.Command = append(p.Command, vars.expand(arg))
	}
	for _, name := range slices.Sorted(maps.Keys(e.Env)) {
		p.Env = append(p.Env, name+"="+vars.expand(e.Env[name]))
	}
	return p.Dial, vars.err
}

func (e entry) remote(sse bool) (Dial, error) {
	var vars expander
	endpoint, headers := vars.expand(e.URL), http.Header{}
	for name, value := range e.Headers {
		headers.Set(name, vars.expand(value))
	}
	if vars.err != nil {
		return nil, vars.err
	}
	address, err := url.Parse(endpoint)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("url %q is not an http or https address", e.URL)
	}
	client := &http.Client{Transport: withHeaders{address, headers}}
	// The address may hold a token, so errors show only its host.
	hangUp := func(err error) error {
		return errors.New(oneLine(strings.ReplaceAll(err.Error(), address.String(), address.Host)))
	}
	return func(ctx context.Context) (*Session, error) {
		if sse {
			return connect(ctx, &mcp.SSEClientTransport{Endpoint: endpoint, HTTPClient: client}, hangUp)
		}
		return connect(ctx, &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client}, hangUp)
	}, nil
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

// An expander fills in ${VAR} and ${VAR:-default}, and keeps its first error.
type expander struct{ err error }

func (x *expander) expand(text string) string {
	reference := regexp.MustCompile(`\$\{\w+(:-[^}]*)?\}`)
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		name, fallback, hasFallback := strings.Cut(found[2:len(found)-1], ":-")
		value, isSet := os.LookupEnv(name)
		if !isSet && !hasFallback && x.err == nil {
			x.err = fmt.Errorf("%s is not set: export it, or write ${%[1]s:-default}", name)
		}
		return cmp.Or(value, fallback)
	})
}
