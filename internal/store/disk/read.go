package disk

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadAt returns the bytes [from, to) of a file.
func ReadAt(path string, from, to int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, to-from)
	_, err = f.ReadAt(data, from)
	return data, err
}

// ReadText returns a small file as UTF-8, whichever way an editor saved it.
func ReadText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	return data, err
}

// A Line is a line of a file.
type Line struct {
	Raw    []byte // with its line end, if it has one; valid until the next Line
	Offset int64
}

// End returns the offset of the next line.
func (l Line) End() int64 { return l.Offset + int64(len(l.Raw)) }

// Ended reports whether the line has its line feed.
func (l Line) Ended() bool { return bytes.HasSuffix(l.Raw, []byte{'\n'}) }

// Blank reports whether the line has nothing but white space.
func (l Line) Blank() bool {
	text, _ := l.Text()
	return len(bytes.TrimSpace(text)) == 0
}

// Text returns the line without byte order mark and line end, and its offset.
func (l Line) Text() ([]byte, int64) {
	text := bytes.TrimPrefix(l.Raw, []byte("\uFEFF"))
	return bytes.TrimRight(text, "\r\n"), l.End() - int64(len(text))
}

// Lines yields the lines in the bytes [from, to) of a file, however long.
func Lines(path string, from, to int64) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		if from >= to {
			return
		}
		f, err := os.Open(path)
		if err != nil {
			yield(Line{}, err)
			return
		}
		defer f.Close()
		r := bufio.NewReaderSize(io.NewSectionReader(f, from, to-from), int(min(to-from, 64<<10)))
		for line := (Line{Offset: from}); ; {
			line.Offset = line.End()
			line.Raw, err = readLine(r, line.Raw[:0])
			if line.Offset == 0 && isUTF16(line.Raw) {
				err = fmt.Errorf("%s was saved as UTF-16: save it as UTF-8", path)
			}
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Line{}, err)
				return
			}
			if len(line.Raw) == 0 || !yield(line, nil) || err != nil {
				return
			}
		}
	}
}

// FirstLine returns the text of the first line in [from, to) that is not blank, or nil.
func FirstLine(path string, from, to int64) ([]byte, error) {
	for line, err := range Lines(path, from, to) {
		if text, _ := line.Text(); err != nil || !line.Blank() {
			return text, err
		}
	}
	return nil, nil
}

func readLine(r *bufio.Reader, line []byte) ([]byte, error) {
	for {
		part, err := r.ReadSlice('\n')
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

func isUTF16(start []byte) bool {
	return bytes.HasPrefix(start, []byte{0xFF, 0xFE}) || bytes.HasPrefix(start, []byte{0xFE, 0xFF})
}
