package computer_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"mugen/internal/tool"
)

func writing(path, content string) args { return args{"path": path, "content": content} }

func TestWriteReplacesOnlyTextThatWasShown(t *testing.T) {
	r := newRig(t)
	r.put("f", "one\ntwo\n")
	r.fails("write", writing("f", "new\n"), "not read. Use edit, or write again and keep what should stay. The file now has:\none\ntwo\n")
	r.ok("write", writing("f", "one\n")) // the refusal has shown it
	r.ok("write", writing("f", "1\n"))   // it wrote it
	r.ok("edit", edits("f", "1", "2"))
	r.ok("write", writing("f", "3\n")) // it edited it

	info, err := os.Stat(r.path("f"))
	r.must(err)
	r.put("f", "4\n")
	r.must(os.Chtimes(r.path("f"), info.ModTime(), info.ModTime()))
	r.fails("write", writing("f", "5\n"), "changed since")

	r.put("f", "4\nthe user's\n")
	r.ok("edit", edits("f", "4", "5"))
	r.fails("write", writing("f", "6\n"), "changed since") // an edit does not make up for a read
	r.put("f", "5\nthe user's\n")                          // saved again, the same
	if agents := r.run(t.Context(), "write", writing("f", "7\n"), tool.Call{Workspace: "BraveOtter"}); agents.Failed {
		t.Errorf("an agent cannot make a file of its own: %s", agents.Text)
	}
	if agents := r.run(t.Context(), "write", writing(r.path("f"), "7\n"), tool.Call{Workspace: "BraveOtter"}); !agents.Failed {
		t.Error("what the chat was shown counts for an agent")
	}
	r.must(os.Symlink("f", r.path("link")))
	r.ok("write", writing("link", "8\n"))

	r.put("blank", "\n")
	r.ok("write", writing("blank", "text"))
	r.put("same", "text")
	r.ok("write", writing("same", "text"))
}

func TestWriteOverALargeFile(t *testing.T) {
	r := newRig(t)
	content := numbered(5000) // two pages
	r.put("f", content)
	r.ok("read", args{"path": "f", "offset": 3000})
	r.ok("read", args{"path": "f", "limit": 1000})
	for range 2 {
		r.fails("write", writing("f", "short\n"), "only a part of it. Use edit, or read all of it first.")
	}
	r.ok("read", args{"path": "f", "offset": 1001})
	r.ok("write", writing("f", content+"mine\n"))

	r.put("f", content+"mine\nthe user's\n")
	r.fails("write", writing("f", content+"mine too\n"), "\n-the user's\n")
	r.ok("write", writing("f", content+"mine too\nthe user's\n"))
}

func TestOnlyTheOldestFilesAreForgotten(t *testing.T) {
	r := newRig(t)
	r.put("f", "text")
	read := func(agent int) {
		r.run(t.Context(), "read", args{"path": r.path("f")}, tool.Call{Workspace: fmt.Sprint("agent", agent)})
	}
	const agents = 5000
	for agent := range agents {
		read(agent)
	}
	for _, agent := range []int{0, agents - 1000} {
		result := r.run(t.Context(), "write", writing(r.path("f"), "new"), tool.Call{Workspace: fmt.Sprint("agent", agent)})
		if result.Failed != (agent == 0) {
			t.Errorf("agent %d: %s", agent, result.Text)
		}
	}
}

func TestCredentialsSurviveChangesAroundThem(t *testing.T) {
	const key, token = "sk-test-api-0123456789", "token-test-9876543210"
	t.Setenv("ANTHROPIC_API_KEY", key)
	t.Setenv("CLAUDE_CODE_OAUTH_TOKEN", token)
	r := newRig(t)
	r.put("f", "KEY="+key+"\r\nTOKEN="+token+"\r\nMODE=api\r\n")
	shown := r.ok("read", args{"path": "f"})
	shown += r.ok("write", writing("f", "TOKEN=[redacted]\nKEY=[redacted]\nMODE=api\n"))
	shown += r.ok("edit", edits("f", "KEY=[redacted]\n", "export API_KEY='[redacted]'\n"))
	shown += r.ok("edit", args{"path": "f", "old": "api", "new": "web", "all": true})
	shown += r.fails("edit", edits("f", "sk-test", "x"), "not found")
	shown += r.fails("edit", edits("f", "export api_key", "x"), "API_KEY='[redacted]'")
	r.fails("edit", edits("f", "MODE=web", "MODE=[redacted]"), "placeholder")
	r.fails("write", writing("copy", "KEY=[redacted]\n"), "placeholder")
	r.contains(r.ok("edit", edits("f", "TOKEN=[redacted]", "TOKEN=[redacted]")), "still has the credential")
	r.equal(r.get("f"), "TOKEN="+token+"\r\nexport API_KEY='"+key+"'\r\nMODE=web\r\n")
	r.contains(r.ok("edit", edits("f", "TOKEN=[redacted]\n", "")), "\n-TOKEN=[redacted]")

	// A page, and a long line of a diff, end inside the key.
	r.put("long", strings.Repeat("x", 29_490)+key+"\n")
	shown += r.ok("read", args{"path": "long"})
	r.put("long", "a"+strings.Repeat("x", 7985)+" key="+key+"\n")
	shown += r.ok("edit", edits("long", "a", "b"))
	if strings.Contains(shown, key[:6]) || strings.Contains(shown, token[:8]) {
		t.Error("part of a credential got out")
	}
}
