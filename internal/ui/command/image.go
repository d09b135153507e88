package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"mugen/internal/sys/picture"
	"mugen/internal/sys/secret"
)

const (
	maxAttached   = 20
	clipboardWait = 5 * time.Second
)

// pasters are the programs that print the clipboard's image: on Wayland, X11 and macOS.
var pasters = [][]string{
	{"wl-paste", "--type", "image/png"},
	{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"},
	{"pngpaste", "-"},
}

func (r *Runner) image(ctx context.Context, typed string) (Outcome, error) {
	if typed == "none" {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.attached = nil
		return Outcome{Text: "No image is attached."}, nil
	}
	var names []string
	for _, path := range droppedPaths(r.StartDir, typed) {
		data, err := readImage(ctx, path)
		if err != nil {
			return Outcome{}, err
		}
		name, err := r.Store.AddImage(data)
		if err != nil {
			return Outcome{}, err
		}
		names = append(names, name)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.attached)+len(names) > maxAttached {
		return Outcome{}, fmt.Errorf("a message takes at most %d images: send the others with the next", maxAttached)
	}
	r.attached = append(r.attached, names...)
	if len(names) > 1 {
		return Outcome{Text: fmt.Sprintf("The %d images will go with your next message.", len(names))}, nil
	}
	return Outcome{Text: "The image will go with your next message."}, nil
}

// readImage reads a file or, given no path, the clipboard.
func readImage(ctx context.Context, path string) ([]byte, error) {
	if path == "" {
		return clipboardImage(ctx)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, picture.MaxBytes+1))
}

func clipboardImage(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, clipboardWait)
	defer cancel()
	for _, paster := range pasters {
		cmd := exec.CommandContext(ctx, paster[0], paster[1:]...)
		cmd.Env, cmd.WaitDelay = secret.Environ(), time.Second
		if data, err := cmd.Output(); err == nil && len(data) > 0 {
			return data, nil
		}
	}
	return nil, errors.New("found no image on the clipboard (reading it takes wl-paste, xclip or pngpaste): give a file with /image PATH")
}
