package lifecycle

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// ReasonPodLost is the reason of a disruption that only a supervisor's silence or replacement has shown.
const ReasonPodLost = "PodLost"

// Process is what a replica's supervisors have said of its processes.
type Process struct {
	// Attempt is that of the replica's latest order, which the rest is about, and Since is when the Hub got that attempt.
	Attempt int32
	Since   time.Time
	// Heard is set once any of its supervisors has reported.
	Heard bool
	// Unreported is set if one of them already ran when the Hub learned of the replica, and has yet to report to that Hub.
	Unreported bool
	// LastHeard is the earliest of their latest reports, or Since if there is none. Node is that report's.
	LastHeard time.Time
	Node      string
	// Holds is set if a container stays up after its command has failed. Otherwise the pod's restart policy applies.
	Holds bool
	// Grace is the pods' grace period, which stopping their processes may take.
	Grace time.Duration
	// NeedsNewPod is set if a restart in place cannot give what a new pod would, as for a probe. Shared
	// memory that an attempt has left, and that cannot be removed, sets it too.
	NeedsNewPod bool
	// Stopped is set if every one has confirmed that nothing of an earlier attempt is left.
	Stopped bool
	// Idle is set if the command is known not to run in some pod, which may look ready all the same.
	Idle bool
	// Leaving is set if some pod has finished, or a lone pod is stopping, so that it cannot run again.
	Leaving bool
	// Result is the command's failure, or the loss of one of a batch Job's pods. It is nil for a
	// success, which the pod itself shows. After a failure the Hub has the job's other supervisors
	// report, so one whose Activity.Heard stays before Exited may have caused it.
	Result *pods.Result
	// Exited is when the command behind a failure exited. The Result's time is when its first rank began to fail.
	Exited time.Time
	// Failing is the failure of a rank whose command still runs, or nil. A launcher may yet start that rank anew.
	Failing *pods.Result
	// HungUp is set if a supervisor's connection was closed from its node, and it has not reported since. The node
	// is then alive and the container has been killed, as for its memory use.
	HungUp bool
	// Ranks are the MPI ranks that have run in it.
	Ranks []int32
	// StacksAsked is when its ranks were last asked for their stacks, or zero. HasStacks is set once all
	// of its supervisors have answered, and Stacks are for [policy.OddRanks].
	StacksAsked time.Time
	HasStacks   bool
	Stacks      []policy.Stack
	// FirstStep is when the attempt first reported a step, or zero.
	FirstStep time.Time
	// Worked is set if the attempt has got further than the one before it in the same pod.
	Worked bool
	// Activity is for [policy.Hung].
	Activity policy.Activity
	// Step and Total are the program's own numbers, as of Activity.Step. Total is zero if it gave none.
	Step, Total int64
}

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
	// Standby says that the pod is a spare in this attempt, and starts nothing.
	Standby bool
	// NoProgress says that the last attempt made none, so that a warm start is not tried twice.
	NoProgress bool
}

// Orders returns the order for each replica's supervisor. Give it the state as it is stored, and
// never one that has yet to be: an order acts at once. Only Role, Index, Attempt and Deleting are read.
//
// A kept replica is told to stop, and one of its index's attempt to start. Any other old one is
// about to be deleted, and has its grace period as it would with no supervisor. One that is ahead
// of the state waits for that to catch up, since it would start with an old count of restarts.
func Orders(state State, replicas []Replica) []Order {
	kept := keptIn(&state)
	attempts := status.Job{Restarts: state.Restarts, ReplicaStatuses: state.Roles}
	orders := make([]Order, len(replicas))
	for i := range replicas {
		r := &replicas[i]
		attempt := attempts.Attempt(r.Role, r.Index)
		orders[i].Attempt = r.Attempt
		if r.Attempt == attempt {
			orders[i] = state.OrderFor(r.Role, r.Index, attempt)
		} else if r.Attempt < attempt && kept.Has(replicaKey{r.Role, r.Index}) {
			orders[i].Attempt = attempt
		}
		orders[i].Release = state.Finished() || r.Deleting
	}
	return orders
}

// OrderFor is [State.OrderToStart], unless the index is a spare, which gets the order to stand by.
func (s State) OrderFor(role string, index, attempt int32) Order {
	for name, replicas := range s.Roles {
		if _, hasRank := replicas.Ranks.RankOf(index); !hasRank && strings.EqualFold(name, role) {
			return Order{Attempt: attempt, Standby: true}
		}
	}
	return s.OrderToStart(attempt)
}

// OrderToStart is the order that starts an attempt. A pod that is made with it need not wait to hear from the hub.
func (s State) OrderToStart(attempt int32) Order {
	order := Order{Attempt: attempt, Start: true, Restarts: s.Restarts, NoProgress: s.InPlace != nil && s.InPlace.Fruitless > 0}
	if s.InPlace != nil && s.InPlace.Rendezvous > 0 {
		order.Suffix = "-" + strconv.Itoa(int(s.InPlace.Rendezvous))
	}
	return order
}

// exitTime is Exited, or for a Process that was made by hand, its Result's time.
func (p *Process) exitTime() time.Time { return cmp.Or(p.Exited, p.Result.Time) }
