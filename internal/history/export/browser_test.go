package export_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"mugen/internal/testkit"

	"github.com/tidwall/gjson"
)

// A browser is headless Chromium showing one file, driven over its DevTools pipe.
type browser struct {
	t       *testing.T
	out     *os.File
	in      *bufio.Reader
	session string
	calls   int
}

const hangGuard = 3 * time.Minute

func browse(t *testing.T, path string) *browser {
	testkit.Needs(t, "chromium")
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH")
	}
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--disable-gpu",
		"--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirIn, out, err := os.Pipe()
	check(t, err)
	in, theirOut, err := os.Pipe()
	check(t, err)
	cmd.ExtraFiles = []*os.File{theirIn, theirOut}
	cmd.Stderr = new(strings.Builder) // Wait then waits for the child processes too, which write in the profile
	cmd.WaitDelay = hangGuard
	check(t, cmd.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		out.Close() // which ends the browser
		_ = cmd.Wait()
		in.Close()
	})
	check(t, in.SetReadDeadline(time.Now().Add(hangGuard)))

	b := &browser{t: t, out: out, in: bufio.NewReader(in)}
	target := b.call("Target.createTarget", `{"url":"about:blank"}`).Get("targetId").Raw
	b.session = b.call("Target.attachToTarget", `{"flatten":true,"targetId":`+target+`}`).Get("sessionId").Str
	b.call("Runtime.enable", "{}")
	b.call("Log.enable", "{}")
	b.call("Page.navigate", fmt.Sprintf(`{"url":%q}`, &url.URL{Scheme: "file", Path: path}))
	b.until(`document.querySelector("#status")?.textContent`)
	return b
}

// call fails the test if the page has thrown, or broken its content policy, meanwhile.
func (b *browser) call(method, params string) gjson.Result {
	b.t.Helper()
	b.calls++
	fmt.Fprintf(b.out, "{\"id\":%d,\"sessionId\":%q,\"method\":%q,\"params\":%s}\x00", b.calls, b.session, method, params)
	for {
		text, err := b.in.ReadString(0)
		if err != nil {
			b.t.Fatalf("%s %s: %v", method, params, err)
		}
		message := gjson.Parse(text)
		if message.Get("error").Exists() || strings.Contains(text, `"exceptionDetails"`) || message.Get("params.entry.level").Str == "error" {
			b.t.Fatalf("%s %s: %s", method, params, text)
		}
		if message.Get("id").Int() == int64(b.calls) {
			return message.Get("result")
		}
	}
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	return b.call("Runtime.evaluate", fmt.Sprintf(`{"expression":%s,"returnByValue":true}`, must(json.Marshal(expression)))).Get("result.value").String()
}

func (b *browser) until(condition string) {
	b.t.Helper()
	for b.eval("Boolean("+condition+")") != "true" {
		time.Sleep(10 * time.Millisecond)
	}
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Fatalf("%s is %q, want %q", expression, got, want)
	}
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		b.call("Input.dispatchKeyEvent", fmt.Sprintf(`{"type":"keyDown","key":%q}`, key))
	}
}

// filter types a query and waits for the status line to start with want.
func (b *browser) filter(query, want string) {
	b.t.Helper()
	b.eval(`document.activeElement.blur()`)
	b.press("/")
	b.call("Input.insertText", fmt.Sprintf(`{"text":%q}`, query))
	b.until(fmt.Sprintf(`document.querySelector("#status").textContent.startsWith(%q)`, want))
}
