package daylog

import (
	"encoding/binary"
	"errors"
	"io"
	"os"

	"mugen/internal/store/disk"
)

const (
	slotBytes  = 16
	blockSlots = 256
	blockBytes = blockSlots * slotBytes
)

// A Slot says where a record is. The zero Slot is empty.
type Slot struct {
	Offset uint32
	Day    Day
	Length uint32 // without the line end
	Size   uint32 // the Catalog's to define
}

// Empty reports whether there is no record.
func (s Slot) Empty() bool { return s.Day == 0 }

func (s Slot) end() int64 { return int64(s.Offset) + int64(s.Length) }

func decodeSlot(b []byte) Slot {
	le := binary.LittleEndian
	return Slot{le.Uint32(b), Day(le.Uint32(b[4:])), le.Uint32(b[8:]), le.Uint32(b[12:])}
}

func (s Slot) encode(b []byte) {
	for i, field := range [...]uint32{s.Offset, uint32(s.Day), s.Length, s.Size} {
		binary.LittleEndian.PutUint32(b[4*i:], field)
	}
}

// An index is an array of slots: a file, under the blocks changed since it was
// written. A reader never writes them, and so indexes in memory.
type index struct {
	file    *os.File // nil if nothing on disk counts
	changed map[int][]byte
}

// block returns the n-th block, which the caller must not change.
func (x *index) block(n int) ([]byte, error) {
	if b, ok := x.changed[n]; ok {
		return b, nil
	}
	b := make([]byte, blockBytes)
	return b, x.read(b, int64(n)*blockBytes)
}

func (x *index) read(b []byte, offset int64) error {
	if x.file == nil {
		return nil
	}
	if _, err := x.file.ReadAt(b, offset); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (x *index) get(slot int) (Slot, error) {
	if b, ok := x.changed[slot/blockSlots]; ok {
		return decodeSlot(b[slot%blockSlots*slotBytes:]), nil
	}
	var b [slotBytes]byte
	err := x.read(b[:], int64(slot)*slotBytes)
	return decodeSlot(b[:]), err
}

// getMany returns n slots, stride apart.
func (x *index) getMany(first, stride, n int) ([]Slot, error) {
	slots := make([]Slot, n)
	if n == 1 {
		var err error
		slots[0], err = x.get(first)
		return slots, err
	}
	var block []byte
	for i, loaded := 0, -1; i < n; i++ {
		slot := first + i*stride
		if slot/blockSlots != loaded {
			var err error
			loaded = slot / blockSlots
			block, err = x.block(loaded)
			if err != nil {
				return nil, err
			}
		}
		slots[i] = decodeSlot(block[slot%blockSlots*slotBytes:])
	}
	return slots, nil
}

func (x *index) set(slot int, s Slot) error {
	b, err := x.block(slot / blockSlots)
	if err != nil {
		return err
	}
	if x.changed == nil {
		x.changed = map[int][]byte{}
	}
	x.changed[slot/blockSlots] = b
	s.encode(b[slot%blockSlots*slotBytes:])
	return nil
}

// write durably puts the changed blocks in the file at path, and gives that
// the length of so many slots.
func (x *index) write(d *disk.Disk, path string, slots int) error {
	err := d.Update(path, func(f disk.File) error {
		for n, b := range x.changed {
			if _, err := f.WriteAt(b, int64(n)*blockBytes); err != nil {
				return err
			}
		}
		return f.Truncate(int64(slots) * slotBytes)
	})
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	x.close()
	*x = index{file: file}
	return nil
}

// isAt reports whether path still is the file that x reads.
func (x *index) isAt(path string) bool {
	if x.file == nil {
		return false
	}
	mine, err1 := x.file.Stat()
	there, err2 := os.Stat(path)
	return err1 == nil && err2 == nil && os.SameFile(mine, there)
}

func (x *index) close() {
	if x.file != nil {
		_ = x.file.Close()
	}
	*x = index{}
}
