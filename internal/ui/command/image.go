package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"mugen/internal/sys/home"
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

func (r *Runner) image(ctx context.Context, path string) (Outcome, error) {
	if path == "none" {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.attached = nil
		return Outcome{Text: "No image is attached."}, nil
	}
	data, err := r.readImage(ctx, path)
	if err != nil {
		return Outcome{}, err
	}
	name, err := r.Store.AddImage(data)
	if err != nil {
		return Outcome{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.attached) >= maxAttached {
		return Outcome{}, fmt.Errorf("a message takes at most %d images: send this one first", maxAttached)
	}
	r.attached = append(r.attached, name)
	return Outcome{Text: "The image will go with your next message."}, nil
}

func (r *Runner) readImage(ctx context.Context, path string) ([]byte, error) {
	if path == "" {
		return clipboardImage(ctx)
	}
	path, err := r.resolve(path)
	if err != nil {
		return nil, err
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

// resolve reads a path as it is typed, or as a terminal pastes a dropped file.
func (r *Runner) resolve(path string) (string, error) {
	path = strings.ReplaceAll(strings.Trim(path, `'"`), `\ `, " ")
	return home.Resolve(r.StartDir, path)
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
