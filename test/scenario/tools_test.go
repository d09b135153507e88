package scenario_test

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/sshd"
	"mugen/internal/tool/device"
)

// results has the model make each reply in one turn, and returns the calls' results.
func (r *running) results(replies ...fakeapi.Reply) []string {
	r.u.Helper()
	r.u.api.Script(fakeapi.Turn, replies...)
	r.ask("go on")
	echoes := r.u.logged(chat.Echo)
	return echoes[len(echoes)-len(replies):]
}

func (u *user) wantFile(path, want string) {
	u.Helper()
	if got := u.read(path); got != want {
		u.Errorf("%s has %q, want %q", path, got, want)
	}
}

func TestAnArgumentIsHonouredOrRefusedByName(t *testing.T) {
	onBoth(t, func(u *user) {
		notes := u.path("work/main/notes")
		u.write(notes, "one\ntwo\n")
		cases := []struct{ tool, input, want string }{
			{"read", `{"path":"notes","offset":"2"}`, "[lines 2-2 of 2]"},
			{"read", `{"path":"notes","offset":2.0}`, "[lines 2-2 of 2]"},
			{"edit", `{"edits":"[{\"path\":\"notes\",\"old\":\"one\",\"new\":\"1\"}]"}`, "+1"},
			{"edit", `{"edits":{"path":"notes","old":"two","new":"2"}}`, "+2"},
			{"edit", `{"path":"notes","old":"2","new":"3"}`, "+3"},
			{"edit", `{"path":"notes","old":"3","new":4.0}`, "new must be a string"},
			{"write", `{"path":"notes","content":"more\n","append":true}`, `no argument "append"`},
			{"write", `{"path":"json","content":"{\"a\": 1.10}"}`, `+{"a": 1.10}`},
			{"shell", `{"command":"pwd","cwd":"/usr"}`, `no argument "cwd"`},
			{"shell", `{"command":"pwd","devcie":"pi"}`, "did you mean device?"},
			{"read", `{"file_path":"notes"}`, "did you mean path?"},
			{"zoom", `{"id":0.0}`, "user: go on"},
			{"date", `{"id":"0"}`, time.Now().UTC().Format("2006-")},
			{"search", `{"query":"go","kind":"user"}`, `no argument "kind"`},
			{"spawn", `{"tasks":["dig"],"model":"haiku"}`, `no argument "model"`},
		}
		var replies []fakeapi.Reply
		for _, c := range cases {
			replies = append(replies, fakeapi.Call(c.tool, c.input))
		}
		for i, got := range u.start().results(replies...) {
			if c := cases[i]; !strings.Contains(got, c.want) {
				u.Errorf("%s %s gave %q, want %q", c.tool, c.input, got, c.want)
			}
		}
		u.wantFile(notes, "1\n3\n")
	})
}

func TestWriteKeepsWhatTheUserAddedSinceTheRead(t *testing.T) {
	onBoth(t, func(u *user) {
		list, other := u.path("work/main/list"), u.path("work/main/other")
		u.write(list, "milk\n")
		u.write(other, "never seen\n")
		mugen := u.start()
		mugen.results(call("read", object{"path": "list"}))
		u.write(list, "milk\neggs\n")

		refusal := mugen.results(call("write", object{"path": "list", "content": "milk\nbread\n"}))[0]
		u.wantFile(list, "milk\neggs\n")
		u.wantIn(refusal, "changed since", "eggs")
		mugen.results(call("write", object{"path": "list", "content": "milk\neggs\nbread\n"}))
		u.wantFile(list, "milk\neggs\nbread\n")

		// The model wrote this call before it had the result of the read.
		mugen.results(call("read", object{"path": "other"}).Call("write", `{"path":"other","content":"gone"}`))
		u.wantFile(other, "never seen\n")
	})
}

