package jobs

import (
	"time"

	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// SuccessRule holds when enough of some replicas have succeeded.
type SuccessRule = policy.SuccessRule

// Succeeded reports whether the job has succeeded, as [Decide] would find from its
// children and its status: the success rules hold, and no fatal failure, deadline or
// restart came first.
//
// It leaves out validation, and takes the time to be just after the last child ended.
// The children must have this package's names and labels. For pods with names of your
// own, use [policy.Succeeded].
func Succeeded(job Job, children []Child) bool {
	if job.Status.Finished() {
		return job.Status.Is(status.Succeeded)
	}
	var last time.Time
	for i := range children {
		if result := children[i].Result; result != nil && result.Time.After(last) {
			last = result.Time
		}
	}
	seen, _ := observeUnvalidated(job, Snapshot{Now: last.Add(time.Nanosecond), Children: children})
	return transition(assess(seen)).job.Status.Is(status.Succeeded)
}
