// Package rescue lets a panic on any goroutine give the terminal back before it
// ends the program, so that its trace can be read.
package rescue

import "sync/atomic"

var giveBack atomic.Pointer[func()]

// Set says how to give the terminal back. With nil, there is no need.
func Set(restore func()) { giveBack.Store(&restore) }

// Terminal is deferred by each goroutine that does more than wait.
func Terminal() {
	if cause := recover(); cause != nil {
		if restore := giveBack.Load(); restore != nil && *restore != nil {
			(*restore)()
		}
		panic(cause)
	}
}
