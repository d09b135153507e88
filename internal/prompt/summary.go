package prompt

import (
	"fmt"
	"slices"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/chat/escape"
	"mugen/internal/model"
)

// groupLines is the size of a block of the summariser's view. Summaries run
// side by side at different places, so fixed groups let them share entries.
const groupLines = 4

const callClip = 1000

// A Summary is what the request for one line of the tree is made from.
type Summary struct {
	Span   chat.Span
	Source string // one message under its label, or two lines
	// Head and Tail are what mugen itself puts around the model's words. A leaf's
	// Head ends with the label of its Source.
	Head, Tail string
	Call       string      // the call that a leaf answers, if it is a result
	Asked      string      // the user's words, if a leaf is the data piped in with them
	Context    []chat.Node // the lines that lead up to it
}

// Limit returns the most bytes that the model should write.
func (s Summary) Limit() int { return chat.MaxLineBytes - len(s.Head) - len(s.Tail) }

// Blocks returns the message that asks for the line.
func (s Summary) Blocks() []model.Block {
	blocks, rest := []model.Block{text("<chat>\n")}, ""
	for group := range slices.Chunk(s.Context, groupLines) {
		var b strings.Builder
		for _, node := range group {
			b.WriteString(node.Render() + "\n")
		}
		if len(group) < groupLines {
			rest = b.String()
		} else {
			blocks = append(blocks, text(b.String()))
		}
	}
	blocks[len(blocks)-1].Mark = true
	return append(blocks, text(rest+"</chat>\n\n"), text(s.task()))
}

func (s Summary) task() string {
	job := fmt.Sprintf("write the line for message %d. Leave out its kind, which is added for you.", s.Span.ID)
	if s.Span.N > 1 {
		left, right := s.Span.Halves()
		job = fmt.Sprintf("merge lines %v and %v, the two in <input>, into one line for messages %d to %d. Keep their order, and label each part "+
			"by its kind. Where <chat> has finer lines for these messages, you may draw on them.", left, right, s.Span.ID, s.Span.End()-1)
	}
	return fmt.Sprintf("Compaction: %s At most %d bytes, about 70 words, as long as this:\n%s\n\n", job, s.Limit(), strings.Repeat("-", s.Limit())) +
		section("It is the result of this call:", escape.Call, disowned(chat.Clip(s.Call, callClip))) +
		section("The user sent it with these words, which are added for you:", escape.Task, escape.Frame(s.Asked)) +
		"<input>\n" + escape.Frame(s.Source) + "\n</input>"
}

// TooLong returns the block that follows Blocks after an attempt over the limit.
func (s Summary) TooLong(attempt string) model.Block {
	return text(fmt.Sprintf("Your last line had %d bytes, and the limit is %d. It would be cut here:\n\n%s[CUT]\n\n"+
		"Write the whole line again, shorter, dropping what matters least rather than the end.",
		len(attempt), s.Limit(), escape.Frame(chat.HeadBytes(attempt, s.Limit()))))
}
