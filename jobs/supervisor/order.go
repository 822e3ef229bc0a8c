package supervisor

import (
	"encoding/json"

	"github.com/jobkit/jobkit/internal/protocol"
)

// Order is what a pod's supervisor is to do. One for an attempt below its own means nothing, so
// an order that comes late or twice does no harm.
type Order struct {
	// Attempt, if it is above the supervisor's own, has it end all of its processes.
	Attempt int32
	// Start has it then run the command, once, with Attempt as JOB_ATTEMPT.
	Start bool
	// Restarts is the command's JOB_RESTARTS.
	Restarts int32
	// Suffix is added to PET_RDZV_ID, if that is set, to give torchrun a fresh rendezvous.
	Suffix string
	// Release has it exit as its command does, because no restart will follow.
	Release bool
}

func (o Order) text() string {
	encoded, _ := json.Marshal(protocol.Order(o)) // it has only plain fields
	return string(encoded)
}

// follows reports whether an order is later than another.
func (o Order) follows(other Order) bool {
	return o.Attempt > other.Attempt || (o.Attempt == other.Attempt && o.Start && !other.Start)
}
