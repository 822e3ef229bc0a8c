package jobset

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

func suspendChild(have jobs.Object) jobs.Update {
	suspended := have.(*batchv1.Job).DeepCopy()
	suspended.Spec.Suspend = ptr.To(true)
	return jobs.Update{Old: have, New: suspended}
}

// resumeChild waits for the Job's pods to stop, so that none keeps the old placement.
// It then clears the start time, without which the template cannot be changed.
func resumeChild(have, want jobs.Object) (jobs.Update, bool) {
	resumed, wanted := have.(*batchv1.Job).DeepCopy(), want.(*batchv1.Job)
	if resumed.Status.Active > 0 || ptr.Deref(resumed.Status.Terminating, 0) > 0 {
		return jobs.Update{}, false
	}
	if resumed.Status.StartTime != nil {
		resumed.Status.StartTime = nil
		return jobs.Update{Old: have, New: resumed, Status: true}, true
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
	return jobs.Update{Old: have, New: resumed}, true
}

// keyTemplate is a Job's annotation with a hash of the part of its template that a resumption cannot change.
const keyTemplate = keyPrefix + "template-hash"

func templateHash(template *batchv1.JobTemplateSpec) string {
	spec := template.Spec
	pod := &spec.Template
	pod.ObjectMeta = metav1.ObjectMeta{}
	pod.Spec.NodeSelector = nil
	pod.Spec.Tolerations = nil
	pod.Spec.SchedulingGates = nil
	if affinity := pod.Spec.Affinity; affinity != nil {
		pod.Spec.Affinity = nil
		if affinity.PodAffinity != nil || affinity.PodAntiAffinity != nil {
			pod.Spec.Affinity = &corev1.Affinity{PodAffinity: affinity.PodAffinity, PodAntiAffinity: affinity.PodAntiAffinity}
		}
	}
	data, _ := json.Marshal(spec) // it was decoded from JSON
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// wireSuspended replaces the suspended Jobs that cannot simply resume: those whose template has
// been edited, and those that failed because the suspension stopped their pods.
func (s *Spec) wireSuspended(t jobs.Topology) (jobs.Wiring, error) {
	// This spares a running set the hashes.
	if !slices.ContainsFunc(t.Children, func(child jobs.Child) bool { return !child.Ready && child.Result == nil }) {
		return jobs.Wiring{}, nil
	}
	hashes := map[string]string{}
	for i := range s.ReplicatedJobs {
		hashes[s.ReplicatedJobs[i].Name] = templateHash(&s.ReplicatedJobs[i].Template)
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
