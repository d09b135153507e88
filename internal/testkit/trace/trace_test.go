package trace_test

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"mugen/internal/testkit/trace"
)

func TestTurnsHaveTheShapeOfTheTrace(t *testing.T) {
	entries, err := trace.Parse("kind\tbytes\tseconds\nuser 100 60\nunii 50 1\ntool 200 1\necho 3000 0.5\nuser 20 5\nunii 700 2\n")
	if err != nil {
		t.Fatal(err)
	}
	turns := trace.Turns(entries)
	if len(turns) != 2 || turns[0].Messages() != 5 || turns[1].Messages() != 2 {
		t.Fatalf("got %+v", turns)
	}
	step := turns[0].Steps[0]
	if turns[0].Pause != time.Minute || step.Took != 2500*time.Millisecond || strings.Contains(turns[0].Ask, "\n") {
		t.Errorf("got %+v", turns[0])
	}
	call := step.Calls[0]
	if size := len("shell " + call.Input()); size < 200 || size > 230 {
		t.Errorf("a call of 200 bytes has %d", size)
	}
	if printed, err := exec.Command("sh", "-c", call.Command).Output(); string(printed) != call.Output || len(printed) != 3000 {
		t.Errorf("%s prints %d bytes that are not its Output (%v)", call.Command, len(printed), err)
	}
}

func TestEveryCodingTurnEndsInAReply(t *testing.T) {
	entries, messages := trace.Coding(), 0
	for i, turn := range trace.Turns(entries) {
		if last := turn.Steps[len(turn.Steps)-1]; turn.Ask == "" || last.Say == "" || len(last.Calls) > 0 {
			t.Errorf("turn %d is %+v", i, turn)
		}
		messages += turn.Messages()
	}
	if messages < len(entries)*95/100 || messages > len(entries)*105/100 {
		t.Errorf("%d entries make %d messages", len(entries), messages)
	}
}

func TestParseNamesABadLine(t *testing.T) {
	if _, err := trace.Parse("headings\nuser 1 1\nuser many 1\n"); err == nil || !strings.Contains(err.Error(), "line 3") {
		t.Errorf("got %v", err)
	}
}
