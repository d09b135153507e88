package mcplink_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/chat"
	"mugen/internal/sys/proc"
	"mugen/internal/testkit"
	"mugen/internal/tool"
	"mugen/internal/tool/mcplink"
)

type object = map[string]any

type rig struct {
	*testing.T
	*mcplink.Servers
}

func openFile(t *testing.T, config string) rig {
	dir, groups := t.TempDir(), proc.NewGroups("")
	t.Cleanup(groups.Close)
	if err := os.WriteFile(filepath.Join(dir, "mcp.json"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	r := rig{t, mcplink.Open(dir, groups)}
	t.Cleanup(r.Close)
	return r
}

// openServers opens servers, from a file as Notepad saves it.
func openServers(t *testing.T, servers object) rig {
	config, _ := json.MarshalIndent(object{"mcpServers": servers}, "", "\t")
	r := openFile(t, "\uFEFF"+strings.ReplaceAll(string(config), "\n", "\r\n"))
	r.AwaitFirstDial(t.Context())
	return r
}

func (r rig) tool(name string) tool.Tool {
	r.Helper()
	tools := r.Tools()
	i := slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == name })
	if i < 0 {
		r.Fatalf("no tool %s; links: %v", name, r.Links())
	}
	return tools[i]
}

func (r rig) call(name string, input object) tool.Result {
	r.Helper()
	raw, _ := json.Marshal(input)
	return r.tool(name).Run(r.Context(), tool.Call{Input: raw})
}

func (r rig) expect(result tool.Result, failed bool, wants ...string) {
	r.Helper()
	for _, want := range wants {
		if result.Failed != failed || !strings.Contains(result.Text, want) {
			r.Errorf("got %.600q (failed: %v), want %q (failed: %v)", result.Text, result.Failed, want, failed)
		}
	}
}

func (r rig) expectLinks(wants ...string) {
	r.Helper()
	shown := []string{}
	for _, link := range r.Links() {
		shown = append(shown, fmt.Sprintf("{%s %v %s}", link.Name, link.Up, link.State))
		if link.Failed != (!link.Up && link.State != "connecting") {
			r.Errorf("got %+v", link)
		}
	}
	r.expect(tool.Result{Text: fmt.Sprint(shown)}, false, wants...)
}

func (r rig) eventually(holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited in vain; links: %v", r.Links())
		}
	}
}

func smallPNG() []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, image.NewGray(image.Rect(0, 0, 40, 30)))
	return b.Bytes()
}

func TestARealServer(t *testing.T) {
	program, _ := filepath.Abs("../../../.tools/mcp/node_modules/.bin/mcp-server-filesystem")
	testkit.Needs(t, "an MCP server from npm")
	if _, err := os.Stat(program); err != nil {
		t.Fatal("@modelcontextprotocol/server-filesystem is not installed: run make test")
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("SHARED", dir)
	t.Setenv("ANTHROPIC_API_KEY", "sk-test-0123456789abcdef")
	// The wrapper notes what the server is given, and logs where it should not.
	wrapper := `echo starting; echo $$ >"$1/pid"; echo "[$ANTHROPIC_API_KEY] $GREETING" >"$1/env"; exec "$0" "$1"`
	r := openServers(t, object{"files": object{
		"command": "sh", "args": []string{"-c", wrapper, program, "${SHARED}"}, "env": object{"GREETING": "${UNSET_HERE:-hello}"},
	}})
	r.expectLinks("{files true ", " tools}")
	if !r.tool("mcp__files__read_text_file").ReadOnly || r.tool("mcp__files__write_file").ReadOnly {
		t.Error("ReadOnly does not follow the hints")
	}
	r.expect(r.call("mcp__files__read_text_file", object{"path": dir + "/env"}), false, "[] hello")
	r.expect(r.call("mcp__files__write_file", object{"path": dir + "/big", "content": strings.Repeat("é", 1<<20)}), false, "wrote")
	r.expect(r.call("mcp__files__read_text_file", object{"path": dir + "/big"}), false, "characters cut")
	r.expect(r.call("mcp__files__read_text_file", object{"path": dir + "/missing"}), true, "ENOENT")
	_ = os.WriteFile(dir+"/shot.png", smallPNG(), 0o600)
	if result := r.call("mcp__files__read_media_file", object{"path": dir + "/shot.png"}); len(result.Images) != 1 || result.Text != "" {
		t.Errorf("got %+v", result)
	}

	var pid int
	_, _ = fmt.Sscan(r.call("mcp__files__read_text_file", object{"path": dir + "/pid"}).Text, &pid)
	if server, _ := os.FindProcess(pid); pid == 0 || server.Kill() != nil {
		t.Fatalf("cannot kill the server, %d", pid)
	}
	r.eventually(func() bool { return !r.Links()[0].Up })
	r.expect(r.call("mcp__files__read_text_file", object{"path": dir + "/env"}), false, "hello")
}

func addTool(server *mcp.Server, name string, schema object, content ...mcp.Content) {
	server.AddTool(&mcp.Tool{Name: name, InputSchema: schema}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if token := req.Params.GetProgressToken(); token != nil {
			_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Message: "working"})
			<-ctx.Done()
		}
		return &mcp.CallToolResult{Content: append([]mcp.Content{&mcp.TextContent{Text: "ran " + name}}, content...)}, nil
	})
}

