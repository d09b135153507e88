// Package forget takes a secret out of a data dir, whose lock the caller holds.
// Each file is replaced whole, so a crash leaves every message, with or without
// the secret, and running it again finishes the job.
package forget

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"mugen/internal/chat"
	"mugen/internal/store/disk"
	"mugen/internal/store/layout"
)

// A Place is a file that holds the secret.
type Place struct {
	Name  string // in the data dir
	Times int
	IDs   []int // of the messages, if it is a log

	size int64
	copy func(*copier, string, int64) error
}

func (p Place) String() string {
	const most = 8
	text := p.Name + ": " + chat.Counted(p.Times, "time")
	var ids []string
	for _, id := range p.IDs[:min(len(p.IDs), most)] {
		ids = append(ids, strconv.Itoa(id))
	}
	if len(p.IDs) > most {
		ids = append(ids, "…")
	}
	if len(ids) > 0 {
		text += ", at id " + strings.Join(ids, ", ")
	}
	return text
}

// A Plan is where a secret was found.
type Plan struct {
	Places []Place

	dir    string
	secret *spellings
}

// Find reads the data dir, and changes nothing. progress is told of bytes.
func Find(ctx context.Context, dir, secret string, progress func(done, total int)) (*Plan, error) {
	spelt, err := spell(secret)
	if err != nil {
		return nil, err
	}
	p := &Plan{dir: dir, secret: spelt}
	files, err := filesWithText(dir)
	if err != nil {
		return nil, err
	}
	err = each(files, progress, func(place Place) error {
		c := &copier{secret: spelt, out: io.Discard}
		err := place.copy(c, filepath.Join(dir, place.Name), place.size)
		place.Times, place.IDs = c.times, c.ids
		if c.times > 0 {
			p.Places = append(p.Places, place)
		}
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", place.Name, err)
		}
		return ctx.Err()
	})
	return p, err
}

// filesWithText returns the files in which a secret can be replaced.
func filesWithText(dir string) (places []Place, err error) {
	files, err := layout.List(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot search the whole chat: %w", err)
	}
	for _, f := range files {
		if !f.Editable() || filepath.Base(f.Name) == layout.ForgetTemp {
			continue
		}
		place := Place{Name: f.Name, size: f.Size, copy: (*copier).text}
		if f.Text == layout.JSONLines {
			place.copy = (*copier).records
		}
		places = append(places, place)
	}
	return places, nil
}

func each(files []Place, progress func(done, total int), do func(Place) error) error {
	var done, total int
	for _, f := range files {
		total += int(f.size)
	}
	for _, f := range files {
		if err := do(f); err != nil {
			return err
		}
		done += int(f.size)
		progress(done, total)
	}
	return nil
}

// Run replaces the secret. What was derived from the logs is deleted first,
// since it would point at the wrong bytes, and again last, since a reader may
// have rebuilt it meanwhile.
func (p *Plan) Run(d *disk.Disk, progress func(done, total int)) error {
	if err := p.dropDerived(d); err != nil {
		return err
	}
	err := each(p.Places, progress, func(place Place) error {
		path, err := filepath.EvalSymlinks(filepath.Join(p.dir, place.Name))
		if err != nil {
			return err
		}
		return d.Replace(path, filepath.Join(filepath.Dir(path), layout.ForgetTemp), func(w io.Writer) error {
			return place.copy(&copier{secret: p.secret, out: w}, path, place.size)
		})
	})
	if err != nil {
		return err
	}
	return p.dropDerived(d)
}

func (p *Plan) dropDerived(d *disk.Disk) error {
	files, err := layout.List(p.dir)
	if err != nil {
		return err
	}
	var paths []string
	for _, f := range files {
		if f.Class == layout.Derived {
			paths = append(paths, filepath.Join(p.dir, f.Name))
		}
	}
	if err := d.Remove(paths...); err != nil {
		return err
	}
	return d.WriteFile(filepath.Join(p.dir, layout.Generation), []byte(rand.Text()))
}
