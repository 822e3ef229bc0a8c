//go:build linux

package agent

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

// signalCodes is added to the number of a signal to give an exit code.
const signalCodes = 128

func exitCodeOf(status syscall.WaitStatus) int {
	if status.Signaled() {
		return signalCodes + int(status.Signal())
	}
	return status.ExitStatus()
}

// symptomOf reads the last output of a process that has left no exception. With a code of its
// own, the words of a lost peer are those of another rank, which has lost this one.
func symptomOf(code int, output string) string {
	symptom := protocol.SymptomIn(output)
	if symptom == protocol.LostPeer && code != 0 && !protocol.IsCommonCode(int32(code)) {
		return ""
	}
	return symptom
}

// explain waits for the last of the output, and finds the cause and the message of a failure.
func (a *attempt) explain() {
	select {
	case <-a.drained:
	case <-time.After(time.Second): // a process that will not go holds the pipe
	}
	a.progress.readStepFile()
	if a.code == 0 {
		return
	}
	a.end = a.findEnd()
	a.code = a.end.code
	// A kill for memory that the program has outlived, as of a data loader's worker, does not explain a peer's loss.
	outlivedKill := a.end.Symptom == protocol.LostPeer && a.end.Exception != ""
	a.outOfMemory = memoryKills() > a.killsBefore && !outlivedKill

	a.message = readStart(a.config.MessageFile, protocol.MaxMessage)
	if a.message != "" {
		a.end.Matched = matchesIn(a.config.MessagePatterns, a.end.text)
		return
	}
	last := a.progress.tail.last(tailSize)
	a.end.Matched = matchesIn(a.config.MessagePatterns, a.end.text, a.lastWordsOf(a.end), last)
	if a.config.ShowOutput {
		a.message = last
		return
	}
	// The pod's status then has it, even if the operator is away.
	_ = os.WriteFile(a.config.MessageFile, []byte(a.end.Message()), 0o600) // the report has it too
}

// findEnd returns the end behind the command's failure, with the code that rules are to judge.
func (a *attempt) findEnd() *rankEnd {
	end := a.ranks.firstEnd()
	if end == nil || end.Rank == nil {
		if told := endInOutput(a.progress.tail.last(keptOutput)); told != nil {
			end = told
		}
	}
	// A script may have gone on after a program's failure, and failed for another cause.
	if end == nil || (end.Rank == nil && !end.Remote && !hides(a.code, end.code)) {
		end = &rankEnd{output: a.progress.tail.last(tailSize)}
		end.Rank = a.ranks.soleRank()
		end.Symptom = symptomOf(a.code, end.output)
	}
	if end.output == "" && end.Exception == "" {
		// No launcher has waited for it, so its last words are the pod's.
		end.Symptom = cmp.Or(symptomOf(end.code, a.progress.tail.last(tailSize)), end.Symptom)
	}
	if end.code == 0 || !hides(a.code, end.code) {
		end.code = a.code
	}
	end.began = cmp.Or(end.began, a.ended)
	end.Diagnosis = end.Checked()
	return end
}

// hides reports whether a command's exit code says no more than that one of its processes has exited with
// another. torchrun gives 1 for any, and other launchers give a signal's number or its negative.
// Any other code is a script's own choice, and stands.
func hides(command, process int) bool {
	signal := process - signalCodes
	return slices.Contains([]int{1, 255, process}, command) || (signal > 0 && (command == signal || command == 256-signal))
}

// lastWordsOf returns a rank's last output, with whatever has been printed since its exit.
func (a *attempt) lastWordsOf(end *rankEnd) string {
	if end.mark == nil {
		return end.output
	}
	return a.progress.tail.since(*end.mark)
}

// matchesIn names the patterns that match any of some texts.
func matchesIn(patterns []string, texts ...string) (digests []string) {
	for _, pattern := range patterns {
		matches := func(text string) bool {
			matched, _ := regexp.MatchString(pattern, text) // the operator has compiled each
			return matched && text != ""
		}
		if slices.ContainsFunc(texts, matches) {
			digests = append(digests, protocol.Digest(pattern))
		}
	}
	return digests
}

// noteEndUnderWay looks for a rank that has begun to fail while the command still runs.
func (a *attempt) noteEndUnderWay() {
	end := a.ranks.firstEnd()
	switch {
	case a.exited:
	case end == nil || end.Rank == nil:
		a.end = nil
	case a.end == nil || !a.end.began.Equal(end.began) || a.end.text != end.text || a.end.output != end.output || a.end.confirmed != end.confirmed:
		end.Matched = matchesIn(a.config.MessagePatterns, end.text, a.lastWordsOf(end))
		end.Diagnosis = end.Checked()
		a.end = end
	}
}

// isDoomed reports whether a rank has raised an exception with which the command is sure to fail. That is so if the
// command is the rank itself, or a torchrun with no restart left. A script may yet do anything.
func (a *attempt) isDoomed() bool {
	if a.exited || a.end == nil || !a.end.confirmed || a.end.Exception == "" || a.end.code != 1 {
		return false
	}
	rank := &a.end.process
	return rank.is(a.pid) || (rank.lastTry && rank.launcher.is(a.pid))
}

// failEarly takes a doomed command to have failed, while it is still on its way out.
func (a *attempt) failEarly() {
	a.ended = time.Now()
	a.code = a.end.code
	last := a.progress.tail.last(tailSize)
	if a.message = readStart(a.config.MessageFile, protocol.MaxMessage); a.message != "" {
		return
	}
	a.end.Matched = matchesIn(a.config.MessagePatterns, a.end.text, last)
	if a.config.ShowOutput {
		a.message = last + a.end.text
	}
}
