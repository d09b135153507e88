package device_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/sys/proc"
	"mugen/internal/testkit"
	"mugen/internal/testkit/sshd"
	"mugen/internal/tool"
	"mugen/internal/tool/computer"
	"mugen/internal/tool/device"
)

type args = map[string]any

// farName is what the far host is called: it has this computer's host name.
func farName() string { return device.LocalName() + "-2" }

// A rig is a fleet, and a far host that can be added to it.
type rig struct {
	testing.TB
	*sshd.Host
	config device.Config
	fleet  *device.Fleet
}

func newRig(t testing.TB, patience time.Duration) rig {
	r := rig{TB: t, Host: sshd.Start(t, testkit.Binary(t))}
	r.config = device.Config{Dir: t.TempDir(), SSH: r.SSH, Groups: proc.NewGroups(""), Patience: patience}
	t.Cleanup(r.config.Groups.Close)
	local := computer.New(computer.Config{WorkRoot: r.config.Dir, OutputDir: r.config.Dir, Groups: r.config.Groups})
	r.fleet = device.Open(r.config, local.Tools())
	t.Cleanup(r.fleet.Close)
	return r
}

func (r rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func connected(t testing.TB, patience time.Duration) rig {
	r := newRig(t, patience)
	_, err := device.Add(t.Context(), r.config, "far")
	r.must(err)
	return r
}

func (r rig) run(ctx context.Context, name string, input args, call tool.Call) tool.Result {
	call.Input, _ = json.Marshal(input)
	tools := r.fleet.Tools()
	return tools[slices.IndexFunc(tools, func(t tool.Tool) bool { return t.Name == name })].Run(ctx, call)
}

func (r rig) far(name string, input args) tool.Result {
	input["device"] = farName()
	return r.run(r.Context(), name, input, tool.Call{})
}

func (r rig) expect(result tool.Result, failed bool, wants ...string) {
	r.Helper()
	for _, want := range wants {
		if result.Failed != failed || !strings.Contains(result.Text, want) {
			r.Errorf("got %q (failed: %v), want %q (failed: %v)", result.Text, result.Failed, want, failed)
		}
	}
}

// interfere runs a far command that never ends, and calls do once it runs.
func (r rig) interfere(ctx context.Context, do func()) tool.Result {
	once := sync.OnceFunc(do)
	command := "sh -c 'echo $$ >~/pid; echo so far; exec sleep 600' & wait"
	return r.run(ctx, "shell", args{"device": farName(), "command": command}, tool.Call{Output: func(string) { once() }})
}

func (r rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("never: %s; links: %v", what, r.fleet.Links())
		}
	}
}

func (r rig) awaitCommandsEnd() {
	r.Helper()
	pid, err := os.ReadFile(filepath.Join(r.Home, "pid"))
	r.must(err)
	r.eventually("the far command ends", func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(pid))).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}

// mugen runs the real command against the rig's data dir.
func (r rig) mugen(words ...string) tool.Result {
	cmd := exec.Command(testkit.Binary(r), words...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.config.Dir, "MUGEN_DIR=" + r.config.Dir, "MUGEN_SSH=" + r.SSH}
	out, err := cmd.CombinedOutput()
	return tool.Result{Text: string(out), Failed: err != nil}
}

