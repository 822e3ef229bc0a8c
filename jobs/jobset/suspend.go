package jobset

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// keyTemplate is a Job's annotation with a hash of the part of its template that a resumption cannot change.
const keyTemplate = keyPrefix + "template-hash"

// wireSuspended replaces the suspended Jobs that cannot simply resume: those whose template has
// been edited, and those that failed because the suspension stopped their pods.
func (s *Spec) wireSuspended(t jobs.Topology) (jobs.Wiring, error) {
	// This spares a running set the hashes.
	if !slices.ContainsFunc(t.Children, func(child jobs.Child) bool { return !child.Ready && child.Result == nil }) {
		return jobs.Wiring{}, nil
	}
	hashes := map[string]string{}
	for i := range s.ReplicatedJobs {
		hashes[s.ReplicatedJobs[i].Name] = podspec.FixedPartHash(s.ReplicatedJobs[i].Template.Spec)
	}
	return jobs.Wiring{Outdated: func(child jobs.Child) bool {
		batch, isJob := child.Object.(*batchv1.Job)
		if !isJob || child.Result != nil {
			return false
		}
		made := batch.Annotations[keyTemplate]
		return failedInSuspension(batch) || (child.Suspended && made != "" && made != hashes[child.Role])
	}}, nil
}

// failedInSuspension reports whether a Job's podFailurePolicy has met the pods that a suspension
// stopped. A Job is suspended by a write that is locked on a version which had not failed.
func failedInSuspension(batch *batchv1.Job) bool {
	result, _ := pods.JobEnding(batch)
	return ptr.Deref(batch.Spec.Suspend, false) && result.Reason == batchv1.JobReasonPodFailurePolicy
}
