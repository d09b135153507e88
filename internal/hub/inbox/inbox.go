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
	OneOff  Source = "one-off"  // the message of a mugen -p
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
	Logged  bool

	Goal    string   // the goal that its delivery sets, if any
	Resumed []Source // the paused sources that its arrival resumed
}

// An Inbox keeps each stage oldest first. Its zero value is empty.
type Inbox struct {
	Waiting, Unread, Task []*Item

	tickets []proto.Ticket // of all that was handed over since the work began
}

// Wait adds a message that is not to be logged yet.
func (b *Inbox) Wait(item *Item) { b.Waiting = append(b.Waiting, item) }

// TakeBack removes the newest waiting message. It returns nil if there is none.
func (b *Inbox) TakeBack() *Item {
	last := len(b.Waiting) - 1
	if last < 0 {
		return nil
	}
	item := b.Waiting[last]
	b.Waiting = b.Waiting[:last]
	return item
}

// Add makes an item unread. If it was waiting, it no longer is.
func (b *Inbox) Add(item *Item) {
	b.Waiting = slices.DeleteFunc(b.Waiting, func(other *Item) bool { return other == item })
	b.Unread = append(b.Unread, item)
}

// Sources lists the sources of all that the model has not been handed.
func (b *Inbox) Sources() (sources []Source) {
	for _, item := range slices.Concat(b.Waiting, b.Unread) {
		if !slices.Contains(sources, item.Source) {
			sources = append(sources, item.Source)
		}
	}
	return sources
}

// HandOver makes the unread items part of the task, and returns their messages.
// An item that the disk has not taken yet stays unread.
func (b *Inbox) HandOver() []chat.Message {
	return Messages(b.moveToTask(func(item *Item) bool { return item.Logged }))
}

// Answered says that the task so far is done, though the work may go on.
func (b *Inbox) Answered() { b.Task = nil }

// Stop drops the task and what is unread, so that nothing carries the work on.
// Waiting messages and reports stay: they are not part of it.
func (b *Inbox) Stop() {
	b.moveToTask(func(item *Item) bool { return item.Source != Report })
	b.Task = nil
}

// Finish ends the work, and returns the tickets of all that it dealt with.
func (b *Inbox) Finish() []proto.Ticket {
	tickets := b.tickets
	b.Task, b.tickets = nil, nil
	return tickets
}

// Ticket returns the newest ticket that the work deals with, or zero.
func (b *Inbox) Ticket() (newest proto.Ticket) {
	for _, ticket := range b.tickets {
		newest = max(newest, ticket)
	}
	return newest
}

func (b *Inbox) moveToTask(wanted func(*Item) bool) (moved []*Item) {
	var left []*Item
	for _, item := range b.Unread {
		if !wanted(item) {
			left = append(left, item)
			continue
		}
		moved = append(moved, item)
		if item.Ticket != 0 && !slices.Contains(b.tickets, item.Ticket) {
			b.tickets = append(b.tickets, item.Ticket)
		}
	}
	b.Unread = left
	b.Task = append(b.Task, moved...)
	return moved
}

// Messages returns the messages of items.
func Messages(items []*Item) (messages []chat.Message) {
	for _, item := range items {
		messages = append(messages, item.Message)
	}
	return messages
}
