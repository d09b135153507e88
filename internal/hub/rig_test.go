package hub_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"mugen/internal/chat"
	"mugen/internal/hub"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/search"
	"mugen/internal/store"
	"mugen/internal/tool"
)

// A rig is a hub on a real store, with a scripted model and tools. It lives in
// a synctest bubble, so time is fake and a leaked goroutine fails the test.
type rig struct {
	*testing.T
	dir        string
	project    string // where mugen is started
	afterShell func(command string)
	account    chan struct{} // if not nil, the sign-in check answers once it is closed
	options    store.Options
	attendance hub.Attendance
	models     map[model.Role]func(*talk) error

	store   *store.Store
	hub     proto.Conn
	quit    func() error
	receipt proto.Receipt // for the last command

	onPoke atomic.Pointer[func()] // runs once

	mu       sync.Mutex
	requests []model.Request
	events   []proto.Event
	ran      []string // the inputs of shell calls
}

func withRig(t *testing.T, test func(*rig)) {
	t.Helper()
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, dir: filepath.Join(dir, "chat"), models: map[model.Role]func(*talk) error{
			model.Turn:    func(t *talk) error { return t.answer("Done.") },
			model.Summary: func(t *talk) error { return t.answer(strings.Repeat("gist ", 80)) },
		}}
		test(r)
		r.stop()
		r.check()
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) start() {
	var err error
	r.store, err = store.Open(r.dir, r.options)
	r.must(err)
	h, err := hub.New(hub.Config{
		Store: r.store, Backend: r, Index: r, Tools: r.tools, Devices: func() []string { return []string{"here"} },
		Shell: func(ctx context.Context, _, command string, _ func(string)) tool.Result { return r.shell(ctx, command) },
		Pick:  chat.Pick{Model: "opus-5.5", Effort: "medium"}, Compactor: chat.Pick{Model: "haiku-5.5", Effort: "high"},
		Jobs: 4, RulesPath: filepath.Join(r.dir, "rules.md"), StartDir: cmp.Or(r.project, "/no/project"), Attendance: r.attendance,
	})
	r.must(err)
	conn := h.Connect(context.Background())
	r.hub = conn
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { err = h.Run(ctx) })
	running.Go(func() {
		for e := range conn.Events() {
			e = throughJSON(r, e, proto.MarshalEvent, proto.UnmarshalEvent)
			r.locked(func() { r.events = append(r.events, e) })
		}
	})
	st := r.store
	r.quit = sync.OnceValue(func() error {
		cancel()
		running.Wait()
		return errors.Join(err, st.Close())
	})
	quit := r.quit
	r.Cleanup(func() { _ = quit() })
	synctest.Wait()
}

func (r *rig) stop() { r.must(r.quit()) }

func (r *rig) restart() {
	r.stop()
	r.start()
}

// crash goes on with the files as they are this instant, as after kill -9.
func (r *rig) crash() {
	synctest.Wait()
	next := r.dir + "+"
	r.must(os.CopyFS(next, os.DirFS(r.dir)))
	r.stop()
	r.must(os.RemoveAll(r.dir))
	r.must(os.Rename(next, r.dir))
}

func (r *rig) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// throughJSON returns v as it would arrive from another process.
func throughJSON[T any](r *rig, v T, marshal func(T) ([]byte, error), unmarshal func([]byte) (T, error)) T {
	data, err := marshal(v)
	if err == nil {
		v, err = unmarshal(data)
	}
	if err != nil {
		r.Errorf("%T does not survive JSON: %v", v, err)
	}
	return v
}

func (r *rig) try(command proto.Command) error {
	receipt, err := r.hub.Do(throughJSON(r, command, proto.MarshalCommand, proto.UnmarshalCommand))
	r.receipt = receipt
	return err
}

func (r *rig) do(commands ...proto.Command) {
	r.Helper()
	for _, command := range commands {
		r.must(r.try(command))
		synctest.Wait()
	}
}

func (r *rig) send(texts ...string) {
	r.Helper()
	for _, text := range texts {
		r.do(proto.Send{Text: text})
	}
}

// log returns a log's whole messages.
func (r *rig) log(agent string) (messages []chat.Message) {
	log := r.store.Log(agent)
	for id := 0; id < log.Count(); id = messages[len(messages)-1].End() {
		m, err := log.Message(id)
		r.must(err)
		messages = append(messages, m)
	}
	return messages
}

// wantLog checks that the chat's messages start with these texts.
func (r *rig) wantLog(want ...string) {
	r.Helper()
	synctest.Wait()
	var got []string
	for _, m := range r.log("") {
		got = append(got, m.Shown())
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		r.Fatalf("the log has\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func (r *rig) wantIn(text string, parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.Fatalf("no %q in:\n%s", part, chat.Clip(text, 4000))
		}
	}
}

// asked returns the requests of a role so far.
func (r *rig) asked(role model.Role) (requests []model.Request) {
	synctest.Wait()
	r.locked(func() {
		requests = slices.DeleteFunc(slices.Clone(r.requests), func(req model.Request) bool { return req.Role != role })
	})
	return requests
}

func (r *rig) lastAsked(role model.Role) string {
	requests := r.asked(role)
	return textOf(requests[len(requests)-1].Blocks)
}

func textOf(blocks []model.Block) string {
	var b strings.Builder
	for _, block := range blocks {
		b.WriteString(block.Text)
	}
	return b.String()
}

