package jobset

import (
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// maxAttempt keeps the sum of the two attempt labels in range.
const maxAttempt = 1 << 28

func readChild(job jobs.Job, object jobs.Object) jobs.Child {
	child := jobs.Child{Object: object, Deleting: object.GetDeletionTimestamp() != nil}
	batch, ok := object.(*batchv1.Job)
	if !ok {
		child.Damage = fmt.Sprintf("it is a %T, not a batch Job", object)
		return child
	}
	identify(job, &child, batch)

	// Deleted in the foreground, a Job outlasts its pods, and its counts go stale.
	child.Active = batch.Status.Active > 0 || ptr.Deref(batch.Status.Terminating, 0) > 0 || child.Deleting
	child.Result, child.Ended = resultOf(batch)
	if failedInSuspension(batch) {
		child.Result = nil
	}
	if child.Deleting && (child.Result == nil || !child.Result.Time.Before(batch.DeletionTimestamp.Time)) {
		child.Result = &pods.Result{Outcome: pods.Disruption, Reason: "Deleted", Time: batch.DeletionTimestamp.Time}
	}
	if child.Result == nil {
		child.Suspended = !child.Ended && ptr.Deref(batch.Spec.Suspend, false)
		child.Ready = !ptr.Deref(batch.Spec.Suspend, false) && ptr.Deref(batch.Status.Ready, 0)+batch.Status.Succeeded >= podsAtOnce(&batch.Spec)
	}
	return child
}

func identify(job jobs.Job, child *jobs.Child, batch *batchv1.Job) {
	var named bool
	if child.Role, child.Index, named = job.ParseChildName(batch.Name); !named {
		child.Damage = "its name is not a replica's"
		return
	}
	damaged := func(key string) { child.Damage = fmt.Sprintf("its label %s is %q", key, batch.Labels[key]) }
	role, hasRole := batch.Labels[keyReplicated]
	if hasRole && role != child.Role {
		damaged(keyReplicated)
	}
	indexLabel, hasIndex := batch.Labels[keyIndex]
	if index, ok := indexset.Number(indexLabel, indexset.Limit); hasIndex && (!ok || index != child.Index) {
		damaged(keyIndex)
	}
	child.Unmarked = !hasRole || !hasIndex || batch.Labels[keySet] != job.Owner.Name || metav1.GetControllerOfNoCopy(batch) == nil
	for _, key := range [...]string{keySetAttempt, keyJobAttempt} {
		label, set := batch.Labels[key]
		if !set {
			label, set = batch.Annotations[key]
		}
		if set {
			attempt, ok := indexset.Number(label, maxAttempt)
			if child.Attempt += attempt; !ok {
				damaged(key)
			}
		}
	}
}

// resultOf takes FailureTarget for the failure, so as not to wait for the slowest
// pod. Once a Job has either interim condition, its controller is stopping its pods.
func resultOf(batch *batchv1.Job) (result *pods.Result, ended bool) {
	for i := range batch.Status.Conditions {
		c := &batch.Status.Conditions[i]
		if c.Status != corev1.ConditionTrue {
			continue
		}
		switch c.Type {
		case batchv1.JobFailureTarget, batchv1.JobFailed:
			if result == nil {
				result = &pods.Result{Outcome: pods.Failure, Time: c.LastTransitionTime.Time, Reason: c.Reason, Message: c.Message}
			}
		case batchv1.JobComplete:
			result = &pods.Result{Outcome: pods.Success, Time: c.LastTransitionTime.Time}
		case batchv1.JobSuccessCriteriaMet:
			ended = true
		}
	}
	return result, ended || result != nil
}
