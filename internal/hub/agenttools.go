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

// tools returns spawn and tell, with which the chat's model puts agents to work.
func (g *agents) tools() []tool.Tool {
	return []tool.Tool{{
		ToolSpec: model.ToolSpec{Name: "spawn", Description: spawnDescription, Schema: json.RawMessage(spawnSchema)},
		Run:      tool.Typed(g.runSpawn),
	}, {
		ToolSpec: model.ToolSpec{Name: "tell", Description: tellDescription, Schema: json.RawMessage(tellSchema)},
		ReadOnly: true, // plan mode binds the agent too
		Run:      tool.Typed(g.runTell),
	}}
}

type spawnInput struct {
	Tasks  []string `json:"tasks"`
	Effort string   `json:"effort"`
}

func (g *agents) runSpawn(ctx context.Context, _ tool.Call, in spawnInput) tool.Result {
	if len(in.Tasks) == 0 || len(in.Tasks) > maxTasks || slices.ContainsFunc(in.Tasks, isBlank) {
		return tool.Failf("Give from 1 to %d tasks, none of them blank.", maxTasks)
	}
	effort, err := chat.ParseEffort(in.Effort)
	if err != nil && in.Effort != "" {
		return tool.Failf("%v.", err)
	}
	return g.unlessStopped(ctx, func() string {
		names := g.spawn(in.Tasks, effort)
		return "Started " + strings.Join(names, ", ") + ". Each report will reach you by itself: don't wait for it."
	})
}

type tellInput struct {
	Name    string `json:"name"`
	Message string `json:"message"`
}

func (g *agents) runTell(ctx context.Context, _ tool.Call, in tellInput) tool.Result {
	if isBlank(in.Message) {
		return tool.Failf("The message is blank.")
	}
	if !g.store.HasAgent(in.Name) {
		known, _ := g.store.Agents() // the answer only lacks its hint without them
		return tool.Result{Text: "No agent " + in.Name + " to tell." + didYouMean(in.Name, known)}
	}
	return g.unlessStopped(ctx, func() string {
		g.tell(in.Name, in.Message)
		return "Sent. Its report will reach you by itself."
	})
}

// unlessStopped does a call's work on the loop. It looks at ctx only there, where
// a stop has either come already or will find the agents that the work starts.
func (g *agents) unlessStopped(ctx context.Context, work func() string) (result tool.Result) {
	g.workers.await(func() {
		if ctx.Err() != nil {
			result = notRun()
		} else {
			result.Text = work()
		}
	})
	return result
}
