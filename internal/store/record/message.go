package record

import (
	"time"

	"github.com/segmentio/encoding/json"

	"mugen/internal/chat"
)

const dateLayout = "2006-01-02T15:04:05.000Z"

// A Message is a record of the chat's log or of an agent's.
type Message struct {
	chat.Message // one page; More is set only if the text goes on

	Open   bool   // "more": not committed until a later record that is not open
	Lost   bool   // stands for a record that damage took, and never replaces one
	Source string // on the first record of an import, where it came from

	// As read; writing computes them.
	Size      int
	Integrity Integrity
}

// ShownSize returns what the record's size must be.
func (m Message) ShownSize() int {
	text := m.Text
	m.Text = ""
	return len(m.Shown()) + len(text)
}

// Append appends the record's line to b.
func (m Message) Append(b []byte) []byte {
	o := object(b).text(`{"kind":`, string(m.Kind)).text(`,"text":`, m.Text).
		list(`,"images":`, m.Images).optional(`,"line":`, m.Line)
	date := m.Date.UTC().Format(dateLayout)
	if m.Imported {
		o = o.text(`,"date":`, date)
	}
	o = o.flag(`,"more":`, m.Open).flag(`,"imported":`, m.Imported).optional(`,"act":`, m.Act).
		number(`,"i":`, m.ID).number(`,"size":`, m.ShownSize())
	if !m.Imported {
		o = o.text(`,"date":`, date)
	}
	if m.Of != 0 {
		o = o.number(`,"of":`, m.Of)
	}
	if m.Piped != 0 {
		o = o.number(`,"piped":`, m.Piped)
	}
	return o.flag(`,"cont":`, m.Imported && m.More).optional(`,"source":`, m.Source).flag(`,"lost":`, m.Lost).end(len(b))
}

type rawMessage struct {
	Kind     chat.Kind       `json:"kind"`
	Text     json.RawMessage `json:"text"`
	Images   json.RawMessage `json:"images"`
	Line     json.RawMessage `json:"line"`
	More     bool            `json:"more"`
	Imported bool            `json:"imported"`
	Act      json.RawMessage `json:"act"`
	ID       *int            `json:"i"`
	Size     int             `json:"size"`
	Date     json.RawMessage `json:"date"`
	Of       json.RawMessage `json:"of"`
	Piped    json.RawMessage `json:"piped"`
	Cont     json.RawMessage `json:"cont"`
	Source   json.RawMessage `json:"source"`
	Lost     json.RawMessage `json:"lost"`
}

// ParseMessage reads a line of a log. A Changed one is still read: no other has its words.
func ParseMessage(line []byte) (Message, error) {
	m, text, err := parseMessage(line)
	m.Text = optional[string](text)
	return m, err
}

// SkimMessage is ParseMessage without the cost of the text.
func SkimMessage(line []byte) (Message, error) {
	m, _, err := parseMessage(line)
	return m, err
}

func parseMessage(line []byte) (Message, json.RawMessage, error) {
	var raw rawMessage
	switch err := parse(line, &raw); {
	case err != nil:
		return Message{}, nil, err
	case raw.ID == nil && raw.Kind == "" && Verify(line) == Unchecked:
		return Message{}, nil, ErrNoID
	case raw.ID == nil || *raw.ID < 0 || *raw.ID >= MaxID || raw.Kind == "" || !isString(raw.Text):
		return Message{}, nil, ErrDamaged
	}
	date, _ := time.Parse(time.RFC3339, optional[string](raw.Date)) // the text matters more than its date
	return Message{
		Message: chat.Message{
			ID: *raw.ID, Kind: raw.Kind, Date: date, Imported: raw.Imported,
			Images: optional[[]string](raw.Images), Line: optional[string](raw.Line),
			Of: max(optional[int](raw.Of), 0), Act: optional[string](raw.Act),
			Piped: max(optional[int](raw.Piped), 0),
			More:  raw.More && (!raw.Imported || optional[bool](raw.Cont)),
		},
		Open: raw.More, Lost: optional[bool](raw.Lost), Source: optional[string](raw.Source),
		Size: raw.Size, Integrity: Verify(line),
	}, raw.Text, nil
}
