package hub

import (
	"context"
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/model"
	"mugen/internal/tool"
)

// maxTasks is how many agents one call may spawn.
const maxTasks = 100

var (
	//go:embed spawn.md
	spawnDescription string
	//go:embed tell.md
	tellDescription string
)

const (
	spawnSchema = `{"type":"object","properties":{"tasks":{"type":"array","items":{"type":"string"}},` +
		`"effort":{"type":"string","enum":["low","medium","high","xhigh","max"]}},"required":["tasks"]}`
	tellSchema = `{"type":"object","properties":{"name":{"type":"string"},"message":{"type":"string"}},"required":["name","message"]}`
)

// agentTools returns the tools that the hub serves itself.
func (h *Hub) agentTools() []tool.Tool {
	return []tool.Tool{{
		ToolSpec: model.ToolSpec{Name: "spawn", Description: spawnDescription, Schema: json.RawMessage(spawnSchema)},
		Run:      tool.Typed(h.runSpawn),
	}, {
		ToolSpec: model.ToolSpec{Name: "tell", Description: tellDescription, Schema: json.RawMessage(tellSchema)},
		ReadOnly: true, // plan mode binds the agent too
		Run:      tool.Typed(h.runTell),
	}}
}

type spawnInput struct {
	Tasks  []string `json:"tasks"`
	Effort string   `json:"effort"`
}

func (h *Hub) runSpawn(_ context.Context, _ tool.Call, in spawnInput) tool.Result {
	if len(in.Tasks) == 0 || len(in.Tasks) > maxTasks || slices.ContainsFunc(in.Tasks, isBlank) {
		return tool.Failf("Give from 1 to %d tasks, none of them blank.", maxTasks)
	}
	effort, err := chat.ParseEffort(in.Effort)
	if err != nil && in.Effort != "" {
		return tool.Failf("%v.", err)
	}
	var names []string
	h.await(func() { names = h.spawn(in.Tasks, effort) })
	return tool.Result{Text: "Started " + strings.Join(names, ", ") + ". Each report will reach you by itself: don't wait for it."}
}

type tellInput struct {
	Name    string `json:"name"`
	Message string `json:"message"`
}

func (h *Hub) runTell(_ context.Context, _ tool.Call, in tellInput) tool.Result {
	if isBlank(in.Message) {
		return tool.Failf("The message is blank.")
	}
	if !h.store.HasAgent(in.Name) {
		return tool.Result{Text: "No agent " + in.Name + " to tell."}
	}
	h.await(func() { h.tell(h.enlist(in.Name), in.Message) })
	return tool.Result{Text: "Sent. Its report will reach you by itself."}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
