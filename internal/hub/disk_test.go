package hub_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
	"mugen/internal/model"
	"mugen/internal/testkit/faultfs"
)

// startOnSmallDisk starts a hub whose disk is full once it has done as many
// operations as the result is set to.
func (r *rig) startOnSmallDisk(sync bool) (room *atomic.Int64) {
	fsys, err := faultfs.New(filepath.Dir(r.dir))
	r.must(err)
	room = new(atomic.Int64)
	room.Store(1 << 30)
	fsys.Before(func(faultfs.Op) error {
		if room.Add(-1) < 0 {
			return syscall.ENOSPC
		}
		return nil
	})
	r.options.FS, r.options.Sync = fsys, sync
	r.start()
	return room
}

func TestTheDiskFillsAtEveryPointOfATurn(t *testing.T) {
	for point, filled := int64(0), true; filled && !t.Failed(); point++ {
		withRig(t, func(r *rig) {
			r.script(model.Turn, func(t *talk) error {
				t.shell("one")
				t.shell("two")
				return t.answer("Both ran.")
			})
			room := r.startOnSmallDisk(true)
			room.Store(point)
			refusal := r.try(proto.Send{Text: "run both"})
			pass(time.Minute)
			filled = room.Load() < 0

			for _, command := range r.ran {
				if !slices.ContainsFunc(r.log(""), func(m chat.Message) bool { return m.Text == fmt.Sprintf(`shell {"command":%q}`, command) }) {
					r.Errorf("at %d: %q ran and is not logged", point, command)
				}
			}
			if refusal != nil {
				r.wantIn(refusal.Error(), "the disk is full")
				r.wantLog()
			}

			room.Store(1 << 30)
			if refusal != nil {
				r.send("run both")
			}
			pass(time.Minute)
			r.wantLog("user: run both", "tool: shell", "echo: one", "tool: shell", "echo: two", "unii: Both ran.")
			if status := r.hub.Status(); status.Busy() || !slices.Equal(r.ran, []string{"one", "two"}) {
				r.Errorf("at %d: %q ran, and the status is %+v", point, r.ran, status)
			}
		})
	}
}

func TestWhatAFullDiskWillNotTakeIsHandedBackAtAQuit(t *testing.T) {
	withRig(t, func(r *rig) {
		var room *atomic.Int64
		r.script(model.Turn, func(t *talk) error {
			room.Store(0)
			return t.answer("The answer.")
		})
		room = r.startOnSmallDisk(true)
		r.send("ask")
		r.wantIn(fmt.Sprintf("%+v", r.hub.Status()), "the disk is full")
		r.wantIn(fmt.Sprint(r.quit()), "the disk is full", "The answer.")
		room.Store(1 << 30)
		r.start()
	})
}
