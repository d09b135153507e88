package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"mugen/internal/chat"
)

// A claudeQueue follows what was typed while Claude Code worked. A message
// leaves the queue in one of three ways:
//
//   - "remove" hands it to the running turn. Newer versions write an attachment
//     for it. In older ones the queue's records are its only trace.
//   - "dequeue" starts a turn with it, and it gets a user record.
//   - "popAll" and "popOne" give it back to the user.
//
// The queue adds only the messages that get no record of their own. Older
// versions do not say which message a "remove" took, so the oldest is assumed
// until a later record shows otherwise.
type claudeQueue struct {
	draft    draft
	waiting  []queued
	removed  []queued // and not yet added
	added    []queued
	dequeued bool           // and its user record is yet to come
	enqueues map[string]int // how many bear each timestamp
}

type queued struct {
	id, text string // no text was saved if it had a picture
	date     time.Time
	entry    int // once it is added
}

func newClaudeQueue(d draft) claudeQueue {
	return claudeQueue{draft: d, enqueues: map[string]int{}}
}

// queuedText spells a message alike in the queue's records and in those that deliver it.
func queuedText(content gjson.Result) string {
	return readClaudePrompt(textsOf(content), unrecorded).text
}

// read takes a queue-operation record.
func (q *claudeQueue) read(record fields) {
	text := queuedText(record["content"])
	operation := record["operation"].Str
	sent := slices.Contains([]string{"", "absorbed_mid_turn"}, record["reason"].Str)
	getsAttachment := record["commandUuid"].Exists()
	switch {
	case operation == "dequeue":
		q.dequeued = true
	case text == "" && textOf(record["content"]) != "":
		// Claude Code queues its own notifications too.
	case operation == "enqueue":
		stamp := cmp.Or(record["timestamp"].Str, record["sessionId"].Str)
		q.enqueues[stamp]++
		id := fmt.Sprint("queued ", stamp, " ", q.enqueues[stamp])
		q.waiting = append(q.waiting, queued{id: id, text: text, date: dateOf(record["timestamp"])})
	case operation == "remove" && sent && !getsAttachment:
		q.remove(text)
	case operation == "remove":
		takeFirst(&q.waiting, hasText(text))
	case operation == "popAll" && text == "":
		q.waiting = nil
	case operation == "popAll", operation == "popOne":
		q.takeBack(text)
	}
}

// remove hands the turn the message with a text or, given none, the oldest.
func (q *claudeQueue) remove(text string) {
	if m, ok := takeFirst(&q.waiting, func(m queued) bool { return text == "" || m.text == text }); ok {
		q.removed = append(q.removed, m)
	}
}

// takeBack forgets a message that did not go to the running turn. If it was
// assumed to have, the next oldest went in its place.
func (q *claudeQueue) takeBack(text string) {
	if _, ok := takeFirst(&q.waiting, hasText(text)); !ok && q.forgetRemoved(text) {
		q.remove("")
	}
}

// forgetRemoved forgets the latest message with a text that was handed to a turn.
func (q *claudeQueue) forgetRemoved(text string) (found bool) {
	if _, ok := takeFirst(&q.removed, hasText(text)); ok {
		return true
	}
	for i, m := range slices.Backward(q.added) {
		if m.text == text {
			q.draft.drop(m.entry, m.entry+1)
			q.added = slices.Delete(q.added, i, i+1)
			return true
		}
	}
	return false
}

// noteAttachment forgets the message that an attachment holds, which may come before its "remove".
func (q *claudeQueue) noteAttachment(content gjson.Result) {
	text := queuedText(content)
	if _, ok := takeFirst(&q.removed, isIn(text)); ok {
		return
	}
	if _, ok := takeFirst(&q.waiting, hasText(text)); !ok {
		q.forgetRemoved(text)
	}
}

// noteHarnessText forgets a message that turns out to be Claude Code's own, such as a timer's.
func (q *claudeQueue) noteHarnessText(content gjson.Result) {
	if !q.dequeued {
		return
	}
	if text := queuedText(content); text != "" {
		takeFirst(&q.waiting, hasText(text))
	}
}

// noteReply is told that the assistant has begun a reply, and so has been given all that left the queue.
func (q *claudeQueue) noteReply() {
	q.dequeued = false
	q.flush()
}

// notePrompt forgets the messages that a user record holds.
func (q *claudeQueue) notePrompt(text string, date time.Time) {
	text = strings.TrimPrefix(text, "!") // the queue holds a shell line without its sign
	dequeued := q.dequeued
	q.dequeued = false
	if _, ok := takeFirst(&q.waiting, hasText(text)); ok {
		return
	}
	if _, ok := takeFirst(&q.removed, hasText(text)); ok {
		return
	}
	if !dequeued {
		// It was typed at an idle prompt, so the queue had been cleared, as by quitting.
		q.waiting = slices.DeleteFunc(q.waiting, func(m queued) bool { return m.date.Before(date) })
		return
	}
	before := len(q.waiting)
	q.waiting = slices.DeleteFunc(q.waiting, isIn(text))
	if joined := len(q.waiting) < before; !joined {
		q.takeBack(text)
	}
}

// flush adds the messages that were handed to the turn.
func (q *claudeQueue) flush() {
	for _, m := range q.removed {
		m.entry = q.draft.size()
		if q.draft.add(chat.User, m.id, m.text, m.date) {
			q.added = append(q.added, m)
		}
	}
	q.removed = nil
}

func hasText(text string) func(queued) bool {
	return func(m queued) bool { return m.text == text }
}

func isIn(text string) func(queued) bool {
	return func(m queued) bool { return strings.Contains(text, m.text) }
}

// takeFirst takes the first message that matches out of a list.
func takeFirst(list *[]queued, matches func(queued) bool) (m queued, ok bool) {
	i := slices.IndexFunc(*list, matches)
	if i < 0 {
		return queued{}, false
	}
	m = (*list)[i]
	*list = slices.Delete(*list, i, i+1)
	return m, true
}
