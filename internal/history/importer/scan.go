package importer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mugen/internal/chat"
)

const (
	bufferBytes = 64 << 10
	zipMagic    = "PK\x03\x04"
	zstdMagic   = "\x28\xb5\x2f\xfd"
	// patience is how many records of no known shape make a file something else.
	patience = 1000
	// maxProblems is how many of a file's problems are listed.
	maxProblems = 10
)

// A scanner reads files into a plan.
type scanner struct {
	ctx         context.Context
	options     Options
	dataDir     string
	plan        *Plan
	done, total int // bytes
}

func (s *scanner) readAll(files []candidate) error {
	for _, c := range files {
		s.total += c.size
	}
	for _, c := range files {
		end := s.done + c.size
		s.examine(c, (*file).readFromDisk)
		s.done = end
		if err := cmp.Or(s.ctx.Err(), s.plan.spool.flush()); err != nil {
			return err
		}
	}
	return nil
}

// examine reads one file, and reports what is wrong with it if it is, or should be, a history.
func (s *scanner) examine(c candidate, read func(*file) error) {
	f, filesBefore := &file{scanner: s, candidate: c}, s.plan.Files
	err := c.err
	if err == nil {
		err = read(f)
	}
	if f.recognised {
		s.plan.Files++
	}
	found := s.plan.Files > filesBefore // in f, or in what it is an archive of
	if !found {
		s.plan.Unknown = append(s.plan.Unknown, c.path)
		if !c.expected() && c.err == nil {
			return
		}
		f.problems, f.unlisted = f.problems[:min(len(f.problems), 1)], 0
	}
	if f.unlisted > 0 {
		f.problems = append(f.problems, Problem{c.path, 0, fmt.Sprintf("and %d more like these", f.unlisted)})
	}
	if err != nil {
		f.problems = append(f.problems, Problem{c.path, f.line, cause(err).Error()})
	} else if !found && (c.named || c.size > 0) {
		f.problems = append(f.problems, Problem{c.path, 0, "holds no history of Claude Code, Codex, ChatGPT or claude.ai"})
	}
	s.plan.Problems = append(s.plan.Problems, f.problems...)
}

// A file is a candidate that is being read.
type file struct {
	*scanner
	candidate
	line        int // where the record in hand starts
	recognised  bool
	strange     int     // records of no known shape
	bookkeeping bool    // it has records that a transcript holds even if nothing was said
	garbled     bool    // some of it is not UTF-8
	session     session // if the file is one
	problems    []Problem
	unlisted    int
}

// A session reads a conversation that has a file to itself, a record at a time.
type session interface {
	read(record fields)
	finish()
}

func (f *file) problem(line int, what string) {
	if len(f.problems) < maxProblems {
		f.problems = append(f.problems, Problem{f.path, line, what})
	} else {
		f.unlisted++
	}
}

// metered is a file on disk that reports progress, and fails once the scan is cancelled.
type metered struct {
	*scanner
	disk *os.File
}

func (m metered) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.disk.ReadAt(p, offset)
	m.done += n
	if m.options.Progress != nil {
		m.options.Progress(m.done, m.total)
	}
	return n, cmp.Or(m.ctx.Err(), err)
}

func (f *file) readFromDisk() error {
	disk, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer disk.Close()
	content := io.NewSectionReader(metered{f.scanner, disk}, 0, int64(f.size))
	in := bufio.NewReaderSize(content, bufferBytes)
	if !startsWith(in, zipMagic) {
		return f.readPacked(in)
	}
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return fmt.Errorf("the archive is damaged or incomplete, so download it again (%w)", err)
	}
	for _, member := range archive.File {
		if f.ctx.Err() != nil || member.FileInfo().IsDir() || strings.HasPrefix(member.Name, "__MACOSX/") {
			continue
		}
		c := candidate{path: f.path + string(filepath.Separator) + member.Name, size: int(member.FileInfo().Size()), modified: f.modified}
		f.examine(c, func(inner *file) error { return inner.readMember(member) })
	}
	return nil
}

func (f *file) readMember(member *zip.File) error {
	content, err := member.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	in := bufio.NewReaderSize(content, bufferBytes)
	if startsWith(in, zipMagic) {
		return errors.New("an archive inside an archive is not read: unzip the outer one and import the folder")
	}
	return f.readPacked(in)
}

func (f *file) readPacked(in *bufio.Reader) error {
	if !startsWith(in, zstdMagic) {
		return f.readText(in)
	}
	unpacked, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer unpacked.Close()
	return f.readText(unpacked)
}

func startsWith(in *bufio.Reader, magic string) bool {
	head, _ := in.Peek(len(magic))
	return string(head) == magic
}

// readText reads JSON laid out either as a record on each line or in any other way.
func (f *file) readText(raw io.Reader) error {
	in := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), bufferBytes)
	head, _ := in.Peek(4096)
	firstLine, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	records := f.lines(in)
	switch first := string(bytes.TrimSpace(firstLine)); {
	case first == "{" || strings.HasPrefix(first, "["):
		records = f.objects(in)
	case !strings.HasPrefix(first, "{") && !f.expected():
		return nil
	}
	defer f.finish()
	count := 0
	for record, err := range records {
		if err != nil {
			return err
		}
		f.take(record)
		count++
		if !f.recognised && count >= patience && !f.bookkeeping {
			break
		}
	}
	return nil
}

// take hands a record to the reader of its shape.
func (f *file) take(record fields) {
	switch {
	case record == nil: // damaged, which has been reported
		return
	case f.session != nil:
	case isChatGPTConversation(record):
		readChatGPT(f.begin(ChatGPT), record)
	case isClaudeAIConversation(record):
		readClaudeAI(f.begin(ClaudeAI), record)
	case isClaudeRecord(record):
		f.session = newClaudeSession(f.begin(ClaudeCode))
	case isCodexRecord(record):
		f.session = newCodexSession(f.begin(Codex))
	case isClaudeBookkeeping(record):
		f.bookkeeping = true
		return
	default:
		f.strange++
		return
	}
	f.recognised = true
	if f.session != nil {
		f.session.read(record)
	}
}

// finish is called after the last record.
func (f *file) finish() {
	switch {
	case f.session != nil:
		f.session.finish()
	case f.recognised && f.strange > 0:
		f.problem(0, "what is of no known shape is left out: "+chat.Counted(f.strange, "conversation"))
	case !f.recognised && f.bookkeeping && f.strange == 0:
		f.recognised = true
		f.plan.Empty++
	}
}

// fields is a JSON object whose values are parsed on demand. A value of an
// unexpected type reads as empty, which suits formats that keep changing.
type fields = map[string]gjson.Result
