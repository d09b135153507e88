package importer

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"mugen/internal/chat"
	"mugen/internal/store/layout"
)

// A spool keeps the messages that were read until they are logged. Its file has
// no name, so that a crash leaves no copy of anyone's history behind.
type spool struct {
	file *os.File
	out  *bufio.Writer // keeps its first error for flush
	in   *bufio.Reader
	size int64
}

// An entry is a message in the spool.
type entry struct {
	key, unless key
	kind        chat.Kind
	date        time.Time // zero if the source gave none
	text        string
}

// A header comes before each entry's text.
type header struct {
	Key, PartOf key
	UnixMilli   int64
	Length      uint32
	Kind        uint8
}

// newSpool uses dir, as the system's temporary folder is often kept in memory.
func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, layout.ImportSpool)
	if err != nil {
		return nil, err
	}
	return &spool{file: file, out: bufio.NewWriterSize(file, bufferBytes), in: bufio.NewReader(nil)}, os.Remove(file.Name())
}

func (s *spool) add(e entry) {
	h := header{e.key, e.unless, e.date.UnixMilli(), uint32(len(e.text)), uint8(slices.Index(chat.Kinds, e.kind))}
	_ = binary.Write(s.out, binary.LittleEndian, h)
	_, _ = s.out.WriteString(e.text)
	s.size += int64(binary.Size(h) + len(e.text))
}

func (s *spool) flush() error {
	if err := s.out.Flush(); err != nil {
		return fmt.Errorf("cannot set the messages aside, so nothing was imported: %w", err)
	}
	return nil
}

// entries yields those of c's that were not dropped. One without a date gets that of the one before.
func (s *spool) entries(c *conversation) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		s.in.Reset(io.NewSectionReader(s.file, c.offset, s.size-c.offset))
		date := c.start
		for _, dropped := range c.dropped {
			e, err := s.next()
			if err != nil {
				yield(e, err)
				return
			}
			if e.date.IsZero() {
				e.date = date
			}
			date = e.date
			if !dropped && !yield(e, nil) {
				return
			}
		}
	}
}

func (s *spool) next() (entry, error) {
	var h header
	if err := binary.Read(s.in, binary.LittleEndian, &h); err != nil {
		return entry{}, err
	}
	text := make([]byte, h.Length)
	_, err := io.ReadFull(s.in, text)
	return entry{h.Key, h.PartOf, chat.Kinds[h.Kind], time.UnixMilli(h.UnixMilli), string(text)}, err
}
