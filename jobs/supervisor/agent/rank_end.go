//go:build linux

package agent

import (
	"cmp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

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

func (p *pythonProcess) is(pid int) bool {
	return p != nil && pid > 0 && (p.pid == pid || p.proxy == pid)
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
