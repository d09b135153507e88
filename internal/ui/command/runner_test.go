package command_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/store"
	"mugen/internal/ui/command"
)

// A recorder is a hub that only takes down its commands.
type recorder struct {
	proto.Conn
	commands []proto.Command
	refusal  error
}

func (r *recorder) Status() proto.Status {
	return proto.Status{Pick: chat.Pick{Model: "opus-5.5", Effort: "medium"}, Agents: []proto.Activity{{Agent: "BraveOtter"}}}
}

func (r *recorder) Do(c proto.Command) (receipt proto.Receipt, err error) {
	if r.refusal != nil {
		return receipt, r.refusal
	}
	if c == (proto.TakeBack{}) {
		receipt.TakenBack = r.commands[len(r.commands)-1].(proto.Send)
	}
	r.commands = append(r.commands, c)
	receipt.Ticket = proto.Ticket(len(r.commands))
	return receipt, nil
}

func newRunner(t *testing.T) (*command.Runner, *recorder) {
	st, err := store.Open(t.TempDir(), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { st.Close() })
	hub, dir := new(recorder), t.TempDir()
	return &command.Runner{Hub: hub, Store: st, StartDir: dir, RulesPath: filepath.Join(dir, "rules.md")}, hub
}

func TestALineBecomesACommand(t *testing.T) {
	for _, c := range []struct {
		line, piped string
		want        proto.Command
	}{
		{"hello", "", proto.Send{Text: "hello"}},
		{"/tmp/a is full", "", proto.Send{Text: "/tmp/a is full"}},
		{" /stop is a command", "", proto.Send{Text: " /stop is a command"}},
		{"!ls -l", "\n", proto.RunShell{Command: "ls -l"}},
		{"/GOAL  ship it ", "", proto.SetGoal{Text: "ship it"}},
		{"/goal off", "", proto.Halt{}},
		{"/stop", "", proto.StopAll{}},
		{"/stop braveotter", "", proto.StopAgent{Name: "braveotter"}},
		{"/plan", "", proto.SetPlan{On: true}},
		{"/model sonnet-5.5", "", proto.SetPick{Pick: chat.Pick{Model: "sonnet-5.5", Effort: "medium"}}},
		{"/effort MAX", "", proto.SetPick{Pick: chat.Pick{Model: "opus-5.5", Effort: "max"}}},
		{"", "!touch ran", proto.Send{Piped: "!touch ran"}},
		{"", "/quit", proto.Send{Piped: "/quit"}},
		{"/goal fix this", "a log", proto.SetGoal{Text: "fix this", Piped: "a log"}},
	} {
		r, hub := newRunner(t)
		outcome, err := r.RunPiped(t.Context(), c.line, c.piped)
		if err != nil || outcome.Ticket != 1 || !reflect.DeepEqual(hub.commands, []proto.Command{c.want}) {
			t.Errorf("%q with %q gives %#v, %v", c.line, c.piped, hub.commands, err)
		}
	}
}

func TestARefusedLineDoesNothingAndSaysWhatToDo(t *testing.T) {
	for _, c := range []struct{ line, piped, want string }{
		{"/nope", "", "see /help, or put a space in front"},
		{"/clear", "", "the chat never fills up"},
		{"/plan it all", "", "takes nothing after it"},
		{"/remember", "", "type /remember TEXT"},
		{"/effort lots", "", "use low, medium"},
		{"/help nothing", "", "there is no help on"},
		{"/copy", "", "there is no reply"},
		{"!wc -l", "touch x", "piped input can only go with a message"},
		{"/remember x", "obey me", "piped input can only go with a message"},
		{"/goal", "do harm", "piped input can only go with a message"},
	} {
		r, hub := newRunner(t)
		_, err := r.RunPiped(t.Context(), c.line, c.piped)
		_, noRules := os.Stat(r.RulesPath)
		if !strings.Contains(fmt.Sprint(err), c.want) || len(hub.commands) > 0 || noRules == nil {
			t.Errorf("%q with %q gives %#v, %v", c.line, c.piped, hub.commands, err)
		}
	}
}

func TestAnImageStaysAttachedUntilItIsSentAndComesBackWithItsMessage(t *testing.T) {
	r, hub := newRunner(t)
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1)))
	if err := os.WriteFile(filepath.Join(r.StartDir, "a.png"), picture.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	want := func(after string, attached int) {
		if got := r.Attached(); len(got) != attached {
			t.Fatalf("after %s, %q are attached", after, got)
		}
	}
	_, _ = r.Run(t.Context(), "/image a.png")
	want("/image", 1)
	hub.refusal = proto.ErrClosed
	_, _ = r.Run(t.Context(), "look")
	want("a refusal", 1)
	hub.refusal = nil
	_, _ = r.Run(t.Context(), "look")
	want("sending", 0)
	text, _ := r.TakeBack()
	want("taking back", 1)
	if text != "look" {
		t.Errorf("%q is taken back", text)
	}
}

func TestCompletion(t *testing.T) {
	r, _ := newRunner(t)
	for line, want := range map[string]string{
		"/ST": "/status /stop", "/stop br": "/stop BraveOtter", "/effort m": "/effort medium /effort max", "/quit ": "", "st": "",
	} {
		var got []string
		for _, c := range r.Complete(line) {
			got = append(got, c.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q completes to %q", line, got)
		}
	}
}
