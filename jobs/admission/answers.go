package admission

import (
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// PodsReady reports whether every replica that is not optional is ready or done.
func PodsReady(job jobs.Job) bool {
	for _, role := range job.Roles {
		if r := job.Status.ReplicaStatuses[role.Name]; !role.Optional && r.Ready+r.Succeeded < role.Size() {
			return false
		}
	}
	return len(job.Roles) > 0
}

// HoldsResources reports whether the job has children that are active, terminating
// ones included, or has started and may make some.
func HoldsResources(job jobs.Job) bool {
	s := job.Status
	return s.Total().Active > 0 || (s.StartTime != nil && !s.Finished())
}

// Finished reports whether the job has an outcome, which it is, and its message.
func Finished(job jobs.Job) (message string, succeeded, finished bool) {
	s := job.Status
	if !s.Finished() {
		return "", false, false
	}
	return s.Condition(s.State()).Message, s.Is(status.Succeeded), true
}
