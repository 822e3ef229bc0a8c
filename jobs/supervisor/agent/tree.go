//go:build linux

package agent

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// stopGrace is how long processes have to end by themselves at a restart.
const stopGrace = 2 * time.Second

// adoptOrphans keeps the command's descendants in sight where the supervisor is not process 1.
func adoptOrphans() error {
	const setChildSubreaper = 36
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
		return fmt.Errorf("becoming the parent of orphans: %w", errno)
	}
	return nil
}

// An ending is the process tree on its way out.
type ending struct{ killAt time.Time }

// endTree asks every process to end, and has them killed after a time.
func endTree(grace time.Duration) *ending {
	e := &ending{killAt: time.Now().Add(grace)}
	if grace > 0 {
		for _, pid := range liveProcesses() {
			// Either fails only if the process has gone or is not ours to end, which isOver finds out.
			_ = syscall.Kill(pid, syscall.SIGTERM)
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	}
	e.isOver()
	return e
}

// isOver reports whether every process has gone, and kills those that have had their time.
func (e *ending) isOver() bool {
	live := liveProcesses()
	if len(live) == 0 {
		// One that forks and exits during a listing can hide its child from that listing.
		live = liveProcesses()
	}
	if !time.Now().Before(e.killAt) {
		for _, pid := range live {
			_ = syscall.Kill(pid, syscall.SIGKILL) // the next call finds it if this fails
		}
	}
	return len(live) == 0
}

// liveProcesses lists the supervisor's descendants. As process 1 it lists all others in the
// container, because mpirun may have started ranks there through kubectl exec.
func liveProcesses() []int {
	self := os.Getpid()
	entries, _ := os.ReadDir("/proc") // every container has it
	parents := map[int]int{}
	var candidates []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == self {
			continue
		}
		parent, alive := inspect(pid)
		parents[pid] = parent
		if alive {
			candidates = append(candidates, pid)
		}
	}
	var live []int
	for _, pid := range candidates {
		ancestor := pid
		for steps := 0; ancestor != 0 && ancestor != self && steps <= len(parents); steps++ {
			ancestor = parents[ancestor]
		}
		if self == 1 || ancestor == self {
			live = append(live, pid)
		}
	}
	return live
}

// inspect reads a process's line in /proc. Its name, in brackets, may hold anything.
func inspect(pid int) (parent int, alive bool) {
	const stateField, parentField, threadsField = 0, 1, 17
	line := readStart("/proc/"+strconv.Itoa(pid)+"/stat", 1024)
	fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if len(fields) <= threadsField {
		return 0, false
	}
	parent, _ = strconv.Atoi(fields[parentField])
	// A process whose first thread has ended looks dead while its others run.
	dead := fields[stateField] == "Z" || fields[stateField] == "X"
	return parent, !dead || fields[threadsField] > "1"
}