// serveHTTP returns the entry for a server that wants a token.
func serveHTTP(t *testing.T, kind string, server *mcp.Server) object {
	pick := func(*http.Request) *mcp.Server { return server }
	var handler http.Handler = mcp.NewStreamableHTTPHandler(pick, nil)
	if kind == "sse" {
		handler = mcp.NewSSEHandler(pick, nil)
	}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "Bearer sesame" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, req)
	}))
	t.Cleanup(func() { web.CloseClientConnections(); web.Close() })
	return object{"type": kind, "url": web.URL, "headers": object{"Authorization": "Bearer ${UNSET_HERE:-sesame}"}}
}

func newServer() *mcp.Server { return mcp.NewServer(&mcp.Implementation{Name: "test"}, nil) }

func TestServersOverHTTP(t *testing.T) {
	for _, kind := range []string{"http", "sse"} {
		t.Run(kind, func(t *testing.T) {
			server := newServer()
			addTool(server, "first", object{"type": "object"})
			entry := serveHTTP(t, kind, server)
			r := openServers(t, object{"web": entry, "denied": object{"type": kind, "url": entry["url"]}})
			r.expectLinks("{denied false ", "Unauthorized", "{web true 1 tool}")
			r.expect(r.call("mcp__web__first", object{}), false, "ran first")

			ctx, cut := context.WithCancelCause(t.Context())
			call := tool.Call{Input: json.RawMessage("{}"), Output: func(string) { cut(tool.ErrCut) }}
			r.expect(r.tool("mcp__web__first").Run(ctx, call), true, "cut by the user")

			addTool(server, "second", object{"type": "object"})
			r.eventually(func() bool { return len(r.Tools()) == 2 })

			removed := r.tool("mcp__web__second")
			server.RemoveTools("second")
			r.expect(removed.Run(t.Context(), tool.Call{Input: call.Input}), true, "The call failed", "unknown tool")
			r.expectLinks("{web true ")
		})
	}
}

func TestAnHTTPServerThatRestartsOrGoesAway(t *testing.T) {
	server := newServer()
	addTool(server, "t", object{"type": "object"})
	var handler atomic.Pointer[mcp.StreamableHTTPHandler]
	restart := func() {
		handler.Store(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	}
	restart()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		handler.Load().ServeHTTP(w, req)
	}))
	defer web.Close()
	r := openServers(t, object{"s": object{"url": web.URL + "/?token=sesame"}})
	restart()
	r.expect(r.call("mcp__s__t", object{}), false, "ran t")
	web.Close()
	result := r.call("mcp__s__t", object{})
	r.expect(result, true, "MCP server s")
	r.expectLinks("{s false ")
	if shown := fmt.Sprint(result.Text, r.Links()); strings.Contains(shown, "sesame") {
		t.Errorf("the token shows: %s", shown)
	}
}

func TestNamesAreValidUniqueAndSorted(t *testing.T) {
	server := newServer()
	names := []string{"a.b", "a/b", "a_b", "b__c", "c", "無限", strings.Repeat("x", 100) + "1", strings.Repeat("x", 100) + "2"}
	for _, name := range names {
		addTool(server, name, object{"type": "object"})
	}
	entry := serveHTTP(t, "http", server)
	r := openServers(t, object{"my a": entry, "my a__b": entry})
	valid, reached, last := regexp.MustCompile(`^mcp__my_a__[a-zA-Z0-9_-]{1,41}$`), map[string]int{}, ""
	for _, each := range r.Tools() {
		if !valid.MatchString(each.Name) || each.Name <= last || each.ReadOnly {
			t.Errorf("%q follows %q; read-only: %v", each.Name, last, each.ReadOnly)
		}
		last = each.Name
		reached[r.call(each.Name, object{}).Text]++
	}
	for _, name := range names {
		if reached["ran "+name] != 2 {
			t.Errorf("%q was reached %d times", name, reached["ran "+name])
		}
	}
}

