package mcplink

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"time"

	"mugen/internal/store/layout"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"
)

// ConfigName is the file in the data dir that lists the user's servers.
const ConfigName = layout.MCP

const defaultCallTimeout = time.Hour

// An entry is one server of mcp.json. It takes the spellings of other MCP
// clients too, so that their files can be copied.
type entry struct {
	name  string
	fault error // why it cannot be used

	Type          string `json:"type"`
	TransportType string `json:"transportType"`
	Disabled      bool   `json:"disabled"`
	Enabled       bool   `json:"enabled"`

	Command string            `json:"command"`
	Args    []scalar          `json:"args"`
	Env     map[string]scalar `json:"env"`
	EnvFile string            `json:"envFile"`
	Cwd     string            `json:"cwd"`

	URL       string            `json:"url"`
	ServerURL string            `json:"serverUrl"`
	HTTPURL   string            `json:"httpUrl"`
	Headers   map[string]scalar `json:"headers"`

	Timeout       json.Number `json:"timeout"`
	IncludeTools  []string    `json:"includeTools"`
	ExcludeTools  []string    `json:"excludeTools"`
	DisabledTools []string    `json:"disabledTools"`

	// These say which calls need no approval, and mugen asks for none.
	AutoApprove []string `json:"autoApprove"`
	AlwaysAllow []string `json:"alwaysAllow"`
	Trust       bool     `json:"trust"`

	// These only describe the server, or ask for what mugen does anyway.
	Title       json.RawMessage `json:"name"`
	Description json.RawMessage `json:"description"`
	Version     json.RawMessage `json:"version"`
	Gallery     json.RawMessage `json:"gallery"`
	AlwaysLoad  json.RawMessage `json:"alwaysLoad"`
}

// readEntries returns the servers that are not turned off, by name. A bad entry
// spoils no other, and so there may be entries beside an error about the file.
func readEntries(path string) ([]entry, error) {
	data, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil || len(data) == 0 {
		return nil, err
	}
	data = jsonc.ToJSON(data) // every line keeps its number
	var shape struct {
		MCPServers map[string]json.RawMessage `json:"mcpServers"`
		Servers    map[string]json.RawMessage `json:"servers"`
	}
	if err := decode(data, &shape); err != nil {
		return nil, err
	}

	// The file is walked, because a map would hide a name that is there twice.
	var entries []entry
	var strays []string
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch strings.ToLower(key.Str) {
		case "mcpservers", "servers":
			entries = appendEntries(entries, value)
		case "$schema", "inputs": // an input is refused where it is used
		default:
			strays = append(strays, key.Raw)
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	if len(strays) > 0 {
		err = fmt.Errorf(`mugen has no use for %s: only what is inside "mcpServers" counts`, strings.Join(strays, ", "))
	}
	return entries, err
}

func appendEntries(entries []entry, list gjson.Result) []entry {
	if !list.IsObject() {
		return entries
	}
	for name, value := range list.ForEach {
		e := entry{name: name.Str, Enabled: true}
		e.fault = decodeStrictly([]byte(value.Raw), &e)
		if e.Disabled || !e.Enabled {
			continue
		}
		if i := slices.IndexFunc(entries, func(other entry) bool { return other.name == e.name }); i >= 0 {
			entries[i].fault = errors.New("two servers have this name: rename or remove one")
			continue
		}
		entries = append(entries, e)
	}
	return entries
}

func (e entry) address() string { return strings.TrimSpace(cmp.Or(e.URL, e.ServerURL, e.HTTPURL)) }

// A carrier is what carries a session.
type carrier int

const (
	overStdio carrier = iota
	overHTTP
	overSSE
	overHTTPOrSSE // an address that ends in /sse may have moved on to HTTP
)

func (e entry) carrier() (carrier, error) {
	written := cmp.Or(e.Type, e.TransportType)
	switch strings.ToLower(written) {
	case "stdio":
		return overStdio, nil
	case "http", "streamable-http", "streamable_http", "streamablehttp":
		return overHTTP, nil
	case "sse":
		return overSSE, nil
	case "":
		return e.impliedCarrier()
	}
	return 0, fmt.Errorf("type %q is not one of stdio, http, sse", written)
}

func (e entry) impliedCarrier() (carrier, error) {
	switch {
	case e.address() == "":
		return overStdio, nil
	case e.Command != "":
		return 0, errors.New(`it has both "command" and "url": keep one`)
	case strings.HasSuffix(e.address(), "/sse"):
		return overHTTPOrSSE, nil
	}
	return overHTTP, nil
}

// idleKeys returns the keys that are set, but do nothing for such a server.
func (e entry) idleKeys(c carrier) []string {
	remote := c != overStdio
	var keys []string
	for key, idle := range map[string]bool{
		"command":     remote && e.Command != "",
		"args":        remote && len(e.Args) > 0,
		"env":         remote && len(e.Env) > 0,
		"envFile":     remote && e.EnvFile != "",
		"cwd":         remote && e.Cwd != "",
		"url":         !remote && e.address() != "",
		"headers":     !remote && len(e.Headers) > 0,
		"autoApprove": len(e.AutoApprove) > 0,
		"alwaysAllow": len(e.AlwaysAllow) > 0,
		"trust":       e.Trust,
	} {
		if idle {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// callTimeout reads milliseconds, as Claude Code does. Under 1000 that would be
// of no use, and the number is from a client that counts in seconds.
func (e entry) callTimeout() time.Duration {
	timeout, _ := e.Timeout.Float64() // zero if there is none
	switch {
	case timeout <= 0:
		return defaultCallTimeout
	case timeout < 1000:
		return time.Duration(timeout * float64(time.Second))
	}
	return time.Duration(min(timeout, math.MaxInt32)) * time.Millisecond
}

// allows reports whether the model may have the server's tool of that name.
func (e entry) allows(name string) bool {
	included := e.IncludeTools == nil || slices.Contains(e.IncludeTools, name)
	return included && !slices.Contains(e.ExcludeTools, name) && !slices.Contains(e.DisabledTools, name)
}
