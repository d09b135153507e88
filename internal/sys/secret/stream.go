package secret

import (
	"bytes"
	"io"
)

// A Redactor is Redact for a text that comes in pieces, which may split a
// credential. The zero value is ready to use.
type Redactor struct {
	text    []byte // reused from piece to piece
	doubted []byte // the end of text, which may turn out to start a credential
}

// Next takes a piece and returns the text that is now known to be free of
// credentials. That is valid until the next call.
func (r *Redactor) Next(piece []byte) []byte {
	r.text = append(append(r.text[:0], r.doubted...), piece...)
	values := Values()
	for _, value := range values {
		if bytes.Contains(r.text, []byte(value)) {
			r.text = bytes.ReplaceAll(r.text, []byte(value), []byte(Marker))
		}
	}
	safe := len(r.text)
	for _, value := range values {
		for at := max(len(r.text)-len(value)+1, 0); at < safe; at++ {
			if end := r.text[at:]; string(end) == value[:len(end)] {
				safe = at
			}
		}
	}
	r.doubted = r.text[safe:]
	return r.text[:safe]
}

// Rest returns what Next has kept back, once there are no more pieces.
func (r *Redactor) Rest() []byte { return r.doubted }

// NewReader returns a reader of source's text with the credentials redacted.
func NewReader(source io.Reader) io.Reader { return &reader{source: source} }

type reader struct {
	source   io.Reader
	redactor Redactor
	ready    []byte
	err      error // from source, to be returned after ready
}

func (r *reader) Read(p []byte) (int, error) {
	if len(r.ready) == 0 && r.err == nil {
		var n int
		n, r.err = r.source.Read(p)
		r.ready = r.redactor.Next(p[:n])
		if r.err != nil {
			r.ready = append(r.ready, r.redactor.Rest()...)
		}
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	if len(r.ready) > 0 {
		return n, nil
	}
	return n, r.err
}
