package jobs

import (
	"time"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/status"
)

// progressPeriod is the least time between two status writes for a new step.
const progressPeriod = time.Minute

// withProgress returns the status with the latest step, if it is time to write that, and the
// time until it next may be. The write that finishes a job has the last step, however soon.
func withProgress(state *stepped, stored, next status.Job) (_ status.Job, wait time.Duration) {
	var latest *lifecycle.Process
	if stored.Finished() || state.job.supervisedBy() == nil {
		return next, 0
	}
	for m := range state.members() {
		process := m.child.Process
		if process != nil && !process.Activity.Step.IsZero() && (latest == nil || process.Step > latest.Step) {
			latest = process
		}
	}
	if latest == nil {
		return next, 0
	}
	if was := stored.Progress; was != nil {
		// Its time is rounded down.
		wait = was.Time.Add(progressPeriod + time.Second).Sub(state.now)
		if wait > 0 && !next.Finished() {
			return next, wait
		}
		if was.Step == latest.Step && was.Total == latest.Total {
			return next, progressPeriod
		}
	}
	next.Progress = &status.Progress{Step: latest.Step, Total: latest.Total, Time: wholeSeconds(state.now)}
	return next, progressPeriod + time.Second
}
