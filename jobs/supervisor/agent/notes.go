//go:build linux

package agent

import (
	"strconv"
	"strings"
)

// The kinds of note that the Python hook sends, each with its fields after the pid.
const (
	// noteStarted has the parent, the rank if the variables tell it, the descriptor for stacks, its proxy
	// or 0, and 1 if its torchrun has no restart left.
	noteStarted = "started"
	// noteJoined has the same, once the process is in PyTorch's process group.
	noteJoined = "joined"
	// noteEnding has the exit code, the exception's type and its text. The program may yet catch it.
	noteEnding = "ending"
	// noteRaised has the same, for an exception that was not caught.
	noteRaised = "raised"
	// noteTold has the signal that another process sends this one.
	noteTold = "told"
	// noteReaped has the status that the process's parent has waited for.
	noteReaped = "reaped"
	// noteCold has the reason why the process was not started warm.
	noteCold = "cold"

	// A waiting interpreter sends these three: a text for the log, that its recipe is written, and its name once it is of no more use.
	noteSaid  = "said"
	noteReady = "ready"
	noteStale = "stale"
)

// A note is one message of the hook's about one process.
type note struct {
	kind   string
	pid    int
	fields [5]string
}

// parseNote takes any text. A field that is missing is empty.
func parseNote(text string) note {
	var words [7]string
	copy(words[:], strings.SplitN(text, "\t", len(words)))
	pid, _ := strconv.Atoi(words[1]) // no process has the pid 0
	return note{kind: words[0], pid: pid, fields: [5]string(words[2:])}
}

// number is a field's, or -1.
func (n note) number(field int) int { return numberIn(n.fields[field]) }

// numberIn is the number in a text, if that is not negative and fits 31 bits, and otherwise -1.
func numberIn(text string) int {
	number, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return -1
	}
	return int(number)
}
