package policy

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs/pods"
)

// aftermath is how long after a disruption a crash may still follow from it. A rank that
// loses a peer may notice only when NCCL's watchdog does, after ten minutes. It holds for
// earlier crashes too, because a dead node's pods are evicted minutes after it died.
const aftermath = 15 * time.Minute

// Excuse is for a job whose processes crash when they lose a peer, as MPI's and those of a
// fixed-size PyTorch job do. Give it the time of the latest such disruption, whether that is
// among the incidents or was dealt with earlier. Then give its result to [RootCauses].
//
// A crash within 15 minutes of that time is part of the disruption. It is neither counted
// nor fatal. It restarts the whole job, because it shows that the other processes cannot
// take a replacement back. Forget the time when the job restarts, and pass zero from then on.
//
// For example, a drain evicts an MPI worker, and mpirun exits with 205 a moment later. That
// is one disruption and a fresh start, though the launcher's restart policy is Never.
// A container that ran out of memory, passed a limit or could not start is not excused.
func Excuse(incidents []Incident, disrupted time.Time) []Incident {
	follows := func(incident Incident) bool {
		return !disrupted.IsZero() && IsCrash(incident.Result) && incident.Result.Time.Sub(disrupted).Abs() <= aftermath
	}
	if !slices.ContainsFunc(incidents, follows) {
		return incidents
	}
	incidents = slices.Clone(incidents)
	for i := range incidents {
		incident := &incidents[i]
		if follows(*incident) {
			incident.Verdict = Verdict{Action: RestartJob}
			incident.Excused = true
		} else if incident.isDisruption() && incident.Verdict.Action != FailJob {
			incident.Verdict.Action = RestartJob
		}
	}
	return incidents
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
