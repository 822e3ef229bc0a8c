//go:build linux

package agent

import (
	"os/exec"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

// shortestGrace is what the kubelet allows after the stop signal, however long the hook has taken.
const shortestGrace = 2 * time.Second

// An ending is the container's processes on their way out.
//
// The stop signal goes only to processes that have no parent in the container, and to each once.
// A launcher such as torchrun passes it on itself, and a second one could interrupt a checkpoint.
// When a process ends, its children have no parent, and so get the signal in their turn.
type ending struct {
	signal        syscall.Signal
	began, killAt time.Time
	// hook is the preStop command while it runs, and signalAt the end of a preStop sleep.
	hook     int
	signalAt time.Time
	// first is a rank that is on its way out, and gets until firstUntil to finish that before anything else is stopped.
	first      int
	firstUntil time.Time
	// signalled has each process that has had the signal. It is nil until the hook is over.
	signalled map[int]bool
	// strangers ran beside the command and not under it, as daemons and exec sessions do.
	strangers map[int]bool
}

// killAtOnce ends what a command has left behind, as the end of a container does.
func killAtOnce() *ending {
	now := time.Now()
	return &ending{signal: syscall.SIGKILL, began: now, killAt: now, signalled: map[int]bool{}}
}

// stopGracefully runs a hook, which may be nil, and then lets the processes end within a grace period.
func stopGracefully(hook *protocol.Hook, signal syscall.Signal, grace time.Duration) *ending {
	now := time.Now()
	e := &ending{signal: signal, began: now, killAt: now.Add(grace)}
	if hook != nil {
		e.signalAt = now.Add(hook.Sleep)
	}
	if hook != nil && len(hook.Command) > 0 {
		// The kubelet logs no hook's output either.
		process := exec.Command(hook.Command[0], hook.Command[1:]...) //nolint:gosec // it is the pod's own hook
		if err := process.Start(); err != nil {
			say("the preStop hook cannot be run: %v", err)
			return e
		}
		e.hook = process.Process.Pid
		_ = process.Process.Release() // reap collects it
	}
	return e
}

// after has the ending wait for one process to exit by itself, for up to the grace period. The others then still have all of theirs.
func (e *ending) after(pid int) *ending {
	e.first = pid
	e.firstUntil = e.killAt
	return e
}

// advance signals and kills whatever is due, and reports whether every process has gone.
func (e *ending) advance(command *attempt, spared sessions) (over bool) {
	live := readTree(spared)
	if len(live) == 0 {
		// One that forks and exits during a listing can hide its child from that listing.
		live = readTree(spared)
	}
	now := time.Now()
	if e.signalled == nil {
		if _, firstRuns := live[e.first]; firstRuns && now.Before(e.firstUntil) {
			e.killAt = now.Add(e.firstUntil.Sub(e.began))
			return false
		}
		_, hookRuns := live[e.hook]
		if (hookRuns || now.Before(e.signalAt)) && !command.exited && now.Before(e.killAt) {
			return false
		}
		e.beginSignals(live, command, now)
	}

	awaited := false
	for _, pid := range live.roots() {
		if !e.signalled[pid] {
			e.signalled[pid] = true
			// Either fails only if the process has gone or is not ours to end, which the next call finds out.
			_ = syscall.Kill(pid, e.signal)
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
		awaited = awaited || e.awaits(pid, command)
	}
	if !awaited || !now.Before(e.killAt) {
		for pid := range live {
			_ = syscall.Kill(pid, syscall.SIGKILL) // the next call finds it if this fails
		}
	}
	return len(live) == 0
}

func (e *ending) beginSignals(live tree, command *attempt, now time.Time) {
	e.signalled = map[int]bool{}
	e.strangers = map[int]bool{}
	for _, pid := range live.roots() {
		e.strangers[pid] = pid != command.pid && !command.exited
	}
	if earliest := now.Add(shortestGrace); e.killAt.Before(earliest) {
		e.killAt = earliest
	}
}

// awaits reports whether a process with no parent has the rest of the grace period. One that ignores
// the signal has it only if a plain pod would still be running: it is the command, or the signal has
// killed the command that it ran under, which as process 1 would have lived.
func (e *ending) awaits(pid int, command *attempt) bool {
	podWouldRun := !command.exited || command.killedBy == e.signal
	return !ignores(pid, e.signal) || (podWouldRun && !e.strangers[pid])
}

// recheck is the time until the processes are looked for again. A child's exit is noticed at once anyway.
func (e *ending) recheck() time.Duration {
	const shortest, longest = 5 * time.Millisecond, 100 * time.Millisecond
	return min(max(time.Since(e.began)/10, shortest), longest)
}
