package proc

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// inspect describes a process. A zombie has a start time but is not running.
func inspect(pid int) (m member, running bool) {
	const zombie = 5 // SZOMB
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return member{pid: pid}, false
	}
	start := info.Proc.P_starttime
	return member{pid, fmt.Sprintf("%d.%06d", start.Sec, start.Usec)}, info.Proc.P_stat != zombie
}

func allPids() []int {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var pids []int
	for i := range infos {
		if pid := int(infos[i].Proc.P_pid); pid > 0 { // to getsid, 0 means the caller
			pids = append(pids, pid)
		}
	}
	return pids
}

// awaitExit sleeps until a process has exited or limit has passed.
func awaitExit(pid int, limit time.Duration) {
	queue, err := unix.Kqueue()
	if err != nil {
		pauseFor(pid, limit)
		return
	}
	defer unix.Close(queue)
	exit := []unix.Kevent_t{{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}}
	if _, err := unix.Kevent(queue, exit, nil, nil); err != nil {
		pauseFor(pid, limit)
		return
	}
	var timeout *unix.Timespec
	if limit != forever {
		timeout = new(unix.NsecToTimespec(limit.Nanoseconds()))
	}
	for {
		if _, err := unix.Kevent(queue, nil, exit, timeout); !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
