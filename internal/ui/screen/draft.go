package screen

import (
	"fmt"
	"time"

	"mugen/internal/store"
	"mugen/internal/sys/rescue"
)

// draftPause is how long typing must stop before the draft is saved.
const draftPause = 400 * time.Millisecond

// A draft keeps the unsent input in the store.
type draft struct {
	due <-chan time.Time // fires when typing has stopped

	store  *store.Store
	timer  *time.Timer
	text   string     // what the store has, or will have
	saving chan error // has the result of the last save, if there was one
}

func newDraft(st *store.Store, text string) *draft {
	timer := time.NewTimer(draftPause)
	timer.Stop()
	return &draft{due: timer.C, store: st, timer: timer, text: text}
}

// touch notes a change of the input.
func (d *draft) touch() { d.timer.Reset(draftPause) }

// save stores text in the background, after the saves before it.
func (d *draft) save(text string) {
	before := d.saving
	done := make(chan error, 1)
	changed := text != d.text
	d.text, d.saving = text, done
	go func() {
		defer rescue.Terminal()
		var err error
		if before != nil {
			err = <-before
		}
		if changed || err != nil {
			err = d.store.SaveDraft(text)
		}
		done <- err
	}()
}

// flush returns when text is stored. A failure is also left for the next save to make good.
func (d *draft) flush(text string) { _ = d.saveAndWait(text) }

// close stores the last text.
func (d *draft) close(text string) error {
	if err := d.saveAndWait(text); err != nil {
		return fmt.Errorf("the unsent input was not saved: %w", err)
	}
	return nil
}

func (d *draft) saveAndWait(text string) error {
	d.timer.Stop()
	d.save(text)
	err := <-d.saving
	d.saving <- err // the next save reads it too
	return err
}
