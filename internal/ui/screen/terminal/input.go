package terminal

import (
	"bytes"
	"errors"
	"io"
	"os"
	"time"

	"mugen/internal/sys/rescue"

	"golang.org/x/sys/unix"
)

// A reader decodes the terminal's input in a goroutine. It reads only what is
// there already, so that once stopped it takes no key from another program.
type reader struct {
	fd         int
	wake, stop *os.File // the ends of a pipe; closing stop ends the reader
	stopping   chan struct{}
	done       chan struct{}
}

// startReader sends events until it is closed. It sends nil if the terminal is gone.
func startReader(fd int, events chan<- []Event) (*reader, error) {
	wake, stop, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r := &reader{fd, wake, stop, make(chan struct{}), make(chan struct{})}
	go func() {
		defer rescue.Terminal()
		defer close(r.done)
		r.run(func(batch []Event) {
			select {
			case events <- batch:
			case <-r.stopping:
			}
		})
	}()
	return r, nil
}

func (r *reader) close() {
	close(r.stopping)
	r.stop.Close()
	<-r.done
	r.wake.Close()
}

var errStopped = errors.New("the reader was stopped")

func (r *reader) run(send func([]Event)) {
	var decoder Decoder
	buf := make([]byte, 4096)
	// What was typed ahead went through the line discipline, which made Enter a line feed.
	data, err := r.read(buf, time.Nanosecond)
	data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r"))
	for err == nil {
		events, wait := decoder.Feed(data)
		if len(events) > 0 {
			send(events)
		}
		data, err = r.read(buf, wait)
	}
	if !errors.Is(err, errStopped) {
		send(nil)
	}
}

// read returns the next input, or nil after a wait that is not zero. It gathers
// all of a flood, which is then decoded once and not again with each piece.
func (r *reader) read(buf []byte, wait time.Duration) (data []byte, err error) {
	for {
		ready, err := r.await(wait)
		if err != nil || !ready {
			return data, err
		}
		n, err := unix.Read(r.fd, buf)
		switch {
		case errors.Is(err, unix.EINTR), errors.Is(err, unix.EAGAIN):
		case n <= 0:
			return nil, io.EOF
		case n < burstBytes:
			return append(data, buf[:n]...), nil
		default:
			data = append(data, buf[:n]...)
			wait = lineWait
		}
	}
}

// await uses select because macOS cannot poll a terminal.
func (r *reader) await(wait time.Duration) (ready bool, err error) {
	wake := int(r.wake.Fd())
	for {
		var set unix.FdSet
		set.Set(r.fd)
		set.Set(wake)
		var timeout *unix.Timeval
		if wait > 0 {
			timeout = new(unix.NsecToTimeval(wait.Nanoseconds()))
		}
		_, err := unix.Select(max(r.fd, wake)+1, &set, nil, nil, timeout)
		switch {
		case errors.Is(err, unix.EINTR):
		case err == nil && set.IsSet(wake):
			return false, errStopped
		default:
			return set.IsSet(r.fd), err
		}
	}
}
