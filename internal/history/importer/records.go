package importer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxRecordBytes bounds a line of a session and a conversation of an export.
const maxRecordBytes = 128 << 20

const tooLong = "a record of over 128 MB is left out"

// parse reads a record, and says once a file if letters will be lost.
func (f *file) parse(record []byte) fields {
	if !f.garbled && !utf8.Valid(record) {
		f.garbled = true
		f.problem(f.line, "this text is not UTF-8, so some letters would come in as \uFFFD: save the file as UTF-8")
	}
	return gjson.ParseBytes(record).Map()
}

// lines yields the object on each line. A damaged line is a problem of f's; an
// error ends the file.
func (f *file) lines(in *bufio.Reader) iter.Seq2[fields, error] {
	return func(yield func(fields, error) bool) {
		var line []byte
		for err := error(nil); err == nil; {
			f.line++
			line, err = readLine(in, line[:0])
			if err != nil && !errors.Is(err, io.EOF) {
				yield(nil, err)
				return
			}
			var record fields
			switch text := bytes.Trim(line, " \t\r\n\ufeff"); {
			case len(line) > maxRecordBytes:
				f.problem(f.line, tooLong)
			case len(text) == 0:
				continue
			case !json.Valid(text):
				f.problem(f.line, "this line is not valid JSON, and is left out")
			default:
				record = f.parse(text)
			}
			if !yield(record, nil) {
				return
			}
		}
	}
}

// readLine appends a line to buf, or as much of it as shows that it is too long.
func readLine(in *bufio.Reader, buf []byte) ([]byte, error) {
	for {
		part, err := in.ReadSlice('\n')
		if len(buf) <= maxRecordBytes {
			buf = append(buf, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buf, err
		}
	}
}

// objects yields the outermost objects of a text, such as the elements of an
// array. After damage it tries each "{" until one opens a whole conversation.
func (f *file) objects(in io.Reader) iter.Seq2[fields, error] {
	return func(yield func(fields, error) bool) {
		w, lost := window{in: in, line: 1}, false
		for w.seek('{') {
			f.line = w.line
			length, damage := w.measure()
			var record fields
			switch {
			case damage == "":
				record = f.parse(w.take(length))
				lost = lost && !isChatGPTConversation(record) && !isClaudeAIConversation(record)
				if lost {
					record = nil // a piece of the damaged conversation
				}
			case lost:
				w.take(max(length, 1))
			default:
				f.problem(w.line+bytes.Count(w.buffer.Bytes()[:length], []byte("\n")), damage)
				lost = true
				w.take(1) // a bracket left open may have swallowed whole conversations
			}
			if !yield(record, nil) {
				return
			}
		}
		if !errors.Is(w.err, io.EOF) {
			yield(nil, w.err)
		}
	}
}

// A window holds what has been read of a text and not yet taken.
type window struct {
	in     io.Reader
	buffer bytes.Buffer
	line   int   // of the first byte in buffer
	err    error // that ended the reading
}

// Read reads on, and keeps what it reads in the buffer.
func (w *window) Read(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.in.Read(p)
		w.buffer.Write(p[:n])
	}
	return n, w.err
}

// take returns the next n bytes, which are valid until the window reads on.
func (w *window) take(n int) []byte {
	taken := w.buffer.Next(n)
	w.line += bytes.Count(taken, []byte("\n"))
	return taken
}

// seek moves on to the next c, and reports whether there is one.
func (w *window) seek(c byte) bool {
	for {
		if i := bytes.IndexByte(w.buffer.Bytes(), c); i >= 0 {
			w.take(i)
			return true
		}
		w.take(w.buffer.Len())
		if w.err != nil {
			return false
		}
		_, _ = io.CopyN(io.Discard, w, bufferBytes)
	}
}

// measure returns the length of the value that the window starts with, or how
// far it is sound and what is wrong there.
func (w *window) measure() (length int, damage string) {
	rest := &io.LimitedReader{R: io.MultiReader(bytes.NewReader(w.buffer.Bytes()), w), N: maxRecordBytes}
	decoder := json.NewDecoder(rest)
	err := decoder.Decode(new(ignored))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return int(syntax.Offset) - 1, "the conversation here is not valid JSON, and is left out (" + err.Error() + ")"
	}
	switch {
	case err == nil:
		return int(decoder.InputOffset()), ""
	case rest.N == 0:
		return maxRecordBytes, tooLong
	}
	return w.buffer.Len(), "the file ends in the middle of a conversation, which is left out"
}

// ignored is any JSON value.
type ignored struct{}

func (ignored) UnmarshalJSON([]byte) error { return nil }
