package claudecode

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain lets the test binary stand between mugen and the real Claude Code,
// to play a version that is older, newer or broken.
func TestMain(m *testing.M) {
	quirk, ok := quirks[os.Getenv("CLAUDECODE_TEST_QUIRK")]
	if !ok {
		os.Exit(m.Run())
	}
	claude := exec.Command(os.Args[1], os.Args[2:]...)
	stdin, _ := claude.StdinPipe()
	stdout, _ := claude.StdoutPipe()
	if err := claude.Start(); err != nil {
		panic(err)
	}
	go func() {
		filter(stdin, os.Stdin, quirk.in)
		stdin.Close()
	}()
	filter(os.Stdout, stdout, quirk.out)
	_ = claude.Wait()
}

var quirks = map[string]struct{ in, out func(line string) string }{
	"no rewind":     {in: strings.NewReplacer(`"rewind_conversation"`, `"unheard_of"`).Replace},
	"no initialize": {in: strings.NewReplacer(`"subtype":"initialize"`, `"subtype":"unheard_of"`).Replace},
	"no composing":  {in: strings.NewReplacer(`"client_composed":true,`, ``).Replace},
	"no receipts":   {out: strings.NewReplacer(`command_lifecycle`, `other`, `user_message_uuids`, `others`).Replace},
	"noisy": {out: func(line string) string {
		if !strings.Contains(line, `"message_start"`) {
			return line
		}
		return "not JSON\n\n[1]\n{\"type\":\"assistant\",\"mess\n\xff\xfe\n" +
			`{"type":"novelty","message":"a string","result":7}` + "\n" +
			`{"type":"assistant","aborted":true,"message":{"id":"cut","content":[{"type":"text","text":"Hal"}]}}` + "\n" +
			`{"type":"control_request","request_id":"x","request":{"subtype":"novelty"}}` + "\n" +
			fmt.Sprintf("{\"type\":\"novelty\",\"data\":%q}\n", strings.Repeat("x", 15<<20)) + line
	}},
}

func filter(to io.Writer, from io.Reader, change func(string) string) {
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadString('\n')
		if change != nil {
			line = change(line)
		}
		if _, _ = io.WriteString(to, line); err != nil {
			return
		}
	}
}
