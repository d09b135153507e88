package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// processes returns those that the program has started, daemons included: all
// that have its home.
func (p *program) processes() (pids []int) {
	environs, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environs {
		if env, _ := os.ReadFile(path); bytes.Contains(append([]byte{0}, env...), []byte("\x00HOME="+p.home+"\x00")) {
			pids = append(pids, must(strconv.Atoi(filepath.Base(filepath.Dir(path)))))
		}
	}
	return pids
}

func (p *program) endAll() {
	for pids := p.processes(); len(pids) > 0; pids = p.processes() {
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may just have ended
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// memory returns the resident size of all the program's processes.
func (p *program) memory() figure {
	total := 0
	for _, pid := range p.processes() {
		var size, resident int
		statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		_, _ = fmt.Sscan(string(statm), &size, &resident) // one that has ended has none
		total += resident * os.Getpagesize()
	}
	return figure{value: float64(total) / (1 << 20), unit: "MB"}
}

// cpu returns how long the program's threads have run.
func (p *program) cpu() (total time.Duration) {
	for _, pid := range p.processes() {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		for _, path := range threads {
			var ran time.Duration
			stat, _ := os.ReadFile(path)
			_, _ = fmt.Sscan(string(stat), &ran)
			total += ran
		}
	}
	return total
}
