package tool_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"mugen/internal/tool"
)

type input struct {
	Path    string         `json:"path,omitempty"`
	Content *tool.Verbatim `json:"content,omitempty"`
	Offset  int            `json:"offset,omitempty"`
	Timeout float64        `json:"timeout,omitempty"`
	Tasks   []string       `json:"tasks,omitempty"`
	Edits   []struct {
		Old string `json:"old"`
		All bool   `json:"all,omitempty"`
	} `json:"edits,omitempty"`
}

// echo answers with the device that it took, and the rest as it was decoded.
func echo(ctx context.Context, arguments string) tool.Result {
	call := tool.Call{Input: json.RawMessage(arguments)}
	device, err := call.Take("device")
	if err != nil {
		return tool.Failf("%v", err)
	}
	return tool.Typed(func(_ context.Context, _ tool.Call, in input) tool.Result {
		decoded, _ := json.Marshal(in)
		return tool.Result{Text: device + string(decoded)}
	})(ctx, call)
}

func TestASlipWithOneMeaningIsTaken(t *testing.T) {
	for given, want := range map[string]string{
		`{"offset":"2"}`:                           `{"offset":2}`,
		`{"offset":2.0,"timeout":" 1.5"}`:          `{"offset":2,"timeout":1.5}`,
		`{"offset":"1e3","path":404}`:              `{"path":"404","offset":1000}`,
		`{"Path":"a","offset":null}`:               `{"path":"a"}`,
		`{"content":"[1, 2.10]","path":"2.0"}`:     `{"path":"2.0","content":"[1, 2.10]"}`,
		`{"content":""}`:                           `{"content":""}`,
		`{"edits":"[{\"old\":\"a\"}]"}`:            `{"edits":[{"old":"a"}]}`,
		`{"edits":{"old":"a","all":"True"}}`:       `{"edits":[{"old":"a","all":true}]}`,
		`{"edits":["{\"old\":\"a\"}"]}`:            `{"edits":[{"old":"a"}]}`,
		`{"tasks":"[urgent] dig"}`:                 `{"tasks":["[urgent] dig"]}`,
		`{"tasks":"[\"a\",\"b\"]"}`:                `{"tasks":["a","b"]}`,
		`{"path":"a", "Device":"pi", "path": "a"}`: `pi{"path":"a"}`,
	} {
		if got := echo(t.Context(), given); got.Failed || got.Text != want {
			t.Errorf("%s gave %s, want %s", given, got.Text, want)
		}
	}
}

func TestAnythingElseIsRefusedByName(t *testing.T) {
	for given, want := range map[string]string{
		`{"append":true}`:                `no argument "append". The arguments are path, content, offset, timeout, tasks, edits, device.`,
		`{"file_path":"a"}`:              `"file_path" (did you mean path?)`,
		`{"devcie":"pi"}`:                `"devcie" (did you mean device?)`,
		`{"edits":[{"old_string":"a"}]}`: `"edits[0].old_string" (did you mean old?). The arguments are old, all.`,
		`{"edits":[{"all":"yes"}]}`:      `edits[0].all must be true or false, not "yes"`,
		`{"edits":"a"}`:                  `edits[0] must be an object`,
		`{"tasks":"[\"a\",\"b"}`:         `tasks is a string with broken JSON`,
		`{"offset":2.5}`:                 `offset must be a whole number, not 2.5`,
		`{"offset":1e30}`:                `offset must be a whole number`,
		`{"timeout":"5m"}`:               `timeout must be a number`,
		`{"content":2.0}`:                `content must be a string`,
		`{"content":{"a":1}}`:            `content must be a string`,
		`{"path":"a","PATH":"b"}`:        `path is given twice`,
		`{"device":"a","device":"b"}`:    `device is given twice`,
		`{"device":["a","b"]}`:           `device must be a string`,
		`{"path":`:                       `not a JSON object`,
	} {
		if got := echo(t.Context(), given); !got.Failed || !strings.Contains(got.Text, want) {
			t.Errorf("%s gave %s, want %s", given, got.Text, want)
		}
	}
	if got := echo(t.Context(), fmt.Sprintf(`{%q:1}`, strings.Repeat("x", 1<<20))); len(got.Text) > 500 {
		t.Errorf("a long name is refused in %d bytes", len(got.Text))
	}
}

func TestNearest(t *testing.T) {
	names := []string{"shell", "read", "search", "BraveOtter", "BraveOwl", "n"}
	for wrong, want := range map[string]string{
		"Read": "read", "raed": "read", "read_file": "read", "mcp__mugen__shell": "shell", "serch": "search",
		"brave otter": "BraveOtter", "BraveOter": "BraveOtter", "Otter": "BraveOtter",
		"bash": "", "x": "", "": "", "CalmHeron": "",
	} {
		if got, ok := tool.Nearest(wrong, names); got != want || ok != (want != "") {
			t.Errorf("%q gave %q, want %q", wrong, got, want)
		}
	}
}
