package record_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"mugen/internal/chat"
	"mugen/internal/store/record"
)

func FuzzAnyTextComesBack(f *testing.F) {
	for _, seed := range []string{"", "plain", "\x00\x1f\x7f\"\\\b\f\n\r\t", "<&>\u2028😀", `\u0041`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?")
		line := record.Message{Message: chat.Message{Kind: chat.Echo, Text: text}}.Append(nil)
		ours, err := record.ParseMessage(line[:len(line)-1])
		var theirs struct{ Text string }
		if err != nil || json.Unmarshal(line, &theirs) != nil || ours.Text != text || theirs.Text != text || ours.Size != len("echo: "+text) {
			t.Errorf("%q became %s: %v", text, line, err)
		}
	})
}

// A line is refused, or it is a record that survives being written again.
func FuzzAnyLine(f *testing.F) {
	for _, seed := range []string{
		`{"kind":"user","text":"a\ud800","images":["x.png"],"more":true,"i":1,"size":7,"date":"2026-10-21T17:22:03.120Z"}`,
		`{"l":3,"i":2,"text":"a","size":1,"standin":true}`, `{"l":64,"i":1,"text":""}`, `{"act":"x"}`,
		`{"kind":"user","text":null,"i":-1}`, `{"kind":"user","text":"a","i":1e9}`, `{"kind":"us`, "\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if m, err := record.ParseMessage(line); err == nil {
			again, err := record.ParseMessage([]byte(strings.TrimSpace(string(m.Append(nil)))))
			if err != nil || m.ID < 0 || m.ID >= record.MaxID || again.ID != m.ID || again.Text != m.Text || again.Open != m.Open {
				t.Errorf("%+v became %+v: %v", m, again, err)
			}
		}
		if n, err := record.ParseNode(line); err == nil {
			again, err := record.ParseNode([]byte(strings.TrimSpace(string(n.Append(nil)))))
			if err != nil || !n.Valid() || !reflect.DeepEqual(again.Node, n.Node) {
				t.Errorf("%+v became %+v: %v", n, again, err)
			}
		}
	})
}
