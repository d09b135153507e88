// Package inbox holds what a conversation has to answer. Everything that starts
// work is an Item, and moves through these stages:
//
//	waiting  a user's message that came during a turn; it can be taken back
//	unread   logged, and not yet handed to the model
//	task     handed over; a run that carries the work on is given it again
//
// The package touches no file and no clock.
package inbox

import (
	"slices"

	"mugen/internal/chat"
	"mugen/internal/hub/proto"
)

// A Source is where an item came from. Its values are saved.
type Source string

// The sources.
const (
	User    Source = "user"     // a message of the user's
	OneOff  Source = "one-off"  // the message of a mugen -p, which ends no pause
	Chat    Source = "chat"     // what the chat's model tells an agent
	Report  Source = "report"   // an agent has finished
	Goal    Source = "goal"     // a check has found the goal unmet
	CarryOn Source = "carry-on" // work was cut by a restart, a limit or a full context
)

// An Item is a message for the model to answer.
type Item struct {
	Source  Source
	Ticket  proto.Ticket // of the command that led to it
	Message chat.Message // as it is to be logged, and then as it was
	Goal    string       // the goal that its delivery sets, if any

	Logged bool
	Paused bool // it starts nothing, and is not handed over
}

// An Inbox keeps each stage oldest first. Its zero value is empty.
type Inbox struct {
	waiting, unread, task []*Item
	tickets               []proto.Ticket // of all that the work has dealt with
}

// Restore returns an inbox that has these items.
func Restore(waiting, unread, task []*Item) Inbox {
	return Inbox{waiting: waiting, unread: unread, task: task}
}

// Waiting returns the items of that stage. The slice is the inbox's own.
func (b *Inbox) Waiting() []*Item { return b.waiting }

// Unread returns the items of that stage. The slice is the inbox's own.
func (b *Inbox) Unread() []*Item { return b.unread }

// Task returns the items of that stage. The slice is the inbox's own.
func (b *Inbox) Task() []*Item { return b.task }

// Due reports whether there is anything to answer that is not paused.
func (b *Inbox) Due() bool {
	return slices.ContainsFunc(b.waiting, isDue) || slices.ContainsFunc(b.unread, isDue)
}

func isDue(item *Item) bool { return !item.Paused }

// Wait adds a message that is not to be logged yet.
func (b *Inbox) Wait(item *Item) { b.waiting = append(b.waiting, item) }

// TakeBack removes the newest waiting message. It returns nil if there is none.
func (b *Inbox) TakeBack() *Item {
	last := len(b.waiting) - 1
	if last < 0 {
		return nil
	}
	item := b.waiting[last]
	b.waiting = b.waiting[:last]
	return item
}

// DropGoals removes the waiting messages that would set a goal, and reports
// whether there were any.
func (b *Inbox) DropGoals() bool {
	had := len(b.waiting)
	b.waiting = slices.DeleteFunc(b.waiting, func(item *Item) bool { return item.Goal != "" })
	return len(b.waiting) < had
}

// NextToLog returns the oldest waiting message, or nil if none is due. One that
// is paused goes ahead of a later one that is not, to keep their order.
func (b *Inbox) NextToLog() *Item {
	if !slices.ContainsFunc(b.waiting, isDue) {
		return nil
	}
	return b.waiting[0]
}

// Add makes an item unread. If it was waiting, it no longer is.
func (b *Inbox) Add(item *Item) {
	b.waiting = slices.DeleteFunc(b.waiting, func(other *Item) bool { return other == item })
	b.unread = append(b.unread, item)
}

// Pause pauses all that the model has not been handed.
func (b *Inbox) Pause() { b.setPaused(true) }

// Unpause ends every pause.
func (b *Inbox) Unpause() { b.setPaused(false) }

func (b *Inbox) setPaused(paused bool) {
	for _, item := range slices.Concat(b.waiting, b.unread) {
		item.Paused = paused
	}
}

// HandOver makes the unread items part of the task, and returns their messages.
// An item that is paused, or that the disk has not taken yet, stays unread.
func (b *Inbox) HandOver() []chat.Message {
	items := b.takeUnread(func(item *Item) bool { return item.Logged && !item.Paused })
	b.task = append(b.task, items...)
	return Messages(items)
}

// Answered says that the task so far is done, though the work may go on.
func (b *Inbox) Answered() { b.task = nil }

// Stop drops the task and what is unread, so that nothing carries the work on.
// Waiting messages, reports and what is paused stay: they are no part of it.
func (b *Inbox) Stop() {
	b.takeUnread(func(item *Item) bool { return item.Source != Report && !item.Paused })
	b.task = nil
}

// Finish ends the work, and returns the tickets of all that it dealt with.
func (b *Inbox) Finish() []proto.Ticket {
	tickets := b.tickets
	b.task, b.tickets = nil, nil
	return tickets
}

// Ticket returns the newest ticket that the work deals with, or zero.
func (b *Inbox) Ticket() proto.Ticket { return Newest(b.tickets) }

// Newest returns the newest of some tickets, or zero. Work that follows from a
// piece of work carries that one on.
func Newest(tickets []proto.Ticket) (newest proto.Ticket) {
	for _, ticket := range tickets {
		newest = max(newest, ticket)
	}
	return newest
}

// takeUnread removes the wanted unread items, and keeps their tickets for Finish.
func (b *Inbox) takeUnread(wanted func(*Item) bool) (taken []*Item) {
	var left []*Item
	for _, item := range b.unread {
		if !wanted(item) {
			left = append(left, item)
			continue
		}
		taken = append(taken, item)
		if item.Ticket != 0 && !slices.Contains(b.tickets, item.Ticket) {
			b.tickets = append(b.tickets, item.Ticket)
		}
	}
	b.unread = left
	return taken
}

// Messages returns the messages of items.
func Messages(items []*Item) (messages []chat.Message) {
	for _, item := range items {
		messages = append(messages, item.Message)
	}
	return messages
}
