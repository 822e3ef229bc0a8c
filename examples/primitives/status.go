package primitives

import (
	"cmp"
	"time"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/status"
)

// states are the condition types that the CRD has always had.
var states = status.Machine{Succeeded: "Complete", Others: []string{"Pending"}}

// failureReasons are the CRD's words for the lifecycle's.
var failureReasons = map[string]string{status.ReasonBackoffLimitExceeded: "TooManyFailures", status.ReasonDeadlineExceeded: "OutOfTime"}

// statusOf shows a step to the run's user. Nothing is decided on it, so a crash before it is written does no harm.
func statusOf(run *MPIRun, out lifecycle.Output, now time.Time) MPIRunStatus {
	state, reason, message := "Pending", "PodsNotReady", ""
	switch out.State.Phase {
	case status.Succeeded:
		state, reason = "Complete", "LauncherFinished"
	case status.Failed:
		state, reason, message = "Failed", cmp.Or(failureReasons[out.State.Reason], "ProgramFailed"), out.State.Message
	case status.Restarting:
		state, reason, message = "Restarting", "ReplacingPods", out.State.Message
	case status.Running:
		state, reason = "Running", "AllReady"
	default:
		message = firstWait(out)
	}
	conditions := states.Enter(run.Status.Conditions, state, reason, message, run.Generation, now)
	return MPIRunStatus{Conditions: conditions, StartTime: out.State.StartTime, Failures: out.State.Failures}
}

// firstWait quotes what keeps some pod from running.
func firstWait(out lifecycle.Output) string {
	for member := range out.Members() {
		if member.InPlay() && member.Replica.Trouble != nil && member.Replica.Trouble.Waiting != "" {
			return member.Replica.ID + ": " + member.Replica.Trouble.Waiting
		}
	}
	return ""
}
