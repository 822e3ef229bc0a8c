//go:build linux

package agent

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const (
	noRank = -1
	// unconfirmedLife is how long an end stands that the program may have caught.
	unconfirmedLife = time.Minute
	// deadLife is how long a process's end may come before the command's, and still explain it.
	deadLife = 5 * time.Minute
)

// ranks follows the Python processes of one attempt by their notes. It is safe for concurrent use.
type ranks struct {
	output *tail

	mu        sync.Mutex
	processes map[int]*pythonProcess
	// warm is set once any has started warm, and reasons are those given for starting cold.
	warm    bool
	reasons []string
}

func newRanks(output *tail) *ranks {
	return &ranks{output: output, processes: map[int]*pythonProcess{}}
}

func (r *ranks) hear(n note) {
	r.mu.Lock()
	defer r.mu.Unlock()
	process := r.find(n.pid)
	switch {
	case n.kind == noteStarted || n.kind == noteJoined:
		r.add(n)
	case process == nil:
	case n.kind == noteCold:
		if reason := n.fields[0]; !slices.Contains(r.reasons, reason) && len(r.reasons) < protocol.MaxRanks {
			say("Python starts cold, because %s", reason)
			r.reasons = append(r.reasons, reason)
		}
	case n.kind == noteTold:
		process.noteSignal(syscall.Signal(n.number(0)))
	case n.kind == noteReaped && n.number(0) >= 0:
		process.noteExit(syscall.WaitStatus(n.number(0)))
		if end := process.end; end != nil {
			mark := r.output.mark()
			end.mark = &mark
			end.output = r.output.last(tailSize)
		}
	case (n.kind == noteEnding || n.kind == noteRaised) && process.told == 0:
		process.noteEnd(n)
	}
}

// find returns the process that has a pid, or whose proxy has, or nil.
func (r *ranks) find(pid int) *pythonProcess {
	for _, process := range r.processes {
		if process.is(pid) {
			return process
		}
	}
	return nil
}

// startedWarm reports whether any process has.
func (r *ranks) startedWarm() bool {
	r.mu.Lock()
	defer r.mu.Unlock()

	return r.warm
}

// noteOwnExit is for the command, which the supervisor itself has waited for.
func (r *ranks) noteOwnExit(pid int, status syscall.WaitStatus) {
	r.mu.Lock()
	defer r.mu.Unlock()

	if process := r.find(pid); process != nil {
		process.noteExit(status)
	}
}

// add leaves out a process that only helps another, as a data loader's worker does.
func (r *ranks) add(n note) {
	process := &pythonProcess{pid: n.pid, rank: n.number(1), stacks: n.number(2), proxy: max(n.number(3), 0), lastTry: n.number(4) == 1}
	r.warm = r.warm || process.proxy != 0
	delete(r.processes, n.pid)
	ancestor := r.ancestorOf(n.number(0))
	if n.kind == noteStarted && ancestor != nil && (process.rank == noRank || process.rank == ancestor.rank) {
		return
	}
	process.launcher = ancestor
	r.forgetBefore(process, n.kind == noteJoined)
	if len(r.processes) < protocol.MaxRanks {
		r.processes[n.pid] = process
	}
}

// forgetBefore forgets the processes that have exited and that a new one comes after. A launcher that starts its ranks
// anew has dealt with their ends. But one rank may fail before the next of the same round has even started.
func (r *ranks) forgetBefore(next *pythonProcess, joined bool) {
	const oneRound = 5 * time.Second
	r.noteExits()
	anew := joined
	for _, old := range r.processes {
		anew = anew || (!old.gone.IsZero() && old.rank != noRank && (old.rank == next.rank || time.Since(old.gone) > oneRound))
	}
	maps.DeleteFunc(r.processes, func(_ int, old *pythonProcess) bool {
		return !old.gone.IsZero() && (old.rank == noRank || (anew && next.rank != noRank))
	})
}

// ancestorOf returns the nearest known process from a parent upward, or nil.
func (r *ranks) ancestorOf(parent int) *pythonProcess {
	const deepest = 64
	for depth := 0; parent > 0 && depth < deepest; depth++ {
		if known := r.find(parent); known != nil {
			return known
		}
		parent, _ = inspect(parent)
	}
	return nil
}

// noteExits finds the processes that have gone with no note, as under a shell.
func (r *ranks) noteExits() {
	for pid, process := range r.processes {
		if !process.gone.IsZero() {
			continue
		}
		if _, alive := inspect(pid); !alive {
			process.gone = time.Now()
		}
	}
}

// firstEnd returns the end that the others in this pod follow from, or nil if there is none. A
// rank's comes before that of a program with no rank, which may be its launcher.
func (r *ranks) firstEnd() *rankEnd {
	r.mu.Lock()
	defer r.mu.Unlock()
	var ends []*rankEnd
	for _, process := range r.processes {
		if process.end == nil {
			continue
		}
		if _, alive := inspect(process.pid); !alive && process.gone.IsZero() {
			process.gone = time.Now()
		}
		if end := process.standingEnd(); end != nil {
			ends = append(ends, end.of(process))
		}
	}
	if len(ends) == 0 {
		return nil
	}
	return slices.MinFunc(ends, func(a, b *rankEnd) int { return cmp.Or(a.doubt()-b.doubt(), a.began.Compare(b.began)) })
}

// soleRank is the rank of the pod's only rank, or nil.
func (r *ranks) soleRank() *int32 {
	r.mu.Lock()
	defer r.mu.Unlock()
	sole := noRank
	for _, process := range r.processes {
		if process.rank != noRank && sole != noRank {
			return nil
		}
		sole = max(sole, process.rank)
	}
	return rankNumber(sole)
}

// running lists the processes that have not exited, in order of rank.
func (r *ranks) running() []pythonProcess {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteExits()
	var running []pythonProcess
	for _, process := range r.processes {
		if process.gone.IsZero() {
			running = append(running, *process)
		}
	}
	slices.SortFunc(running, func(a, b pythonProcess) int { return cmp.Or(a.rank-b.rank, a.pid-b.pid) })
	return running
}

func rankNumber(rank int) *int32 {
	if rank < 0 {
		return nil
	}
	number := int32(rank)
	return &number
}