func TestAPlaceholderNeverReplacesTheKey(t *testing.T) {
	onOne(t, "api", func(u *user) {
		env := u.path("work/main/.env")
		u.write(env, "KEY="+fakeapi.Key+"\n")
		got := u.start().results(
			call("read", object{"path": ".env"}),
			call("write", object{"path": ".env", "content": "KEY=[redacted]\nDEBUG=1\n"}),
			fakeapi.Shell("echo 'KEY=[redacted]' > .env"))
		u.wantFile(env, "KEY="+fakeapi.Key+"\nDEBUG=1\n")
		u.wantIn(got[1], "\n KEY=[redacted]\n+DEBUG=1")
		u.wantIn(got[2], "error: ", "placeholder")
	})
}

func TestADeviceGuardsFilesAndReportsOutcomes(t *testing.T) {
	onOne(t, "api", func(u *user) {
		far, name := sshd.Start(u, testkit.Binary(u)), device.LocalName()+"-2"
		u.export("MUGEN_SSH=" + far.SSH)
		u.run("", "device", "add", "far")
		env := filepath.Join(far.Home, ".env")
		u.write(env, "KEY="+fakeapi.Key+"\n") // which the far mugen does not know for a credential
		mugen := u.start()
		got := mugen.results(
			call("write", object{"device": name, "path": "~/.env", "content": "DEBUG=1\n"}),
			call("write", object{"device": name, "path": "~/.env", "content": "KEY=[redacted]\nDEBUG=1\n"}),
			call("edit", object{"device": name, "path": "~/.env", "old": "KEY=", "new": "DEBUG=1\nKEY="}),
			call("shell", object{"device": name, "command": "pwd", "cwd": "/usr"}),
			call("shell", object{"device": name, "command": "exit 7", "timeout": "60"}))
		mugen.finish(0)
		u.wantFile(env, "DEBUG=1\nKEY="+fakeapi.Key+"\n")
		u.wantIn(got[0], "error: ", "KEY=[redacted]")
		u.wantIn(got[1], "error: ", "placeholder")
		u.wantIn(got[3], `no argument "cwd"`)
		shown, _ := u.program("grep", "-rh", `"outcome"`, u.path("")).Output()
		u.wantIn(string(shown), `"verdict":"failed","exit":7`, `"changes":{"files":1,"added":1,"removed":0}`)
	})
}

func TestAPathIsExpandedAndANearMissExplained(t *testing.T) {
	onOne(t, "api", func(u *user) {
		got := u.start().results(
			call("write", object{"path": "$HOME/.toolrc", "content": "\tit’s on\n"}),
			call("edit", object{"edits": []object{{"path": "$HOME/.toolrc", "old": "    it's on", "new": "off"}}}))
		if !strings.Contains(got[1], "\tit’s on") {
			u.Errorf("the near miss gave %q", got[1])
		}
		u.wantIn(got[0], "+++ "+u.home+"/.toolrc\n")
		u.wantFile(filepath.Join(u.home, ".toolrc"), "\tit’s on\n")
	})
}

func TestOutputIsLoggedAsATerminalShowsIt(t *testing.T) {
	onOne(t, "api", func(u *user) {
		const progress = `for round in 1 2 3; do printf '\r\033[32mfetching %s of 1500\033[0m' $(seq 1500); printf '\nresult %s\n' $round; done`
		u.api.Script(fakeapi.Turn, fakeapi.Shell(progress))
		u.run("!" + progress + "\ngo\n")
		want := regexp.MustCompile(`^(fetching 1500 of 1500\nresult \d\n){3}\(exit 0`)
		if echoes := u.logged(chat.Echo); len(echoes) != 2 || !want.MatchString(echoes[0]) || !want.MatchString(echoes[1]) {
			u.Errorf("logged %.200q", echoes)
		}
	})
}

