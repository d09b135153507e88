package mcplink

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mugen/internal/sys/longline"
	"mugen/internal/sys/rescue"
)

const (
	maxMessageBytes = 64 << 20
	beats           = 4 // heartbeats in one span of patience
)

// A stream is MCP's stdio transport, made to bear what real pipes carry: the
// greetings of shell start-up files, and servers that log to their output.
type stream struct {
	messages *io.PipeReader
	heard    atomic.Bool // some input has come since the last heartbeat

	writing sync.Mutex
	out     io.Writer
}

func newStream(in io.Reader, out io.Writer) *stream {
	r, w := io.Pipe()
	s := &stream{messages: r, out: out}
	go func() {
		defer rescue.Terminal()
		w.CloseWithError(copyMessages(w, readerFunc(func(p []byte) (int, error) {
			defer s.heard.Store(true)
			return in.Read(p)
		})))
	}()
	return s
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// copyMessages copies the lines that are JSON-RPC, and drops the rest.
func copyMessages(w io.Writer, r io.Reader) error {
	lines := longline.NewScanner(r, maxMessageBytes)
	for lines.Scan() {
		var message struct{ JSONRPC string }
		line := bytes.TrimSpace(lines.Bytes())
		if json.Unmarshal(line, &message) != nil || message.JSONRPC == "" {
			continue
		}
		if _, err := fmt.Fprintf(w, "%s\n", line); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a message was over %d MB", maxMessageBytes>>20)
	}
	return cmp.Or(lines.Err(), io.EOF)
}

func (s *stream) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: s.messages, Writer: s, MaxLineLength: -1}
}

func (s *stream) Write(p []byte) (int, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.out.Write(p)
}

// Close leaves the output to its owner.
func (s *stream) Close() error { return nil }

// close ends the input, and with it the session.
func (s *stream) close() { s.messages.Close() }

// watch sends blank lines as a heartbeat until done, and calls silent if
// nothing at all comes back for the span of patience. Zero turns it off.
func (s *stream) watch(done <-chan struct{}, patience time.Duration, silent func(error)) {
	if patience <= 0 {
		return
	}
	every := func(do func()) {
		tick := time.Tick(patience / beats)
		for {
			select {
			case <-done:
				return
			case <-tick:
				do()
			}
		}
	}
	// A write blocks on a frozen link, so another goroutine counts the silence.
	go every(func() { _, _ = s.Write([]byte("\n")) })
	missed := 0
	go every(func() {
		missed++
		if s.heard.Swap(false) {
			missed = 0
		}
		if missed == beats {
			silent(fmt.Errorf("no answer for %v", patience))
		}
	})
}
