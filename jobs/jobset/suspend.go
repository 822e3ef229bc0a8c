package jobset

import (
	"cmp"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/jobs"
)

func suspendChild(have jobs.Object) jobs.Update {
	suspended := have.(*batchv1.Job).DeepCopy()
	suspended.Spec.Suspend = new(true)
	return jobs.Update{Old: have, New: suspended}
}

// resumeChild waits for the Job's pods to stop, so that none keeps the old placement.
// It then clears the start time, without which the template cannot be changed.
func resumeChild(have, want jobs.Object) (jobs.Update, bool) {
	resumed, wanted := have.(*batchv1.Job).DeepCopy(), want.(*batchv1.Job)
	if resumed.Status.Active > 0 {
		return jobs.Update{}, false
	}
	if resumed.Status.StartTime != nil {
		resumed.Status.StartTime = nil
		return jobs.Update{Old: have, New: resumed, Status: true}, true
	}
	resumed.Spec.Suspend = new(false)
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
	return jobs.Update{Old: have, New: resumed}, true
}
