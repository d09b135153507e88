package plain

import (
	"fmt"
	"io"
	"strings"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/sys/safetext"
	"mugen/internal/ui/command"
)

// A printer writes the chat to out, and all else to err.
type printer struct {
	out, err io.Writer
	entries  bool // print what is logged
	users    bool // the user's own messages too
	streams  bool // print a reply's lines as they come

	broken   error           // why out can no longer be written
	prompted bool            // the cursor is after the prompt
	reply    strings.Builder // as streamed so far
	printed  int             // how much of reply
}

func (p *printer) print(text string) {
	if p.broken == nil {
		p.endPrompt()
		_, p.broken = fmt.Fprintln(p.out, safetext.Clean(text))
	}
}

func (p *printer) warn(text string) { p.say("mugen: " + text) }

func (p *printer) say(text string) {
	p.endPrompt()
	fmt.Fprintln(p.err, safetext.Clean(text))
}

func (p *printer) endPrompt() {
	if p.prompted {
		fmt.Fprintln(p.err)
		p.prompted = false
	}
}

func (p *printer) prompt() {
	if !p.prompted {
		fmt.Fprint(p.err, "λ ")
		p.prompted = true
	}
}

func (p *printer) event(event proto.Event) {
	switch e := event.(type) {
	case proto.Notice:
		p.warn(e.Text)
	case proto.Delta:
		if p.streams && e.Agent == "" && !e.Thinking {
			p.stream(e.Text)
		}
	case proto.Void:
		if e.Agent == "" {
			p.endStream()
		}
	}
}

func (p *printer) logged(agent string, m chat.Message) {
	switch {
	case !p.entries:
	case agent != "":
		if m.Kind == chat.Tool {
			p.print("[" + agent + "] " + m.Shown())
		}
	case m.Kind == chat.Reply:
		if rest, _ := strings.CutPrefix(m.Shown()+"\n", p.endStream()); rest != "" {
			p.print(strings.TrimSuffix(rest, "\n"))
		}
	case m.Kind != chat.User || p.users:
		p.print(m.Shown())
	}
}

// stream prints the lines of a reply that a delta completes.
func (p *printer) stream(delta string) {
	if p.reply.Len() == 0 {
		delta = strings.TrimLeft(delta, " \n")
		if delta == "" {
			return
		}
		p.reply.WriteString(string(chat.Reply) + ": ")
	}
	p.reply.WriteString(delta)
	// Blank lines wait for what follows them, since the logged reply is trimmed.
	unprinted := p.reply.String()[p.printed:]
	if end := strings.LastIndexByte(strings.TrimRight(unprinted, " \n"), '\n'); end >= 0 {
		p.print(unprinted[:end])
		p.printed += end + 1
	}
}

// endStream returns what was printed of the reply.
func (p *printer) endStream() (printed string) {
	printed, p.printed = p.reply.String()[:p.printed], 0
	p.reply.Reset()
	return printed
}

// changed tells of what the full screen shows under the chat.
func (p *printer) changed(old, now proto.Status) {
	if turn := now.Turn; turn.Phase != old.Turn.Phase || !turn.Until.Equal(old.Turn.Until) {
		switch turn.Phase {
		case proto.Retrying:
			p.say(fmt.Sprintf("The AI service is busy: asking again in %.0f s.", max(time.Until(turn.Until).Seconds(), 1)))
		case proto.AwaitingSummaries:
			p.warn("waiting a moment for the summaries to catch up")
		}
	}
	if now.DiskFault != "" && old.DiskFault == "" {
		p.warn(now.DiskFault)
	}
	if now.SummaryFault != "" && old.SummaryFault == "" {
		p.warn("summaries are delayed: " + now.SummaryFault)
	}
	if p.streams && len(now.Waiting) > len(old.Waiting) {
		p.warn("your message waits for the running turn; /now sends it at once")
	}
}

func (p *printer) show(outcome command.Outcome) {
	if outcome.Text != "" {
		p.print(strings.TrimRight(outcome.Text, "\n"))
	}
	for _, hit := range outcome.Hits {
		p.print(hit.String())
	}
}
