package scenario_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit"
	"mugen/internal/testkit/fakeapi"
	"mugen/internal/testkit/sshd"
	"mugen/internal/tool/device"
)

func TestWorkingOnASecondDeviceAndLosingTheLink(t *testing.T) {
	onBoth(t, func(u *user) {
		far, name := sshd.Start(u, testkit.Binary(u)), device.LocalName()+"-2"
		u.export("MUGEN_SSH=" + far.SSH)
		u.wantIn(u.run("", "device", "add", "far"), "Added "+name)
		notes := filepath.Join(far.Home, "notes.txt")
		u.write(notes, "one\ntow\n")

		mugen := u.start()
		u.api.Script(fakeapi.Turn, call("edit", object{"device": name, "edits": []object{{"path": "~/notes.txt", "old": "tow", "new": "two"}}}))
		mugen.ask("fix the typo over there")
		if got := u.read(notes); got != "one\ntwo\n" {
			u.Fatalf("the far file has %q, after %q", got, u.logged(chat.Echo))
		}

		pids := filepath.Join(far.Home, "pids")
		u.api.Script(fakeapi.Turn,
			call("shell", object{"device": name, "command": "echo $$ >> ~/pids; exec sleep 3600"}),
			call("shell", object{"device": name, "command": "cat ~/notes.txt"}))
		mugen.send("build it there")
		mugen.until("the far command", func() bool { return len(lines(pids)) == 1 })
		u.wantIn(u.lastRequest(fakeapi.Turn).Opening(), "Devices open now:\n- "+device.LocalName()+"\n- "+name+"\n")
		far.Pull()
		pid, err := strconv.Atoi(strings.TrimSpace(lines(pids)[0]))
		u.must(err)
		u.awaitGone(process{pid: pid})
		mugen.finish(0)

		echoes := u.logged(chat.Echo)
		u.wantIn(echoes[1], "Lost the link to "+name)
		u.wantIn(echoes[2], "one\ntwo\n")
		if runs := len(lines(pids)); runs != 1 {
			u.Errorf("the cut command ran %d times", runs)
		}
	})
}
