package jobs

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// PastDeadline reports whether the job has been active for longer than its policy
// allows. If not, wait is the time until it will have been, or zero for never.
//
// It looks at no child. [Decide] lets a success or failure from before the deadline stand.
func PastDeadline(runPolicy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if runPolicy.Suspend || s.Finished() {
		return false, 0
	}
	return policy.Deadline(s.StartTime, runPolicy.ActiveDeadlineSeconds, now)
}

// PastTTL reports whether a finished job is due for deletion. If not, wait is the
// time until it will be, or zero for never. [Decide] also waits for sidecars.
func PastTTL(runPolicy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if !s.Finished() {
		return false, 0
	}
	return policy.TTL(s.CompletionTime, runPolicy.TTLSecondsAfterFinished, now)
}

// stalledSince is the time from which the deadlines run for a job that a fault has kept from
// starting: when its present spec stalled. No start time is stored for such a job, because
// that would tell a queue that it has been admitted.
func stalledSince(job Job) *metav1.Time {
	stalled := job.Status.Condition(status.Stalled)
	faults := []string{status.ReasonInvalidSpec, status.ReasonPluginFailed, status.ReasonGenerateFailed, status.ReasonUnreadable, status.ReasonUnresolved}
	if job.Status.ObservedGeneration != job.Owner.Generation || !slices.Contains(faults, stalled.Reason) {
		return nil
	}
	return &stalled.LastTransitionTime
}

// pastInvalidLimit is PastDeadline for [Job.InvalidLimit]. It does not look for active children.
func pastInvalidLimit(job Job, now time.Time) (past bool, wait time.Duration) {
	stalled := job.Status.Condition(status.Stalled)
	reported := stalled.Reason == status.ReasonInvalidSpec && job.Status.ObservedGeneration == job.Owner.Generation
	if job.InvalidLimit <= 0 || job.Policy.Suspend || !reported {
		return false, 0
	}
	wait = stalled.LastTransitionTime.Add(job.InvalidLimit).Sub(now)
	return wait <= 0, max(wait, 0)
}

// untilStallEnds is the time until a stall could fail a job, or zero for never. The lifecycle
// cannot know of a stall that this very pass reports.
func untilStallEnds(job Job, now time.Time) (wait time.Duration) {
	if job.Status.Total().Active == 0 {
		_, wait = pastInvalidLimit(job, now)
	}
	if job.Status.StartTime != nil || job.Policy.Suspend || job.Status.Finished() {
		return wait
	}
	for _, seconds := range [...]*int64{job.Policy.ActiveDeadlineSeconds, job.Policy.StartupDeadlineSeconds} {
		_, untilDeadline := policy.Deadline(stalledSince(job), seconds, now)
		wait = limits.Sooner(wait, untilDeadline)
	}
	return wait
}
