package store

import (
	"errors"
	"hash/crc32"

	"mugen/internal/chat"
	"mugen/internal/store/daylog"
	"mugen/internal/store/layout"
	"mugen/internal/store/record"
)

// Damage cannot be taken out of a log, which is only ever added to. So it is a
// fault until the user has run a repair, and a note from then on.

// maxRemainsBytes bounds what the note for a lost message quotes.
const maxRemainsBytes = chat.PageChars / 2

func (c *checker) loadAccepted() error {
	digests, err := ReadJSON[[]uint32](c.Store, layout.Accepted)
	if err != nil && !errors.Is(err, ErrDamaged) {
		return err
	}
	c.accepted = map[uint32]bool{}
	for _, d := range digests {
		c.accepted[d] = true
	}
	return nil
}

// digest identifies some content of a file, wherever in it that is.
func digest(name string, content []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(name)), crc32.IEEETable, content)
}

// reportOnce reports damage as a fault, or as a note if a repair has accepted it.
func (c *checker) reportOnce(text string, digest uint32) {
	c.damage = append(c.damage, digest)
	if c.accepted[digest] {
		c.note("%s", text)
	} else {
		c.fault("%s", text)
	}
}

// A finding is a damaged line that is yet to be reported.
type finding struct {
	text   string
	digest uint32
}

// damageIn returns what takes the damaged lines of an agent's log, or of the
// chat's log and tree.
func (c *checker) damageIn(agent string) func(daylog.Damage) {
	return func(d daylog.Damage) {
		if u, ok := errors.AsType[unreadable](d.Flaw); ok {
			at := logID{agent, u.id}
			c.remains[at] = chat.HeadBytes(c.remains[at]+"\n"+string(d.Line), maxRemainsBytes)
		}
		f := finding{c.describe(d), digest(c.nameOf(d.Path), d.Line)}
		switch {
		case !d.Skip:
			c.reportOnce(f.text, f.digest)
		case record.Verify(d.Line) == record.Changed:
			c.skipped = append(c.skipped, f)
		default: // torn by a crash, or not a line of this chat
			c.note("%s", f.text)
		}
	}
}

// reportSkipped reports the lines that were whole once. They are only notes
// beside the fault of what they left missing, so that nothing counts twice.
func (c *checker) reportSkipped(leftMissing bool) {
	for _, f := range c.skipped {
		c.accepted[f.digest] = c.accepted[f.digest] || leftMissing
		c.reportOnce(f.text, f.digest)
	}
	c.skipped = nil
}
