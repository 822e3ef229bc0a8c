package pods

import (
	"fmt"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/internal/text"
)

// Outcome is the way in which a pod ended.
type Outcome string

const (
	// Success means that the work is done.
	Success Outcome = "Success"
	// Failure is the program's fault.
	Failure Outcome = "Failure"
	// Disruption is anybody else's fault: preemption, eviction, deletion, a lost node.
	Disruption Outcome = "Disruption"
)

// ReasonDeleted is the reason of a disruption that has no other: somebody deleted the pod.
const ReasonDeleted = "Deleted"

// ReasonNodeLost is the reason of a disruption that is a node's death.
const ReasonNodeLost = "NodeLost"

// The reasons of disruptions that show a node to be faulty.
const (
	// ReasonStartCheckFailed is a start check that has not passed.
	ReasonStartCheckFailed = "StartCheckFailed"
	// ReasonDeviceUnhealthy is a device that the pod's status reports as unhealthy.
	ReasonDeviceUnhealthy = "DeviceUnhealthy"
)

// Result is how and when a pod ended.
type Result struct {
	// Outcome says whether the work is done, and if not, whose fault that is.
	Outcome Outcome
	// Time is zero if it is not known. If a supervisor has reported a failure, it is when that began.
	Time time.Time
	// Reason and Message are the kubelet's, or those of whoever disrupted the pod.
	Reason, Message string
	// Matched identifies the message patterns that the supervisor has found in the end of the
	// program's output, or in its exception. Both stay in the pod.
	Matched []string
	// Exits has the container that decided a failure first, and then the others
	// that have exited. It is empty if no container decided it.
	Exits []Exit
	// Node is the node that the pod was on, if it had one.
	Node string
	// CannotStart marks a failure that a new pod would meet too: a command that cannot be
	// run, or a spec that every kubelet refuses.
	CannotStart bool
	// OutOfRetries marks the failure of a batch Job that has made all the tries that its job may have.
	OutOfRetries bool
	// Pod names the pod that Exits and Node are about, in the result of a batch Job.
	Pod string

	// Symptom is what a failure shows of its cause, or empty if there is only an exit code.
	Symptom Symptom
	// Rank is the global rank that ended first, and Exception the type of its exception. A supervisor
	// finds them out, and the first of Exits then has that rank's own code. Each is unset if it is not known.
	Rank      *int32
	Exception string
	// Remote is set if the pod ran mpirun, whose rank may have been in another pod. Host is that pod's
	// host name up to its first dot, if mpirun has said it.
	Remote bool
	Host   string
}

// Symptom is what a failure shows of its cause.
type Symptom string

const (
	// OwnError is an exception, an exit or a signal of the rank's own.
	OwnError Symptom = protocol.OwnError
	// NodeError is an error that tells of broken hardware, such as an uncorrectable ECC error.
	NodeError Symptom = protocol.NodeError
	// LostPeer is an error that only says that another rank has gone or does not answer.
	LostPeer Symptom = protocol.LostPeer
)

// WithTerminationMessage returns the result with what a container's termination message tells. That is the
// program's own Message, or else what its supervisor has found out. [Ending] has done this already.
func (r Result) WithTerminationMessage(message string) Result {
	own, found := protocol.ReadMessage(message)
	r.Message = own
	r.Matched = found.Matched
	r.Symptom = Symptom(found.Symptom)
	r.Rank = found.Rank
	r.Exception = found.Exception
	r.Remote = found.Remote
	r.Host = found.Host
	return r
}

// Exit is the end of one container.
type Exit struct {
	// Container is its name, and Code its exit code.
	Container string
	Code      int32
	// OutOfMemory is set if the kernel killed it for its memory use.
	OutOfMemory bool
}

// Describe words the result for a condition or an event, given the pod's name:
// "run-worker-3 failed: container main exited with code 137 (OOMKilled) on node gpu-7".
func (r Result) Describe(name string) string {
	var sentence string
	switch r.Outcome {
	case Success:
		return name + " succeeded"
	case Disruption:
		sentence = name + " was disrupted"
	case Failure:
		sentence = name + " failed"
	default:
		return name + " has not ended"
	}
	if r.Outcome == Failure && len(r.Exits) > 0 {
		sentence += ": "
		if r.Rank != nil {
			sentence += fmt.Sprintf("rank %d in ", *r.Rank)
		}
		sentence += "container " + r.Exits[0].Container
		if r.Pod != "" {
			sentence += " of pod " + r.Pod
		}
		sentence += fmt.Sprintf(" exited with code %d", r.Exits[0].Code)
	}
	reason := r.Reason
	if r.Exception != "" && reason == "Error" {
		reason = r.Exception
	} else if r.Exception != "" && r.Pod != "" {
		reason = r.Exception + "; " + reason
	}
	if cause := text.Quote(reason, r.Message); cause != "" {
		sentence += " (" + cause + ")"
	}
	if r.Node != "" {
		sentence += " on node " + r.Node
	}
	return sentence
}
