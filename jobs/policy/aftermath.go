package policy

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs/pods"
)

// aftermath is how long after a peer's loss a crash may still follow from it. A rank may notice only at
// its collective's timeout, which is 30 minutes under Gloo, Lightning and DeepSpeed. It holds for
// earlier crashes too, because a dead node's pods are evicted minutes after it died.
const aftermath = 35 * time.Minute

// Excuse is for a job whose processes crash when they lose a peer, as MPI's and those of a
// fixed-size PyTorch job do. Give it the time of the latest such disruption, whether that is
// among the incidents or was dealt with earlier. Then give its result to [RootCauses].
//
// A crash within 35 minutes of that time is part of the disruption. It is neither counted
// nor fatal. It restarts the whole job, because it shows that the other processes cannot
// take a replacement back. Forget the time when the job restarts, and pass zero from then on.
//
// For example, a drain evicts an MPI worker, and mpirun exits with 205 a moment later. That
// is one disruption and a fresh start, though the launcher's restart policy is Never.
// A container that ran out of memory, passed a limit or could not start is not excused. Nor is a
// failure that is Named, or that shows a NodeError.
func Excuse(incidents []Incident, disrupted time.Time) []Incident {
	follows := func(incident Incident) bool {
		return !disrupted.IsZero() && isExcusable(incident) && incident.Result.Time.Sub(disrupted).Abs() <= aftermath
	}
	return excuse(incidents, follows, func(incident Incident) bool { return incident.isDisruption() })
}

// ExcusePeers is [Excuse] for a replica that has failed and is replaced alone. Give it that failure,
// whether it is among the incidents or was dealt with earlier.
//
// It excuses only the crashes of other replicas, and only those that show no cause of their own: they have
// lost a peer, or exited with 1 or 134. For example, a worker is killed, which ExitCode retries, and the
// master then exits with 1. That is one failure and a fresh start.
func ExcusePeers(incidents []Incident, first Incident) []Incident {
	isFirst := func(incident Incident) bool { return incident.Role == first.Role && incident.Index == first.Index }
	follows := func(incident Incident) bool {
		delay := incident.Result.Time.Sub(first.Result.Time)
		inTime := delay.Abs() <= aftermath && (delay >= -exitDoubt || incident.lostPeer())
		return !isFirst(incident) && isExcusable(incident) && mayFollow(incident.Result) && inTime
	}
	if first.Verdict.Action != RestartReplica {
		return incidents
	}
	return excuse(incidents, follows, isFirst)
}

// excuse excuses the incidents that follow from others. If there are any, their causes restart the job, unless they fail it.
func excuse(incidents []Incident, follows, isCause func(Incident) bool) []Incident {
	if !slices.ContainsFunc(incidents, follows) {
		return incidents
	}
	incidents = slices.Clone(incidents)
	for i := range incidents {
		incident := &incidents[i]
		if follows(*incident) {
			incident.Verdict = Verdict{Action: RestartJob}
			incident.Excused = true
		} else if isCause(*incident) && incident.Verdict.Action != FailJob {
			incident.Verdict.Action = RestartJob
		}
	}
	return incidents
}

func isExcusable(incident Incident) bool {
	return IsCrash(incident.Result) && !incident.Named && incident.Result.Symptom != pods.NodeError
}

// IsCrash reports whether a result is a program's exit with an error, for which the kubelet
// knows no cause. Only such a failure can follow from a peer's disruption.
func IsCrash(result pods.Result) bool {
	if result.Outcome != pods.Failure || result.CannotStart || len(result.Exits) == 0 {
		return false
	}
	stoppedByKubelet := result.Reason == "Evicted" || result.Reason == "DeadlineExceeded"
	return result.Exits[0].Code != 0 && !result.Exits[0].OutOfMemory && !stoppedByKubelet
}
