package jobstest

import (
	"context"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
)

// This file plays the Job controller. A Job has one pod, which stands for all of its pods.

// runsSeveralPods reports whether a child is a Job that ends as soon as that pod does.
func (r *record) runsSeveralPods() bool {
	_, isBatch := r.object.(*batchv1.Job)
	return isBatch && r.run.job.KindOf(r.Role).RunsSeveralPods()
}

// podOfJob is a Job's pod as an object of its own. It has the Job's UID, under which its supervisor reports.
func (r *record) podOfJob() *corev1.Pod {
	pod := ptr.To(*r.pod)
	pod.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}
	pod.Name = r.object.GetName() + "-0"
	pod.Namespace = r.object.GetNamespace()
	pod.UID = r.object.GetUID()
	pod.ResourceVersion = r.object.GetResourceVersion()
	pod.OwnerReferences = append(slices.Clip(r.otherOwners), metav1.OwnerReference{Kind: "Job", Name: r.object.GetName(), UID: pod.UID, Controller: ptr.To(true)})
	if deleted := r.object.GetDeletionTimestamp(); deleted != nil {
		markDeleted(pod, deleted.Time)
	}
	return pod
}

func (s *store) PodsOf(_ context.Context, job *batchv1.Job, _ bool) ([]*corev1.Pod, error) {
	r := s.find(keyOf(job).Ref)
	if r == nil || r.pod == nil || r.object.GetUID() != job.UID || suspended(r.object.(*batchv1.Job)) {
		return nil, nil
	}
	return []*corev1.Pod{r.podOfJob()}, nil
}

func (s *store) TerminatingPods(context.Context) (terminating []*corev1.Pod, _ error) {
	for _, r := range s.run.children() {
		if job, isBatch := r.object.(*batchv1.Job); isBatch && job.DeletionTimestamp != nil {
			terminating = append(terminating, r.podOfJob())
		}
	}
	return terminating, nil
}

// batchJobOf returns the Job whose pod is named, or nil.
func (s *store) batchJobOf(pod jobs.Ref) *record {
	name, isFirst := strings.CutSuffix(pod.Name, "-0")
	if !isFirst || pod.Kind.Kind != "Pod" {
		return nil
	}
	return s.find(jobs.Ref{Kind: batchv1.SchemeGroupVersion.WithKind("Job"), Name: name})
}

// updatePodOf takes an update of a Job's pod, which gives it a new attempt or halts it.
func (s *store) updatePodOf(r *record, updated *corev1.Pod) {
	r.pod = ptr.To(*r.pod)
	r.pod.Labels = updated.Labels
	r.pod.Annotations = updated.Annotations
	r.otherOwners = slices.DeleteFunc(slices.Clone(updated.OwnerReferences), func(owner metav1.OwnerReference) bool { return owner.Controller != nil })
	if isHalted(updated) && !isHalted(r.pod) {
		s.halt(r, r.object, updated)
		return
	}
	s.run.due = true
}

// updateBatch plays the API server's rule for templates, and the Job controller's part in suspension.
func (s *store) updateBatch(r *record, updated *batchv1.Job, statusOnly bool) error {
	old, job := r.object.(*batchv1.Job), ptr.To(*updated)
	if statusOnly {
		job.ObjectMeta, job.Spec = old.ObjectMeta, old.Spec
	} else {
		job.Status = old.Status
	}
	if (!suspended(old) || old.Status.StartTime != nil) && !equality.Semantic.DeepEqual(old.Spec.Template, job.Spec.Template) {
		return apierrors.NewBadRequest("spec.template: field is immutable")
	}
	if suspended(old) != suspended(job) && !r.ended() {
		s.noteObject(s.run, map[bool]string{true: "suspended", false: "resumed"}[suspended(job)], r)
		r.pod = pendingPodOf(job)
		job.Status.Active, job.Status.Ready = 0, nil
		r.process = nil
	}
	s.put(r, job)
	return nil
}

// controlJob gives a Job the status that follows from its pod's. One that runs a lone pod retries it.
func (c *Cluster) controlJob(r *record, job *batchv1.Job) {
	failedBefore := job.Status.Failed
	disrupted := slices.ContainsFunc(r.pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget })
	retries := !r.runsSeveralPods() && !disrupted && !isHalted(r.pod) && failedBefore < ptr.Deref(job.Spec.BackoffLimit, 0)
	if retries && r.pod.Status.Phase == corev1.PodFailed {
		failedBefore++
		r.pod = pendingPodOf(job)
	}
	job.Status = batchStatus(job, r.pod, c.clock.now)
	if !r.runsSeveralPods() {
		job.Status.Failed += failedBefore
	}
}

func pendingPodOf(job *batchv1.Job) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec, Status: corev1.PodStatus{Phase: corev1.PodPending}}
}

// batchStatus has all of a Job's pods do as the one that stands for them.
func batchStatus(job *batchv1.Job, pod *corev1.Pod, now time.Time) batchv1.JobStatus {
	at := wholeSeconds(now)
	pods := ptr.Deref(job.Spec.Parallelism, 1)
	s := batchv1.JobStatus{StartTime: &at}
	switch pod.Status.Phase {
	case corev1.PodSucceeded:
		s.Succeeded = ptr.Deref(job.Spec.Completions, pods)
		s.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: at}}
	case corev1.PodFailed:
		s.Failed = 1
		s.Conditions = []batchv1.JobCondition{{
			Type: batchv1.JobFailed, Status: corev1.ConditionTrue, LastTransitionTime: at,
			Reason: batchv1.JobReasonBackoffLimitExceeded, Message: "its pods failed too often",
		}}
	default:
		if s.Active = pods; podReady(pod) {
			s.Ready = &pods
		}
	}
	return s
}
