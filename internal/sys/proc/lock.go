package proc

import (
	"os"
	"time"
)

const (
	lockLife = time.Minute // an older lock was left by a crash; watchdog.sh agrees
	lockPoll = 20 * time.Millisecond
)

// A Lock is a path that exists while a program does something that must not be
// cut short, such as trading a token that works only once. "" is no lock.
type Lock string

// Await returns when the lock is free or stale, and after a minute at most.
func (l Lock) Await() {
	for begun := time.Now(); time.Since(begun) < lockLife; time.Sleep(lockPoll) {
		info, err := os.Stat(string(l))
		if err != nil || time.Since(info.ModTime()) > lockLife {
			return
		}
	}
}
