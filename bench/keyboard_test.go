package bench

import (
	"math/rand/v2"
	"strings"
	"time"

	"mugen/internal/testkit/term"
)

const (
	// probe is a key that no program draws unless it was typed.
	probe             = "Z"
	enter, backspace  = "\r", "\x7f"
	clearLine, pageUp = "\x15", "\x1b[5~"
	toTop, toEnd      = "\x1b<", "\x1b>"
)

// A keyboard is a person at a running program.
type keyboard struct {
	*program
	tm *term.Term
}

// start returns once the program takes keys, and has had a second to settle.
func (p *program) start() keyboard {
	cmd, began := p.command(), time.Now()
	k := keyboard{p, term.Start(p.B, cmd, 120, 40)}
	for k.tm.Cooked() && time.Since(began) < time.Minute {
		time.Sleep(200 * time.Microsecond)
	}
	for !strings.Contains(k.tm.Output(0), probe) && time.Since(began) < time.Minute {
		k.tm.Send(probe)
		time.Sleep(20 * time.Millisecond) // any faster is taken for a paste
	}
	p.add("start", began, k.tm.AwaitOutput(0, probe))
	time.Sleep(time.Second)
	k.tm.Send(clearLine)
	k.tm.AwaitGone(probe)
	return k
}

func (k keyboard) quit() {
	k.tm.HangUp()
	_ = k.tm.Wait() // it was hung up on
	k.endAll()
}

// pause is the time between two keys.
func pause() { time.Sleep(time.Duration(20+rand.IntN(20)) * time.Millisecond) }

// echo times some keys, and erases each.
func (k keyboard) echo(what string, keys int) {
	for range keys {
		pause()
		from, pressed := k.tm.Written(), time.Now()
		k.tm.Send(probe)
		k.add(what, pressed, k.tm.AwaitOutput(from, probe))
		pause()
		k.tm.Send(backspace)
		k.tm.AwaitGone(probe)
	}
}

// submit types a line at a quick typist's pace, and returns when Enter was pressed.
func (k keyboard) submit(line string) time.Time {
	for _, key := range line {
		k.tm.Send(string(key))
		pause()
	}
	time.Sleep(200 * time.Millisecond)
	for len(k.requests) > 0 { // of a turn that the last quit cut short
		<-k.requests
	}
	pressed := time.Now()
	k.tm.Send(enter)
	return pressed
}

// ask times a message until its request arrives, and waits for the answer.
func (k keyboard) ask(what, message string) {
	pressed := k.submit(message)
	k.add(what, pressed, k.nextRequest())
	k.tm.Await(answerEnd)
	time.Sleep(300 * time.Millisecond)
}

// redraw times a key until the screen has changed.
func (k keyboard) redraw(what, key string) {
	pause()
	before, pressed := k.tm.Text(), time.Now()
	k.tm.Send(key)
	k.add(what, pressed, k.tm.Until("a new screen", func() bool { return k.tm.Text() != before }))
}