func TestOddResultsAreMadeSafe(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Setenv("ANTHROPIC_API_KEY", key)
	server := newServer()
	content := []mcp.Content{
		&mcp.TextContent{Text: key},
		&mcp.ImageContent{MIMEType: "image/png", Data: []byte("not one")},
		&mcp.AudioContent{MIMEType: "audio/wav", Data: []byte("hum")},
		&mcp.ResourceLink{Name: "notes", URI: "file:///notes"},
		&mcp.EmbeddedResource{Resource: &mcp.ResourceContents{URI: "file:///a", Text: "inside"}},
		&mcp.TextContent{Text: strings.Repeat("long ", 1<<18)},
	}
	content = append(content, slices.Repeat([]mcp.Content{&mcp.ImageContent{MIMEType: "image/bmp", Data: smallPNG()}}, 9)...)
	addTool(server, "odd", object{"type": "object"}, content...)
	r := openServers(t, object{"s": serveHTTP(t, "http", server)})
	result := r.call("mcp__s__odd", object{})
	r.expect(result, false, "[redacted]\n[an image is left out", "neither text nor", "file:///notes", "inside", "characters cut", "the limit is 4")
	if chat.Chars(result.Text) > chat.PageChars || len(result.Images) != 4 || result.Images[0].MediaType != "image/png" {
		t.Errorf("got %d chars and %d images", chat.Chars(result.Text), len(result.Images))
	}
}

func TestToolsCannotCrowdOutTheChat(t *testing.T) {
	server := newServer()
	for i := range 100 {
		addTool(server, fmt.Sprint("t", i), object{"type": "object", "description": strings.Repeat("x", 10<<10)})
	}
	r := openServers(t, object{"s": serveHTTP(t, "http", server)})
	r.expectLinks(fmt.Sprintf("{s true %d of 100 tools", len(r.Tools())))
}

func TestFaultsShowInLinks(t *testing.T) {
	for config, want := range map[string]string{
		"{\n// one\n\"mcpServers\": {\n}x\n}": "{mcp.json false line 4 is not valid JSON",
		`{"mcp": {}}`:                         `no use for "mcp"`,
		`[]`:                                  "the whole cannot be this array",
		`{"mcpServers": []}`:                  "mcpServers cannot be this array",
		" \r\n":                               "[]",
	} {
		openFile(t, config).expectLinks(want)
	}
	r := openServers(t, object{
		"args":    object{"command": "x", "args": "y"},
		"crash":   object{"command": "sh", "args": []string{"-c", `printf 'no \033[2Jtoken\n' >&2; exit 3`}},
		"empty":   object{},
		"kind":    object{"type": "ws"},
		"missing": object{"command": "no-such-program"},
		"off":     object{"command": "sh", "disabled": true},
		"unset":   object{"command": "${UNSET_HERE}"},
		"url":     object{"url": "example"},
	})
	r.expectLinks("{args false args cannot be this string}", "token (exit 3)}", `needs a "command"`, `type "ws"`,
		"cannot run no-such-program", "UNSET_HERE is not set", "not an http")
	if links := fmt.Sprint(r.Links()); strings.Contains(links, "{off") || strings.Contains(links, "\x1b") || len(r.Tools()) > 0 {
		t.Errorf("got %q and %d tools", links, len(r.Tools()))
	}
}

func TestAMuteServerBlocksNothing(t *testing.T) {
	r := openFile(t, `{"mcpServers": {"mute": {"command": "sleep", "args": ["600"]}}}`)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	r.AwaitFirstDial(ctx)
	r.expectLinks("{mute false connecting}")
}

func TestNoServersNoGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // fails if any goroutine is left
		r := rig{t, mcplink.Open(t.TempDir(), nil)}
		r.AwaitFirstDial(t.Context())
		r.expectLinks("[]")
	})
}

func TestAPeerBacksOffAndThenWaitsToBeWanted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		begun, dials := time.Now(), make(chan time.Duration, 10)
		peer := mcplink.Keep(func(ctx context.Context) (*mcplink.Session, error) {
			dials <- time.Since(begun)
			if len(dials) == 5 {
				<-ctx.Done()
				return nil, context.Cause(ctx)
			}
			return nil, os.ErrPermission
		}, 3)
		defer peer.Close()
		time.Sleep(time.Hour)
		_, err := peer.Session(t.Context())
		if got := fmt.Sprint(<-dials, <-dials, <-dials, <-dials, <-dials, err); got != "0s 1s 3s 7s 1h0m0s no answer for 1m0s" {
			t.Error(got)
		}
	})
}