func TestToolsRunWhereTheCallSays(t *testing.T) {
	t.Parallel()
	r := connected(t, 0) // added after the fleet was opened
	r.expect(r.far("write", args{"path": "notes.txt", "content": "one\ntow\n"}), false, "+tow")
	r.expect(r.far("edit", args{"edits": []args{{"path": "notes.txt", "old": "tow", "new": "two"}}}), false, "-tow\n+two")
	if data, _ := os.ReadFile(filepath.Join(r.Home, ".mugen/work/main/notes.txt")); string(data) != "one\ntwo\n" {
		t.Errorf("the far file holds %q", data)
	}
	r.expect(r.run(t.Context(), "read", args{"path": "notes.txt"}, tool.Call{}), true, "no such file")
	r.expect(r.run(t.Context(), "shell", args{"device": strings.ToUpper(device.LocalName()), "command": "pwd"}, tool.Call{}), false, r.config.Dir)
	r.expect(r.run(t.Context(), "shell", args{"device": "far", "command": "pwd; exit 4"}, tool.Call{Workspace: "BraveOtter"}),
		true, ".mugen/work/BraveOtter\n(exit 4")
	r.expect(r.run(t.Context(), "shell", args{"device": "moon", "command": "pwd"}, tool.Call{}),
		true, `no device "moon". Open: `+device.LocalName()+", "+farName()+".")

	var shot bytes.Buffer
	r.must(png.Encode(&shot, image.NewGray(image.Rect(0, 0, 40, 30))))
	r.must(os.WriteFile(filepath.Join(r.Home, "shot.png"), shot.Bytes(), 0o600))
	if result := r.far("read", args{"path": "~/shot.png"}); len(result.Images) != 1 {
		t.Errorf("got %+v", result)
	}
	if _, err := os.Stat(filepath.Join(r.Home, ".mugen/lock")); err == nil {
		t.Error("the far end took its own chat's lock")
	}
	for _, each := range r.fleet.Tools() {
		var schema struct{ Properties map[string]json.RawMessage }
		if json.Unmarshal(each.Schema, &schema) != nil || schema.Properties["device"] == nil || len(schema.Properties) < 2 {
			t.Errorf("%s has the schema %s", each.Name, each.Schema)
		}
	}
}

func TestCutAndStopReachTheFarCommand(t *testing.T) {
	t.Parallel()
	r := connected(t, 0)
	for cause, want := range map[error]string{tool.ErrCut: "so far\n(cut in ", context.Canceled: "so far\n(stopped in "} {
		ctx, cancel := context.WithCancelCause(t.Context())
		r.expect(r.interfere(ctx, func() { cancel(cause) }), true, want)
		r.awaitCommandsEnd()
	}
}

func TestAPulledLink(t *testing.T) {
	t.Parallel()
	r := connected(t, 0)
	r.expect(r.interfere(t.Context(), r.Pull), true, "so far\nLost the link to "+farName())
	r.awaitCommandsEnd()
	r.expect(r.far("shell", args{"command": "echo back"}), false, "back")

	r.Pull()
	r.eventually("the loss shows", func() bool { return !r.fleet.Links()[1].Up })
	r.eventually("it reconnects by itself", func() bool { return r.fleet.Links()[1].Up })
}

func TestAFrozenLink(t *testing.T) {
	t.Parallel()
	r := connected(t, 3*time.Second)
	r.expect(r.far("shell", args{"command": "sleep 4"}), false, "(exit 0") // quiet is not frozen
	var thaw func()
	r.expect(r.interfere(t.Context(), func() { thaw = r.Freeze() }), true, "so far\nLost the link", "no answer")
	r.awaitCommandsEnd()
	thaw()
	r.expect(r.far("shell", args{"command": "echo back"}), false, "back")
}

func TestStopReturnsOnAFrozenLink(t *testing.T) {
	t.Parallel()
	r := connected(t, time.Hour)
	ctx, stop := context.WithCancel(t.Context())
	var thaw func()
	r.expect(r.interfere(ctx, func() { thaw = r.Freeze(); stop() }), true, "so far\n", "did not answer the interrupt")
	thaw()
	r.awaitCommandsEnd()
}

func TestADeadDeviceDelaysNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	r.Freeze()
	r.must(os.WriteFile(filepath.Join(r.config.Dir, "devices.json"), []byte("\uFEFF[{\"destination\": \"far\"}]\r\n"), 0o600))
	r.expect(r.run(t.Context(), "shell", args{"command": "echo here"}, tool.Call{}), false, "here")
	if got := r.fleet.Links()[1]; got != (tool.Link{Name: "far", State: "connecting"}) {
		t.Errorf("got %+v", got)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	r.fleet.AwaitFirstDial(ctx)
	r.expect(r.run(ctx, "shell", args{"device": "far", "command": "true"}, tool.Call{}), true, "The call did not run")

	r.must(os.WriteFile(filepath.Join(r.config.Dir, "devices.json"), []byte("[\n{,"), 0o600))
	r.expect(tool.Result{Text: fmt.Sprint(r.fleet.Links()[1:])}, false, "{far false", "{devices.json false line 2")
	r.expect(r.mugen("device", "rm", "far"), true, "devices.json: line 2")
}

