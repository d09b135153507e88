package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"mugen/internal/model"
)

var (
	errSilent   = errors.New("it fell silent")
	errBrokeOff = errors.New("its answer broke off")
)

// ask makes one request, and shows the response to host as it streams.
func (b *Backend) ask(ctx context.Context, body []byte, host model.Host) (*response, *model.Failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(b.config.Silence, func() { cancel(errSilent) })
	defer silence.Stop()

	var raw *http.Response
	err := b.client().Post(ctx, "v1/messages", nil, &raw, option.WithRequestBody("application/json", body))
	r := &response{host: host}
	if err == nil {
		// The SDK hides pings, so life is judged by bytes.
		raw.Body = watchedBody{raw.Body, func() { silence.Reset(b.config.Silence) }}
		defer raw.Body.Close()
		err = r.read(ssestream.NewStream[anthropic.MessageStreamEventUnion](ssestream.NewDecoder(raw), nil))
	}
	if usage := r.usage(); usage.Prompt()+usage.Output > 0 {
		host.Observe(model.Used{Usage: usage, Size: r.size})
	}
	if err == nil {
		return r, nil
	}
	if cause := context.Cause(ctx); errors.Is(cause, errSilent) {
		err = cause
	}
	return nil, classify(err)
}

// read succeeds only if the stream says that it is complete.
func (r *response) read(stream *ssestream.Stream[anthropic.MessageStreamEventUnion]) error {
	complete := false
	for stream.Next() { // to the end, so that the connection can be used again
		event := stream.Current()
		if err := r.take(event); err != nil {
			return err
		}
		complete = complete || event.Type == "message_stop" && r.StopReason != ""
	}
	if complete {
		return nil
	}
	if err := stream.Err(); err != nil {
		return err
	}
	return errBrokeOff
}

// A watchedBody calls alive after each read.
type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (w watchedBody) Read(p []byte) (int, error) {
	defer w.alive()
	return w.ReadCloser.Read(p)
}
