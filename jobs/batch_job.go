package jobs

import (
	"cmp"
	"iter"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

var batchKind = batchv1.SchemeGroupVersion.WithKind("Job")

// BatchJobs returns what all kinds of child that are batch Jobs have in common: they suspend in
// place, and go after their pods. Add Read and Build.
func BatchJobs() ChildKind {
	return ChildKind{Kind: batchKind, Propagation: metav1.DeletePropagationForeground, Suspend: suspendBatchJob, Resume: resumeBatchJob}
}

// RunsSeveralPods reports whether a child is a batch Job that is judged as a whole, and not by its one pod.
func (k ChildKind) RunsSeveralPods() bool { return k.Kind == batchKind && !k.onePod }

func suspendBatchJob(have Object) Update {
	suspended := have.(*batchv1.Job).DeepCopy()
	suspended.Spec.Suspend = ptr.To(true)
	return Update{Old: have, New: suspended}
}

// resumeBatchJob waits for the Job's pods to stop, so that none keeps the old placement.
// It then clears the start time, without which the template cannot be changed.
func resumeBatchJob(have, want Object) (Update, bool) {
	resumed, wanted := have.(*batchv1.Job).DeepCopy(), want.(*batchv1.Job)
	if resumed.Status.Active > 0 || ptr.Deref(resumed.Status.Terminating, 0) > 0 {
		return Update{}, false
	}
	if resumed.Status.StartTime != nil {
		resumed.Status.StartTime = nil
		return Update{Old: have, New: resumed, Status: true}, true
	}
	resumed.Spec.Suspend = ptr.To(false)
	resumed.Labels, resumed.Annotations = labels.Merge(resumed.Labels, wanted.Labels), labels.Merge(resumed.Annotations, wanted.Annotations)
	pod, current := &resumed.Spec.Template, &wanted.Spec.Template
	pod.Labels, pod.Annotations = labels.Merge(pod.Labels, current.Labels), labels.Merge(pod.Annotations, current.Annotations)
	pod.Spec.NodeSelector, pod.Spec.Tolerations, pod.Spec.SchedulingGates = current.Spec.NodeSelector, current.Spec.Tolerations, current.Spec.SchedulingGates
	if pod.Spec.Affinity != nil || current.Spec.Affinity != nil {
		// Of the affinities, the API server lets only this one change.
		affinity := *cmp.Or(pod.Spec.Affinity, &corev1.Affinity{})
		affinity.NodeAffinity = cmp.Or(current.Spec.Affinity, &corev1.Affinity{}).NodeAffinity
		if pod.Spec.Affinity != nil || affinity.NodeAffinity != nil {
			pod.Spec.Affinity = &affinity
		}
	}
	return Update{Old: have, New: resumed}, true
}

// WithPods returns a child that is a batch Job with what its pods show. Call it on each child of a kind
// that has WatchesPods. For any other Job that has failed, it adds the pod at fault to the result.
func (j Job) WithPods(child Child, all []*corev1.Pod) Child {
	batch, isBatch := child.Object.(*batchv1.Job)
	if !isBatch {
		return child
	}
	all = slices.SortedFunc(slices.Values(all), func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	kind := j.KindOf(child.Role)
	if kind.WatchesPods {
		child.Pods = all
		child.TerminatingPods = slices.DeleteFunc(slices.Clone(all), func(pod *corev1.Pod) bool { return pod.DeletionTimestamp == nil })
	}
	if kind.onePod {
		return j.withItsPod(child, batch)
	}
	if fault := j.nodeFaultIn(&child); fault != nil {
		child.Result = fault
		child.Ready = false
	} else if child.Result != nil && child.Result.Outcome == pods.Failure {
		child.Result = ptr.To(j.withPodAtFault(&child, all))
	}
	return child
}

// nodeFaultIn returns the disruption of a Job one of whose pods has found its node faulty, or nil. The
// Job controller would take that for the program's failure, and try the same node again.
func (j Job) nodeFaultIn(child *Child) *pods.Result {
	if child.Suspended || child.Deleting || (child.Result != nil && child.Result.Outcome == pods.Success) {
		return nil
	}
	for _, pod := range child.Pods {
		result, ended := pods.Ending(pod, j.mainOf(child, pod))
		if ended && (result.Reason == pods.ReasonStartCheckFailed || result.Reason == pods.ReasonDeviceUnhealthy) {
			return &result
		}
		if device := pods.UnhealthyDevice(pod); device != "" && !ended {
			return &pods.Result{Outcome: pods.Disruption, Reason: pods.ReasonDeviceUnhealthy, Message: "its device " + device + " is unhealthy", Node: pod.Spec.NodeName}
		}
	}
	return nil
}

// withPodAtFault returns a Job's failure with the likeliest first cause among its pods. The reason
// and the message stay the Job's, since rules match those.
func (j Job) withPodAtFault(child *Child, all []*corev1.Pod) pods.Result {
	var failures []policy.Incident
	for i, pod := range all {
		result, ended := pods.Ending(pod, j.mainOf(child, pod))
		if !ended || result.Outcome != pods.Failure {
			result, _ = pods.LastCrash(pod)
		}
		if len(result.Exits) > 0 {
			failures = append(failures, policy.Incident{Name: pod.Name, Index: int32(i), Result: result})
		}
	}
	failure := *child.Result
	if len(failures) == 0 {
		return failure
	}
	first := policy.Blame(failures)[0]
	failure.Pod = first.Name
	failure.Node = first.Result.Node
	failure.Exits = first.Result.Exits
	failure.Symptom = first.Result.Symptom
	failure.Rank = first.Result.Rank
	failure.Exception = first.Result.Exception
	return failure
}

// Nodes yields the node that a child is bound to, or those of its Pods that have not ended.
func (c *Child) Nodes() iter.Seq[string] {
	return func(yield func(string) bool) {
		if c.Node != "" {
			yield(c.Node)
			return
		}
		for _, pod := range c.Pods {
			if pod.Spec.NodeName != "" && !pods.Terminal(pod) && !yield(pod.Spec.NodeName) {
				return
			}
		}
	}
}

// storedPod returns the one pod of a child as the API server has it, or nil.
func (c *Child) storedPod() *corev1.Pod {
	switch object := c.Object.(type) {
	case *corev1.Pod:
		return object
	case *batchv1.Job:
		return c.Pod
	}
	return nil
}

// listKeptPods lists the updates that stop a batch Job's pods and make the job an owner of each. After
// those the Job can be deleted, and the pods stay with their logs for as long as the job does.
func listKeptPods(job Job, child *Child) []Update {
	owner := job.Owner.Reference()
	owner.Controller = nil
	owner.BlockOwnerDeletion = nil
	var updates []Update
	for _, pod := range child.Pods {
		if pod.DeletionTimestamp != nil || pod.Spec.NodeName == "" || slices.ContainsFunc(pod.OwnerReferences, job.Owner.isNamedBy) {
			continue
		}
		kept := ptr.To(*pod)
		kept.OwnerReferences = append(slices.Clip(pod.OwnerReferences), owner)
		pods.Halt(&kept.Spec)
		updates = append(updates, Update{Old: pod, New: kept})
	}
	return updates
}