func TestTheRegistryDropsNoKey(t *testing.T) {
	dir := t.TempDir()
	for registry, want := range map[string]string{
		`[{"destination": "far", "port": 2222}]`:          `key "port"`,
		`[{"destination": "far", "destination": "near"}]`: `"destination" is there twice`,
	} {
		if err := os.WriteFile(filepath.Join(dir, "devices.json"), []byte(registry), 0o600); err != nil {
			t.Fatal(err)
		}
		fleet := device.Open(device.Config{Dir: dir, SSH: "/no/such/ssh", Groups: proc.NewGroups("")}, nil)
		link := fleet.Links()[1]
		fleet.Close()
		if link.Name != "devices.json" || !link.Failed || !strings.Contains(link.State, want) {
			t.Errorf("%s gave %+v", registry, link)
		}
	}
}

func TestAnEditedNameKeepsItsAccents(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "devices.json"), []byte(`[{"name": " cafe\u0301 ", "destination": "far "}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	want := []device.Device{{Name: "cafe\u0301", Destination: "far"}}
	if got, err := device.List(dir); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNoDevicesNoGoroutines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // fails if any goroutine is left
		fleet := device.Open(device.Config{Dir: t.TempDir()}, nil)
		fleet.AwaitFirstDial(t.Context())
		if links := fleet.Links(); len(links) != 1 || !links[0].Up {
			t.Errorf("got %v", links)
		}
	})
}

func TestDeviceCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0)
	twinName := device.LocalName() + "-3"
	r.expect(r.mugen("device", "add", "far"), false, "Added "+farName()+" (ssh far)")
	r.expect(r.mugen("device", "add", "far"), false, "Added "+farName()+" (ssh far)")
	r.expect(r.mugen("device", "add", "twin"), false, "Added "+twinName)
	r.expect(r.mugen("device", "add", "stranger"), true, "Permission denied", "ssh-copy-id")
	r.expect(r.mugen("device", "list"), false, "this computer\n", "up  ssh far\n", "up  ssh twin\n")
	r.fleet.AwaitFirstDial(t.Context())
	if links := r.fleet.Links(); len(links) != 3 || !links[1].Up || !links[2].Up {
		t.Errorf("got %v", links)
	}

	r.expect(r.mugen("device", "rm", farName()), false, "Removed")
	r.expect(r.mugen("device", "rm", farName()), true, "there is no device")
	if links := r.fleet.Links(); len(links) != 2 || links[1].Name != twinName {
		t.Errorf("got %v", links)
	}
	r.SSH = "/no/such/ssh"
	r.expect(r.mugen("device", "list"), false, "down", "MUGEN_SSH")
}

func TestAddSaysHowToInstall(t *testing.T) {
	t.Parallel()
	if found, _ := filepath.Glob("/usr/*/bin/mugen"); found != nil || exec.Command("/usr/bin/mugen", "--help").Run() == nil {
		t.Skip("mugen is installed for all users")
	}
	r := newRig(t, 0)
	r.must(os.Remove(filepath.Join(r.Home, "go/bin/mugen")))
	r.expect(r.mugen("device", "add", "far"), true, "mugen is not installed there", "~/.local/bin")
}

func TestADestinationIsNeverAnOption(t *testing.T) {
	config := device.Config{Dir: t.TempDir(), SSH: "/no/such/ssh"}
	for _, destination := range []string{"", "-v", "-oPort=1", "me@-v", "ssh://-v", "a b", "a;b", "$(a)", "a\nb"} {
		if _, err := device.Add(t.Context(), config, destination); err == nil || !strings.Contains(err.Error(), "not an ssh destination") {
			t.Errorf("%q: %v", destination, err)
		}
	}
}

func BenchmarkCall(b *testing.B) {
	r := connected(b, 0)
	for _, place := range [][2]string{{"here", ""}, {"ssh", farName()}} {
		r.run(b.Context(), "write", args{"device": place[1], "path": "f", "content": strings.Repeat("a line of text\n", 200)}, tool.Call{})
		for _, name := range []string{"shell", "read"} {
			b.Run(name+"/"+place[0], func(b *testing.B) {
				for b.Loop() {
					if result := r.run(b.Context(), name, args{"device": place[1], "command": "true", "path": "f"}, tool.Call{}); result.Failed {
						b.Fatal(result.Text)
					}
				}
			})
		}
	}
}
