package store

import "mugen/internal/chat"

// Head is Message for a reader that may not need all of a long text. If More is
// set, only the first page's text was read; Pages counts them all the same.
func (s *Store) Head(id int) (chat.Message, error) {
	head, err := s.Page(id)
	if err != nil || head.Imported { // in the index, a whole import looks like one message
		return s.Message(id)
	}
	open := func(id int) bool {
		slot, slotErr := s.log.Slot(id)
		if slotErr != nil {
			err = slotErr
		}
		return !slot.Empty() && slot.Size&openBit != 0
	}
	first, last := id, id
	for first > 0 && open(first-1) {
		first--
	}
	for open(last) {
		last++
	}
	if err == nil && first != id {
		head, err = s.Page(first)
	}
	head.Pages = last - first + 1
	return head, err
}
