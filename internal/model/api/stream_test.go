package api

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"mugen/internal/model"
	"mugen/internal/model/modeltest"
)

// A pipeListener accepts connections in memory, which a fake clock can wait on.
type pipeListener struct {
	net.Listener
	conns chan net.Conn
	once  sync.Once
}

func (l *pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l *pipeListener) Close() error {
	l.once.Do(func() { close(l.conns) })
	return nil
}

// converseWith runs a turn against serve, which is told the number of each attempt.
func converseWith(t *testing.T, host model.Host, serve func(ctx context.Context, w http.ResponseWriter, attempt int)) error {
	var attempts atomic.Int32
	server := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then is a hang-up noticed
		serve(r.Context(), w, int(attempts.Add(1)))
	})}
	listener := &pipeListener{conns: make(chan net.Conn)}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	b := New(Config{Key: "dummy", BaseURL: "http://127.0.0.1", MaxTokens: 1})
	defer b.Close()
	b.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener.conns <- far
		return near, nil
	}
	return b.Converse(t.Context(), modeltest.Turn("Go."), host)
}

// The events of a response, as "type" or "type,fields".
const (
	start     = `message_start,"message":{"role":"assistant","content":[],"usage":{"input_tokens":3}}`
	text      = `content_block_start,"index":0,"content_block":{"type":"text","text":""}`
	hello     = `content_block_delta,"index":0,"delta":{"type":"text_delta","text":"Hello."}`
	textEnd   = `content_block_stop,"index":0`
	endOfTurn = `message_delta,"delta":{"stop_reason":"end_turn"}`
	stop      = `message_stop`
)

func send(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		kind, _, _ := strings.Cut(event, ",")
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, event[len(kind):])
	}
	_ = http.NewResponseController(w).Flush()
}

func TestDeadStreamIsGivenUpAndAskedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host, begun := new(modeltest.Host), time.Now()
		err := converseWith(t, host, func(ctx context.Context, w http.ResponseWriter, attempt int) {
			if attempt%2 == 0 { // the others do not even get a header
				send(w, start, text, hello)
			}
			<-ctx.Done()
		})
		modeltest.WantFailure(t, err, model.Unavailable, "fell silent")
		modeltest.WantStory(t, host)
		if took, want := time.Since(begun), 8*3*time.Minute+127*time.Second; took != want {
			t.Errorf("eight tries took %v, want %v", took, want)
		}
	})
}

func TestPingsKeepAStreamAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		host := new(modeltest.Host)
		err := converseWith(t, host, func(_ context.Context, w http.ResponseWriter, _ int) {
			send(w, start)
			for range 15 {
				time.Sleep(2 * time.Minute)
				send(w, "ping")
			}
			send(w, text, hello, textEnd, endOfTurn, stop)
		})
		if waits := modeltest.Seen[model.Retrying](host); err != nil || len(waits) > 0 {
			t.Errorf("error %v, after %v", err, waits)
		}
	})
}

func TestOnlyAWholeStreamIsAnAnswer(t *testing.T) {
	for name, events := range map[string][]string{
		"nothing":        nil,
		"no stop":        {start, text, hello, textEnd, endOfTurn},
		"no reason":      {start, text, hello, textEnd, stop},
		"no block":       {start, hello, textEnd},
		"no such block":  {start, text, `content_block_stop,"index":7`},
		"negative block": {start, text, `content_block_stop,"index":-1`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				host := new(modeltest.Host)
				err := converseWith(t, host, func(_ context.Context, w http.ResponseWriter, attempt int) {
					if attempt == 1 {
						send(w, events...)
					} else {
						send(w, start, `novelty,"index":0`, text, hello, textEnd, endOfTurn, stop)
					}
				})
				if waits := modeltest.Seen[model.Retrying](host); err != nil || len(waits) != 1 {
					t.Errorf("error %v, after %v", err, waits)
				}
				modeltest.WantStory(t, host, "said: Hello.", "answered")
			})
		})
	}
}

func TestGatewaysPageIsNamedByItsStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := converseWith(t, new(modeltest.Host), func(_ context.Context, w http.ResponseWriter, _ int) {
			http.Error(w, "<html>Bad gateway</html>", http.StatusBadGateway)
		})
		modeltest.WantFailure(t, err, model.Unavailable, "status 502")
	})
}

func TestRejectionInMidStreamIsNotAskedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := converseWith(t, new(modeltest.Host), func(_ context.Context, w http.ResponseWriter, attempt int) {
			send(w, start, fmt.Sprintf(`error,"error":{"type":"invalid_request_error","message":"Attempt %d is blocked."}`, attempt))
		})
		modeltest.WantFailure(t, err, model.Rejected, "Attempt 1 is blocked")
	})
}