// script has the conversations of a role go as listed, one after another.
func (r *rig) script(role model.Role, talks ...func(*talk) error) {
	r.locked(func() {
		r.models[role] = func(t *talk) error {
			next := func(t *talk) error { return t.answer("Done.") }
			r.locked(func() {
				if len(talks) > 0 {
					next, talks = talks[0], talks[1:]
				}
			})
			return next(t)
		}
	})
}

func (r *rig) always(role model.Role, f func(*talk) error) { r.locked(func() { r.models[role] = f }) }

func (r *rig) Converse(ctx context.Context, req model.Request, host model.Host) error {
	var f func(*talk) error
	r.locked(func() { r.requests, f = append(r.requests, req), r.models[req.Role] })
	r.validate(req.Blocks, 1)
	host.Observe(model.Started{})
	return f(&talk{ctx: ctx, rig: r, host: host, heard: []string{textOf(req.Blocks)}})
}

func (r *rig) validate(blocks []model.Block, marks int) {
	for _, block := range blocks {
		if block.Image == nil && strings.TrimSpace(block.Text) == "" {
			r.Error("a blank block")
		}
		if block.Mark {
			marks--
		}
	}
	if marks != 0 {
		r.Errorf("%d marks too few", marks)
	}
}

func (*rig) Warm(model.Request) {}
func (*rig) Close() error       { return nil }
func (r *rig) Account(ctx context.Context) (model.Account, error) {
	if r.account != nil {
		select {
		case <-r.account:
		case <-ctx.Done():
		}
	}
	return model.Account{Payer: "the test"}, nil
}

func (r *rig) tools() []tool.Tool {
	type input struct {
		Command tool.Verbatim `json:"command"`
	}
	return []tool.Tool{
		{ToolSpec: model.ToolSpec{Name: "shell"}, Cuttable: true, Run: tool.Typed(func(ctx context.Context, _ tool.Call, in input) tool.Result {
			return r.shell(ctx, string(in.Command))
		})},
		{ToolSpec: model.ToolSpec{Name: "read", Overlaps: true}, ReadOnly: true, Run: func(context.Context, tool.Call) tool.Result {
			return tool.Result{Text: "contents"}
		}},
		{ToolSpec: model.ToolSpec{Name: "buggy"}, Run: func(context.Context, tool.Call) tool.Result { panic("oops") }},
	}
}

// shell knows "sleep SECONDS"; any other command prints itself.
func (r *rig) shell(ctx context.Context, command string) tool.Result {
	r.locked(func() { r.ran = append(r.ran, command) })
	if r.afterShell != nil {
		defer r.afterShell(command)
	}
	var seconds int
	_, _ = fmt.Sscanf(command, "sleep %d", &seconds)
	switch err := sleep(ctx, seconds); {
	case err == nil:
		return tool.Result{Text: command}
	case errors.Is(context.Cause(ctx), tool.ErrCut):
		return tool.Failf("(cut)")
	default:
		return tool.Failf("(stopped)")
	}
}

// Poke is called on the hub's loop as a message is logged.
func (r *rig) Poke() {
	if f := r.onPoke.Swap(nil); f != nil {
		(*f)()
	}
}

func (*rig) Prefetch(string)                                             {}
func (*rig) Recall(context.Context, string, func(int) bool) []search.Hit { return nil }

// A talk is the model's side of one conversation.
type talk struct {
	ctx    context.Context
	rig    *rig
	host   model.Host
	heard  []string // the first message, and each that was steered in
	onHear func(string)
}

func (t *talk) steer() bool {
	blocks := t.host.Steer()
	t.rig.validate(blocks, 0)
	if len(blocks) > 0 {
		t.heard = append(t.heard, textOf(blocks))
		if t.onHear != nil {
			t.onHear(textOf(blocks))
		}
	}
	if t.ctx.Err() == nil {
		t.host.Observe(model.Started{})
	}
	return len(blocks) > 0
}

func (t *talk) call(name, input string) string {
	result := t.host.Call(t.ctx, model.ToolCall{Name: name, Input: json.RawMessage(input)})
	t.steer()
	return result.Text
}

func (t *talk) shell(command string) string {
	return t.call("shell", fmt.Sprintf(`{"command":%q}`, command))
}

// answer ends the turn, and answers whatever is steered in after it alike.
func (t *talk) answer(text string) error {
	for t.ctx.Err() == nil {
		t.host.Observe(model.Said{Text: text})
		t.host.Observe(model.Answered{})
		if !t.steer() {
			return nil
		}
	}
	return t.ctx.Err()
}

func says(text string) func(*talk) error { return func(t *talk) error { return t.answer(text) } }

func runs(command, reply string) func(*talk) error {
	return func(t *talk) error {
		t.shell(command)
		return t.answer(reply)
	}
}

func fails(cause model.Cause, reason string) func(*talk) error {
	return func(*talk) error { return &model.Failure{Cause: cause, Reason: reason} }
}

func (r *rig) check() {
	st, err := store.OpenReader(r.dir, nil)
	r.must(err)
	defer st.Close()
	report, err := st.Check(r.Context(), nil)
	r.must(err)
	if len(report.Faults) > 0 {
		r.Errorf("the chat is not whole: %q", report.Faults)
	}
}

// eventsOf returns the events of one type so far.
func eventsOf[E proto.Event](r *rig) (events []E) {
	synctest.Wait()
	r.locked(func() {
		for _, event := range r.events {
			if e, ok := event.(E); ok {
				events = append(events, e)
			}
		}
	})
	return events
}
