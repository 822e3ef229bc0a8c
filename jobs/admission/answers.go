// Package admission has the pure pieces of an integration with a queue manager
// such as Kueue: what a job asks for, how to apply and undo what it is given, and
// whether it is ready, active or finished.
package admission

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// PodSet is the pods of one role.
type PodSet struct {
	// Name is the role's, in lower case.
	Name string
	// Count is how many pods run at once, and MinCount how few will do.
	Count, MinCount int32
	// Template is a copy of the role's.
	Template corev1.PodTemplateSpec
}

// PodSets returns a pod set for each role of a valid job that has replicas, in the job's order.
func PodSets(job jobs.Job) []PodSet {
	var sets []PodSet
	for _, role := range job.Roles {
		pods := func(replicas int32) int32 {
			return int32(min(int64(replicas)*int64(max(role.PodsPerReplica, 1)), 1<<31-1))
		}
		if role.Replicas > 0 {
			sets = append(sets, PodSet{strings.ToLower(role.Name), pods(role.Replicas), pods(role.Required()), *role.Template.DeepCopy()})
		}
	}
	return sets
}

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
