package mcplink_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// probe is a server's command that tells of its surroundings, as its last words.
const probe = `"command": "sh", "args": ["-c", "echo in $PWD with $A $B $C >&2"]`

func TestEachKeyIsHonouredOrNamed(t *testing.T) {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("TOKEN", "sesame")
	for name, text := range map[string]string{
		".env":      "\uFEFF# keys\r\nA=\"from file\"\r\nexport B=too\r\n",
		"bin/greet": "#!/bin/sh\necho hello \"$@\" >&2\n",
	} {
		path := filepath.Join(home, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for entry, want := range map[string]string{
		probe + `, "cwd": "~/bin"`:                       "in " + home + "/bin with",
		probe + `, "cwd": "${userHome}${/}bin"`:          "in " + home + "/bin with",
		probe + `, "cwd": "/no/such"`:                    "cwd /no/such is not a directory",
		probe + `, "enabled": false`:                     "[]",
		probe + `, "Disabled": true, "anything": 1`:      "[]",
		probe + `, "enabled": true`:                      "(exit 0)",
		probe + `, "enabled": "no"`:                      "enabled cannot be this string",
		probe + `, "enbled": false`:                      `key "enbled"`,
		probe + `, "sandboxEnabled": true`:               `key "sandboxEnabled"`,
		probe + `, "cwd": "/", "cwd": "~"`:               `"cwd" is there twice`,
		probe + `, "url": "nowhere"`:                     `both "command" and "url"`,
		probe + `, "env": {"A": 8080, "B": true}`:        "with 8080 true",
		probe + `, "env": {"A": "${env:TOKEN}"}`:         "with sesame",
		probe + `, "env": {"A": "${input:api-key}"}`:     "${input:api-key} is",
		probe + `, "cwd": "${workspaceFolder}"`:          "${workspaceFolder} is",
		probe + `, "envFile": "~/.env"`:                  "with from file too",
		probe + `, "envFile":"~/.env","env":{"B":2}`:     "with from file 2",
		probe + `, "envFile": "~/gone"`:                  "envFile",
		probe + `, "timeout": "60000"`:                   "(exit 0)",
		probe + `, "timeout": "soon"`:                    `"soon`,
		`"command": " ~/bin/greet "`:                     "hello",
		`"command": "./greet", "cwd": "~/bin"`:           "hello",
		`"command": "~/bin/greet you all"`:               "hello you all",
		`"command":"greet","env":{"PATH":"${HOME}/bin"}`: "hello",
	} {
		t.Run(strings.TrimPrefix(entry, probe), func(t *testing.T) {
			r := openFile(t, `{"mcpServers": {"s": {`+entry+`}}}`)
			r.AwaitFirstDial(t.Context())
			r.expectLinks(want)
		})
	}
}

func TestOtherProgramsFiles(t *testing.T) {
	server := newServer()
	for _, name := range []string{"add", "drop", "list"} {
		addTool(server, name, object{"type": "object"})
	}
	url := serveHTTP(t, "http", server)["url"]
	const headers = `"headers": {"Authorization": "Bearer sesame"}`
	for name, c := range map[string]struct{ file, want string }{
		"VS Code": {
			"{\n// mine\n\"inputs\": [],\n\"servers\": {\"s\": {\"type\": \"http\", \"url\": %q, %s, \"gallery\": true,},},\n}",
			"[{s true 3 tools}]",
		},
		"Cline": {
			`{"mcpServers": {"s": {"type": "streamableHttp", "url": %q, %s, "autoApprove": ["add"], "timeout": 60}}}`,
			"[{s true 3 tools; without effect here: autoApprove}]",
		},
		"Windsurf": {`{"mcpServers": {"s": {"serverUrl": %q, %s, "disabledTools": ["drop"]}}}`, "[{s true 2 tools}]"},
		"Gemini":   {`{"mcpServers": {"s": {"httpUrl": %q, %s, "includeTools": ["add", "drop"], "excludeTools": ["drop"]}}}`, "[{s true 1 tool}]"},
		"a server outside the list": {
			`{"mcpServers": {"s": {"url": %q, %s}}, "stray": {"command": "x"}}`,
			`[{mcp.json false mugen has no use for "stray"`,
		},
		"a name twice":             {`{"mcpServers": {"s": {"url": %q, %s}, "s": {"command": "x"}}}`, "[{s false two servers have this name"},
		"a program's key with url": {`{"mcpServers": {"s": {"url": %q, %s, "env": {"A": "b"}, "args": []}}}`, "without effect here: env}"},
	} {
		t.Run(name, func(t *testing.T) {
			r := openFile(t, fmt.Sprintf(c.file, url, headers))
			r.AwaitFirstDial(t.Context())
			r.expectLinks(c.want)
		})
	}
}

func TestAnAddressThatEndsInSSEMaySpeakEither(t *testing.T) {
	server := newServer()
	addTool(server, "t", object{"type": "object"})
	servers := object{}
	for _, kind := range []string{"http", "sse"} {
		entry := serveHTTP(t, kind, server)
		servers[kind] = object{"url": fmt.Sprint(entry["url"], "/sse"), "headers": entry["headers"]}
	}
	openServers(t, servers).expectLinks("{http true 1 tool}", "{sse true 1 tool}")
}