func TestACommandThatEndedWhileMugenWasSuspendedDidNotTimeOut(t *testing.T) {
	onOne(t, "api", func(u *user) {
		const timeout = time.Second
		// Several at once, since a lost race shows only most of the time.
		var users []*user
		var mugens []*running
		for range 4 {
			each := newUser(u.T, "api")
			each.api.Script(fakeapi.Turn, call("shell", object{"command": "kill -STOP $PPID; touch ended; exit 3", "timeout": timeout.Seconds()}))
			mugen := each.start()
			mugen.send("go")
			users, mugens = append(users, each), append(mugens, mugen)
		}
		for i, each := range users {
			mugens[i].until("the command's end", func() bool {
				_, err := os.Stat(each.path("work/main/ended"))
				return err == nil
			})
		}
		time.Sleep(timeout + timeout/2) // the real clock has to pass the deadline
		for _, mugen := range mugens {
			u.must(mugen.cmd.Process.Signal(syscall.SIGCONT))
			u.wantIn(mugen.finish(0), "(exit 3 in ")
		}
	})
}

func TestAnImageIsAttachedByItsPathAsTerminalsDropIt(t *testing.T) {
	onOne(t, "api", func(u *user) {
		picture := photo(8, 8)
		for name, dropped := range map[string]string{
			"photo (2).png": `photo\ \(2\).png `,
			"Ana's.png":     `'Ana'\''s.png'`,
			"a $b.png":      `"a \$b.png"`,
			"é 1.png":       "file://" + u.home + "/%C3%A9%201.png",
			`it's a\b.png`:  `it's a\b.png`,
		} {
			u.write(filepath.Join(u.home, name), picture)
			if got := u.try("/image " + dropped + "\n"); !strings.Contains(got.stdout, "will go with your next message") {
				u.Errorf("%s gave %s%s", dropped, got.stdout, got.stderr)
			}
		}
		u.wantIn(u.run(`/image photo\ \(2\).png é\ 1.png`+"\nlook\n"), "2 images")
	})
}

// photo returns a JPEG so grainy that it is still heavy once it is scaled down.
func photo(width, height int) string {
	img := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range img.Y {
		img.Y[i] = byte(i%width/40 + i/width/30 + random.IntN(128))
	}
	var encoded bytes.Buffer
	_ = jpeg.Encode(&encoded, img, &jpeg.Options{Quality: 85}) // a buffer takes every write
	return encoded.String()
}

func TestManyPhotosInOneStepStayUnderAMemoryCap(t *testing.T) {
	needLinux(t)
	onBoth(t, func(u *user) {
		const shown, asked = 20, 22
		u.write(u.path("work/main/0.jpg"), photo(4000, 3000))
		var step fakeapi.Reply
		for i := 1; i <= asked; i++ {
			u.must(os.Link(u.path("work/main/0.jpg"), u.path(fmt.Sprintf("work/main/%d.jpg", i))))
			step = step.Call("read", fmt.Sprintf(`{"path":"%d.jpg"}`, i))
		}
		u.api.Script(fakeapi.Turn, step, fakeapi.Shell("grep VmHWM /proc/$PPID/status"))

		// The cap is mugen's own: Claude Code reserves far more than that at its start.
		uncapped := filepath.Join(u.home, "claude")
		u.must(os.WriteFile(uncapped, []byte("#!/bin/sh\nulimit -S -d $(ulimit -H -d)\nexec '"+testkit.Claude(u)+"' \"$@\"\n"), 0o700))
		u.export("MUGEN_CLAUDE=" + uncapped)
		out, _ := u.program("sh", "-c", `ulimit -S -d 300000; echo look | "$0"`, testkit.Release(u)).CombinedOutput()
		u.wantIn(string(out), "unii: Done.")
		u.Log(regexp.MustCompile(`VmHWM:\s*\d+ kB`).FindString(string(out)), "for a request of", len(u.lastRequest(fakeapi.Turn).Body)>>20, "MB")

		if sent := strings.Count(u.lastRequest(fakeapi.Turn).Body, `"image/jpeg"`); sent != shown {
			u.Errorf("the model was sent %d images, want %d", sent, shown)
		}
		if left := strings.Count(string(out), "1 image left out"); left != asked-shown {
			u.Errorf("%d images are said to be left out", left)
		}
	})
}
