package jobset

import (
	"fmt"

	batchv1 "k8s.io/api/batch/v1"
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

	reading := pods.ReadJob(batch)
	child.Result = reading.Result
	child.Ready = reading.Ready
	child.Active = reading.Active
	child.Ended = reading.Ended
	if failedInSuspension(batch) {
		child.Result = nil
		if child.Deleting {
			child.Result = &pods.Result{Outcome: pods.Disruption, Reason: pods.ReasonDeleted, Time: batch.DeletionTimestamp.Time}
		}
	}
	child.Suspended = child.Result == nil && !child.Ended && ptr.Deref(batch.Spec.Suspend, false)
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
