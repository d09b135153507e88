package scenario_test

import (
	"io/fs"
	"path/filepath"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/testkit/fakeapi"
)

func TestTheDataDirIsPrivateAndHoldsNoCredential(t *testing.T) {
	onBoth(t, func(u *user) {
		credentials := []string{fakeapi.Key, fakeapi.PlanToken}
		u.export("ANTHROPIC_API_KEY="+fakeapi.Key, "CLAUDE_CODE_OAUTH_TOKEN="+fakeapi.PlanToken, "MUGEN_JOBS=1")
		u.write(filepath.Join(u.home, "profile"), "export KEY="+fakeapi.Key+" TOKEN="+fakeapi.PlanToken+"\n")
		u.api.Script(fakeapi.Turn,
			fakeapi.Shell("env > ~/turn.env"),
			fakeapi.Shell("seq 10000; cat ~/profile; seq 10000"), // long enough to be saved in a file
			call("read", object{"path": "~/profile"}),
			call("spawn", object{"tasks": []string{"look around"}}))
		u.api.Script(fakeapi.Agent, fakeapi.Shell("env > ~/agent.env; cat ~/profile"))
		printed := u.run("!env > ~/own.env; cat ~/profile\nmy key is " + fakeapi.Key + "\n/remember Be brief.\n/find key\n/tree\n")
		u.wantNotIn(printed, credentials...)
		u.wantIn(u.logged(chat.Echo)[3], "KEY=[redacted] TOKEN=[redacted]")
		for _, name := range []string{"turn.env", "agent.env", "own.env"} {
			environment := u.read(filepath.Join(u.home, name))
			u.wantIn(environment, "HOME="+u.home)
			u.wantNotIn(environment, credentials...)
		}

		var names string
		u.must(filepath.WalkDir(u.path(""), func(path string, entry fs.DirEntry, err error) error {
			u.must(err)
			info, err := entry.Info()
			u.must(err)
			want := fs.ModeDir | 0o700
			if !entry.IsDir() {
				want = 0o600
				u.wantNotIn(path+":\n"+u.read(path), credentials...)
			}
			names += path + "\n"
			if info.Mode() != want {
				u.Errorf("%s has mode %v", path, info.Mode())
			}
			return nil
		}))
		u.wantIn(names, "/output/", "/docs/agent/", "search.db", "tree.html", "rules.md")
	})
}
