//go:build linux

package agent

import (
	"cmp"
	"maps"
	"slices"
	"strings"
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

// A pythonProcess is a rank, or a Python program that no other has started, as a launcher is.
type pythonProcess struct {
	pid  int
	rank int
	// proxy is the process that stands for it after a warm start, or zero.
	proxy int
	// launcher is its nearest known ancestor, or nil. LastTry is set if that is a torchrun with no restart left.
	launcher *pythonProcess
	lastTry  bool
	// stacks is the descriptor to which it writes its stacks.
	stacks int
	// told has a bit for each signal that a launcher has sent it. Whatever it does after that is no cause.
	told uint64
	// gone is when it was first seen to have exited, or zero.
	gone time.Time
	end  *rankEnd
}

// A rankEnd is how a rank, or a program that has none, has begun to fail.
type rankEnd struct {
	protocol.Diagnosis
	began time.Time
	code  int
	// confirmed is set once it cannot be taken back.
	confirmed bool
	// text is that of its exception, and output is what the pod had last printed when it had exited.
	text, output string
	// mark is where its last words begin in the output, if a launcher has waited for it.
	mark *int64
	// process is the one whose end it is, in a copy that firstEnd returns.
	process pythonProcess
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

func (p *pythonProcess) is(pid int) bool {
	return p != nil && pid > 0 && (p.pid == pid || p.proxy == pid)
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

func (p *pythonProcess) noteSignal(signal syscall.Signal) {
	if slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL, syscall.SIGTERM}, signal) {
		p.told |= 1 << signal
	}
}

func (p *pythonProcess) noteEnd(n note) {
	code, confirmed := n.number(0), n.kind == noteRaised
	if code <= 0 || (p.end != nil && p.end.confirmed) {
		return
	}
	end := &rankEnd{began: time.Now(), code: code, confirmed: confirmed, text: strings.TrimRight(strings.Join(n.fields[2:], "\t"), "\t")}
	end.Exception = n.fields[1]
	end.Symptom = protocol.OwnError
	if symptom := protocol.SymptomIn(end.text); symptom != "" {
		end.Symptom = symptom
	}
	if earlier := p.standingEnd(); earlier != nil && earlier.code == code {
		end.began = earlier.began
	}
	p.end = end
}

// noteExit takes in how a process has really ended.
func (p *pythonProcess) noteExit(status syscall.WaitStatus) {
	if !status.Exited() && !status.Signaled() {
		return
	}
	code := exitCodeOf(status)
	// One that is dying of a signal of its own may be told to stop before it can be waited for.
	obeyed := p.told != 0 && (status.Exited() || p.told&(1<<status.Signal()) != 0)
	end := p.standingEnd()
	p.gone = time.Now()
	switch {
	case code == 0:
		end = nil
	case end != nil && (end.code == code || end.confirmed):
		end.confirmed = true
	case !obeyed:
		end = &rankEnd{began: p.gone, code: code, confirmed: true}
		end.Symptom = protocol.OwnError
	}
	p.end = end
}

// standingEnd is the process's end, unless it has evidently been caught or is too long ago.
func (p *pythonProcess) standingEnd() *rankEnd {
	switch {
	case p.end == nil:
		return nil
	case !p.gone.IsZero() && time.Since(p.gone) > deadLife:
		return nil
	case !p.end.confirmed && cmp.Or(p.gone, time.Now()).Sub(p.end.began) > unconfirmedLife:
		return nil
	}
	return p.end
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

// of returns a copy of the end, with its process's rank, and with the symptom in its last output if it has no exception.
func (e rankEnd) of(process *pythonProcess) *rankEnd {
	e.Rank = rankNumber(process.rank)
	e.process = *process
	if e.Exception == "" {
		e.Symptom = cmp.Or(symptomOf(e.code, e.output), e.Symptom)
	}
	return &e
}

// doubt is lower for an end that is likelier to be the first cause.
func (e *rankEnd) doubt() int {
	switch {
	case e.Rank == nil:
		return 3
	case e.Symptom == protocol.LostPeer:
		return 2
	case !e.confirmed:
		return 1
	}
	return 0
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
