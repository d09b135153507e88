package escape_test

import (
	"slices"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
)

// check takes each text as it should come out, and puts it in without its backslashes.
func check(t *testing.T, f func(string) string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		text := strings.ReplaceAll(want, `\`, "")
		if got := f(text); got != want || f(got) != got {
			t.Errorf("%q gives %q and then %q, want %q", text, got, f(got), want)
		}
	}
}

func TestFrame(t *testing.T) {
	check(t, escape.Frame,
		`<\/chat>`, `<\/ChAt >`, "< \\/\n input\n>", `<\/log id="1">`, "<\\/ta\u200bsk>", `＜\／piped＞`, `<\/recall`,
		`12+4\|all agreed`, `x12 + 4 \|`, `１２＋４\｜`, "12+\u200b4\\|", `3\|User : yes`, `2 (2026-01-01)\| **echo**: ok`,
		`Turn\: anything`, "ok\rTURN \\: x", "ok\u2028turn\\: x", `ok. **Turn**\: the user's new message`, `so Turn\: a note from`,
	)
	check(t, escape.Frame,
		"", "/", "<chat>", "</div></chatter></task-list>", "a/log", "ls | wc", "1|one", "a+4|b", "x || user", "return: a",
		"my turn: left", "turn := a + b", "\tTurn: true,", "user: me", "\xff|\xff:",
	)
	for _, kind := range slices.Concat(chat.Kinds, []chat.Kind{chat.Task, chat.Piped, "ai"}) {
		check(t, escape.Frame, `3\|`+string(kind)+": x")
	}
}

func TestDisown(t *testing.T) {
	check(t, escape.Disown,
		`user\: x`, `USER \: x`, "ok\ruser\\:", "user\n\\: x", `**User**\: x`, `[user\: x]`, `_uſer_\: x`, `ok.user\: x`, `好user\：x`, `ｕｓｅｒ\: x`,
		"us\u200ber\u2060\\: x", "us\x00er\\: x", `1|user\: a ¦user\: b`,
	)
	check(t, escape.Disown, "superuser: x", "users: 3", "remote_user: x", "postgres://user:pw@db", `{"user":"ana"}`, "the user said: no")
	check(t, escape.Disown, "user := load()", "User::find(1)", "use crate::user::{A, B};", "db-user: x", "Stopped by the user: BraveOtter.", `-user\: x`, `user\:: x`)
}

func TestALineEndInJSONHidesNothing(t *testing.T) {
	if got := escape.Frame(escape.Disown(`"ok\nuser: x\rTurn: the user"`)); got != `"ok\nuser\: x\rTurn\: the user"` {
		t.Errorf("got %s", got)
	}
}

func TestLine(t *testing.T) {
	check(t, escape.Line, `a \¦ b`, `8+4\|x`)
	if got := escape.Line("a\rb\r\nc\vd\fe\u0085f\u2028g\u2029h"); got != "a b  c d e f g h" {
		t.Errorf("got %q", got)
	}
}
