//go:build linux

package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// adoptOrphans keeps the command's descendants in sight where the supervisor is not process 1.
func adoptOrphans() error {
	const setChildSubreaper = 36
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
		return fmt.Errorf("becoming the parent of orphans: %w", errno)
	}
	return nil
}

// sessions is a set of sessions' ids.
type sessions map[int]bool

// A tree has the parent of each live process of the container, but for the supervisor.
type tree map[int]int

// readTree lists the supervisor's descendants. As process 1 it lists all others in the
// container, because mpirun may have started ranks there through kubectl exec.
//
// It leaves out the waiting interpreters. A program that one of them has started gets its signals through
// its proxy, so it is listed as its own parent, and is never a root.
func readTree(spared sessions) tree {
	self := os.Getpid()
	entries, _ := os.ReadDir("/proc") // every container has it
	parents := map[int]int{}
	waits := map[int]bool{}
	var candidates []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == self {
			continue
		}
		parent, session, alive := inspectSession(pid)
		parents[pid] = parent
		waits[pid] = spared[session]
		if alive && !waits[pid] {
			candidates = append(candidates, pid)
		}
	}

	live := tree{}
	for _, pid := range candidates {
		ancestor := pid
		for steps := 0; ancestor != 0 && ancestor != self && steps <= len(parents); steps++ {
			ancestor = parents[ancestor]
		}
		if self == 1 || ancestor == self {
			live[pid] = parents[pid]
		}
		if waits[parents[pid]] {
			live[pid] = pid
		}
	}
	return live
}

// roots are the processes that have no parent in the tree.
func (t tree) roots() []int {
	var roots []int
	for pid, parent := range t {
		if _, inTree := t[parent]; !inTree {
			roots = append(roots, pid)
		}
	}
	return roots
}

func inspect(pid int) (parent int, alive bool) {
	parent, _, alive = inspectSession(pid)
	return parent, alive
}

// inspectSession reads a process's line in /proc. Its name, in brackets, may hold anything.
func inspectSession(pid int) (parent, session int, alive bool) {
	const stateField, parentField, sessionField, threadsField = 0, 1, 3, 17
	line := readProcFile(pid, "stat")
	fields := strings.Fields(line[strings.LastIndexByte(line, ')')+1:])
	if len(fields) <= threadsField {
		return 0, 0, false
	}
	parent, _ = strconv.Atoi(fields[parentField])
	session, _ = strconv.Atoi(fields[sessionField])
	// A process whose first thread has ended looks dead while its others run.
	dead := fields[stateField] == "Z" || fields[stateField] == "X"
	return parent, session, !dead || fields[threadsField] > "1"
}

func readProcFile(pid int, name string) string {
	var buffer [4096]byte
	return readInto(buffer[:], procPath(pid, name))
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// catches reports whether a process has a handler for a signal.
func catches(pid int, signal syscall.Signal) bool { return maskHas(pid, "SigCgt:", signal) }

func ignores(pid int, signal syscall.Signal) bool { return maskHas(pid, "SigIgn:", signal) }

func maskHas(pid int, mask string, signal syscall.Signal) bool {
	for line := range strings.Lines(readProcFile(pid, "status")) {
		if digits, found := strings.CutPrefix(line, mask); found {
			bits, _ := strconv.ParseUint(strings.TrimSpace(digits), 16, 64) // the kernel writes it
			return bits&(1<<(signal-1)) != 0
		}
	}
	return false
}

func isShell(pid int) bool {
	program, _, _ := strings.Cut(readProcFile(pid, "cmdline"), "\x00")
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "ksh", "zsh"}, filepath.Base(program))
}

// forward passes a signal that the container has been sent on to its command.
//
// In a plain pod, the shell in bash -c 'python train.py; upload' is process 1, which a signal without
// a handler does not kill. So such a shell is spared here too, and its programs run on through
// the grace period. Those of them that have a handler get the signal.
func forward(command int, signal syscall.Signal) {
	if isShell(command) && !catches(command, signal) {
		readTree(nil).signalHandlersUnder(command, signal)
		return
	}
	_ = syscall.Kill(command, signal) // it may just have exited
}

func (t tree) signalHandlersUnder(shell int, signal syscall.Signal) {
	for pid, parent := range t {
		switch {
		case parent != shell:
		case catches(pid, signal):
			_ = syscall.Kill(pid, signal) // it may just have exited
		case isShell(pid):
			t.signalHandlersUnder(pid, signal)
		}
	}
}
