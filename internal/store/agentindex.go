package store

import (
	"fmt"

	"mugen/internal/store/daylog"
	"mugen/internal/store/disk"
	"mugen/internal/store/record"
)

// maxAgentGap is how far past the last id a record may be. Further is damage.
const maxAgentGap = 1 << 16

// An agentIndex says where the records of an agent's log are.
type agentIndex struct {
	path  string
	known func() int // how many ids the log is known to have given out

	size    int64    // of the file, when it was last indexed
	indexed fileEnd  // where the next line to index starts
	records []extent // by id; zero where one is missing
	gaps    bool
}

type extent struct {
	from, to int64
	statedID int
}

func (x *agentIndex) count() int { return max(len(x.records), x.known()) }

func (x *agentIndex) reset() { *x = agentIndex{path: x.path, known: x.known} }

// catchUp indexes what has been added, or starts over if anything else has changed.
func (x *agentIndex) catchUp(d *disk.Disk, damaged func(daylog.Damage)) error {
	size, err := d.Size(x.path)
	if err != nil || size == x.size {
		return err
	}
	if err := x.indexed.verify(); disk.IsLoss(err) {
		x.reset()
	} else if err != nil {
		return err
	}
	end, err := x.scan(size, damaged)
	if err != nil {
		x.reset()
		return err
	}
	x.size, x.indexed = size, end
	return nil
}

func (x *agentIndex) scan(size int64, damaged func(daylog.Damage)) (end fileEnd, err error) {
	end = fileEnd{path: x.path, offset: x.indexed.offset}
	for line, err := range disk.Lines(x.path, end.offset, size) {
		if err != nil {
			return end, err
		}
		entry, err := x.admit(line, func() ([]byte, error) { return disk.FirstLine(x.path, line.End(), size) })
		if err != nil {
			return end, err
		}
		if text, offset := line.Text(); entry.Flaw != nil && damaged != nil {
			damaged(daylog.Damage{Path: x.path, Offset: offset, Line: text, Entry: entry})
		}
		if !entry.Skip || line.Ended() {
			end.offset = line.End()
		}
	}
	end.fingerprint, err = disk.Fingerprint(x.path, end.offset)
	return end, err
}

func (x *agentIndex) admit(line disk.Line, following daylog.Peek) (daylog.Entry, error) {
	if line.Blank() {
		return daylog.Entry{Skip: true}, nil
	}
	text, offset := line.Text()
	count := len(x.records)
	m, entry, err := sequence{count: count, gaps: x.gaps, known: x.known()}.place(text, following)
	if err != nil || entry.Skip {
		return entry, err
	}
	id := entry.Slot
	if id > x.count()+maxAgentGap {
		return daylog.Entry{Skip: true, Flaw: unreadable{count, record.ErrDamaged}}, nil
	}
	x.gaps = x.gaps || id > count || m.Lost
	x.records = append(x.records, make([]extent, max(id+1-count, 0))...)
	if !entry.Weak || x.records[id] == (extent{}) {
		x.records[id] = extent{offset, offset + int64(len(text)), m.ID}
	}
	return entry, nil
}

func (x *agentIndex) read(id int) (record.Message, error) {
	if id < 0 || id >= x.count() {
		return record.Message{}, fmt.Errorf("there is no message %d", id)
	}
	if id >= len(x.records) || x.records[id] == (extent{}) {
		return missing(id), nil
	}
	at := x.records[id]
	line, err := disk.ReadAt(x.path, at.from, at.to)
	if err != nil {
		return record.Message{}, err
	}
	m, err := record.ParseMessage(line)
	if err != nil || m.ID != at.statedID {
		return record.Message{}, errStaleIndex
	}
	m.ID = id
	return m, nil
}
