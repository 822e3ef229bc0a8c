package pods

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
)

// JobEnding reports whether a batch Job has succeeded or failed, and if so, when and why. A failure is known from
// the condition FailureTarget on, while the Job's pods may still be stopping: see [JobTerminal]. The reason and
// the message are the Job controller's. For the pod behind them, use [LastFailed].
func JobEnding(job *batchv1.Job) (Result, bool) {
	if failed := jobCondition(job, batchv1.JobFailureTarget, batchv1.JobFailed); failed != nil {
		// The Job controller gives both conditions one reason. Another controller, under managedBy, may give it only to Failed.
		cause := cmp.Or(jobCondition(job, batchv1.JobFailed), failed)
		return Result{Outcome: Failure, Time: failed.LastTransitionTime.Time, Reason: cause.Reason, Message: cause.Message}, true
	}
	if complete := jobCondition(job, batchv1.JobComplete); complete != nil {
		return Result{Outcome: Success, Time: complete.LastTransitionTime.Time}, true
	}
	return Result{}, false
}

// JobTerminal reports whether a batch Job is Complete or Failed, so that none of its pods is left running.
func JobTerminal(job *batchv1.Job) bool {
	return jobCondition(job, batchv1.JobComplete, batchv1.JobFailed) != nil
}

// ReadJob is [Read] for a batch Job, which is a replica with Group set in package lifecycle. A Job that is deleted before
// it has an ending is disrupted. It is ready when it is not suspended, and as many pods as run at once are ready or done.
func ReadJob(job *batchv1.Job) Reading {
	if job == nil {
		return Reading{}
	}
	reading := Reading{Created: job.CreationTimestamp.Unix(), Deleting: job.DeletionTimestamp != nil}
	// Deleted in the foreground, a Job outlasts its pods, and its counts go stale.
	reading.Active = job.Status.Active > 0 || ptr.Deref(job.Status.Terminating, 0) > 0 || reading.Deleting
	result, ended := JobEnding(job)
	// Once a Job has either interim condition, its controller is stopping its pods.
	reading.Ended = ended || jobCondition(job, batchv1.JobSuccessCriteriaMet) != nil

	switch {
	case reading.Deleting && (!ended || !result.Time.Before(job.DeletionTimestamp.Time)):
		reading.Result = &Result{Outcome: Disruption, Reason: ReasonDeleted, Time: job.DeletionTimestamp.Time}
	case ended:
		reading.Result = ptr.To(result)
	case !ptr.Deref(job.Spec.Suspend, false):
		reading.Ready = ptr.Deref(job.Status.Ready, 0)+job.Status.Succeeded >= podspec.PodsAtOnce(&job.Spec)
	}
	return reading
}

// LastFailed returns the newest of the pods whose phase is Failed, or nil. Of a batch Job's pods, that is its last try.
func LastFailed(all []*corev1.Pod) *corev1.Pod {
	var last *corev1.Pod
	for _, pod := range all {
		if pod != nil && pod.Status.Phase == corev1.PodFailed && (last == nil || compareAges(last, pod) < 0) {
			last = pod
		}
	}
	return last
}

// jobCondition returns the Job's true condition of the first of some types for which it has one, or nil.
func jobCondition(job *batchv1.Job, kinds ...batchv1.JobConditionType) *batchv1.JobCondition {
	if job == nil {
		return nil
	}
	for _, kind := range kinds {
		for i := range job.Status.Conditions {
			if c := &job.Status.Conditions[i]; c.Type == kind && c.Status == corev1.ConditionTrue {
				return c
			}
		}
	}
	return nil
}
