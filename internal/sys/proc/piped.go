package proc

import (
	"os"
	"os/exec"
	"sync"

	"mugen/internal/chat"
)

// tailChars is enough for a program's last words, and a stack trace before them.
const tailChars = 8 << 10

// A Piped is a Process that is spoken to through its standard input and output.
// The caller closes both pipes. Unlike those of package exec they outlast Wait,
// so that the last output can still be read, and they take deadlines.
type Piped struct {
	*Process
	Stdin  *os.File
	Stdout *os.File
	Stderr Tail
}

// StartPiped is StartHeeding for a command whose three standard files are not set.
func (g *Groups) StartPiped(cmd *exec.Cmd, lock Lock) (*Piped, error) {
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return nil, err
	}
	defer childOut.Close()

	p := &Piped{Stdin: stdin, Stdout: stdout}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, &p.Stderr
	p.Process, err = g.StartHeeding(cmd, lock)
	if err != nil {
		stdin.Close()
		stdout.Close()
		return nil, err
	}
	return p, nil
}

// A Tail keeps the last few KB that are written to it. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	text string
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = chat.TailChars(t.text+string(p), tailChars)
	return len(p), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text
}
