package pods_test

import (
	"fmt"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
)

func atMinute(minute int) metav1.Time {
	return metav1.Date(2025, time.January, 1, 0, minute, 0, 0, time.UTC)
}

// jobWith has conditions that became true a minute apart, from minute 1 on.
func jobWith(kinds ...batchv1.JobConditionType) *batchv1.Job {
	job := &batchv1.Job{}
	for i, kind := range kinds {
		job.Status.Conditions = append(job.Status.Conditions,
			batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, Reason: "Why", LastTransitionTime: atMinute(i + 1)})
	}
	return job
}

func TestReadingABatchJob(t *testing.T) {
	edited := func(job *batchv1.Job, edit func(*batchv1.Job)) *batchv1.Job { edit(job); return job }
	deletedAt := func(minute int) func(*batchv1.Job) {
		return func(job *batchv1.Job) { job.DeletionTimestamp = ptr.To(atMinute(minute)) }
	}
	running := func(job *batchv1.Job) { job.Status = batchv1.JobStatus{Active: 1, Ready: ptr.To[int32](1)} }
	for name, c := range map[string]struct {
		job                            *batchv1.Job
		result                         string
		ready, active, ended, terminal bool
	}{
		"no Job":                      {},
		"a new Job":                   {job: jobWith()},
		"a running Job":               {job: edited(jobWith(), running), ready: true, active: true},
		"one of two pods is ready":    {job: edited(edited(jobWith(), running), func(j *batchv1.Job) { j.Spec.Parallelism = ptr.To[int32](2) }), active: true},
		"a Job that is suspending":    {job: edited(edited(jobWith(), running), func(j *batchv1.Job) { j.Spec.Suspend = ptr.To(true) }), active: true},
		"a false condition":           {job: edited(jobWith(batchv1.JobFailed), func(j *batchv1.Job) { j.Status.Conditions[0].Status = corev1.ConditionFalse })},
		"a failure with pods to stop": {job: jobWith(batchv1.JobFailureTarget), result: "Failure Why 1", ended: true},
		"a failure keeps its time":    {job: jobWith(batchv1.JobFailureTarget, batchv1.JobFailed), result: "Failure Why 1", ended: true, terminal: true},
		"a failure of an old cluster": {job: jobWith(batchv1.JobFailed), result: "Failure Why 1", ended: true, terminal: true},
		"a success with pods to stop": {job: jobWith(batchv1.JobSuccessCriteriaMet), ended: true},
		"a success":                   {job: jobWith(batchv1.JobSuccessCriteriaMet, batchv1.JobComplete), result: "Success  2", ended: true, terminal: true},
		"a deletion before the end":   {job: edited(jobWith(batchv1.JobFailed), deletedAt(1)), result: "Disruption Deleted 1", active: true, ended: true, terminal: true},
		"a deletion after the end":    {job: edited(jobWith(batchv1.JobComplete), deletedAt(2)), result: "Success  1", active: true, ended: true, terminal: true},
	} {
		reading, result := pods.ReadJob(c.job), ""
		if r := reading.Result; r != nil {
			result = fmt.Sprintf("%s %s %d", r.Outcome, r.Reason, r.Time.Minute())
		}
		if result != c.result || reading.Ready != c.ready || reading.Active != c.active || reading.Ended != c.ended || pods.JobTerminal(c.job) != c.terminal {
			t.Errorf("%s: got %q and %+v", name, result, reading)
		}
	}
}

func TestTheLastFailedPodIsTheNewestThatHasFailed(t *testing.T) {
	pod := func(minute int, phase corev1.PodPhase) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: atMinute(minute)}, Status: corev1.PodStatus{Phase: phase}}
	}
	all := []*corev1.Pod{pod(4, corev1.PodRunning), nil, pod(1, corev1.PodFailed), pod(3, corev1.PodFailed), pod(2, corev1.PodFailed)}
	if pods.LastFailed(all) != all[3] || pods.LastFailed(all[:2]) != nil {
		t.Errorf("got %v", pods.LastFailed(all))
	}
}

func TestAContainersStatusIsFoundByName(t *testing.T) {
	pod := &corev1.Pod{Status: corev1.PodStatus{
		InitContainerStatuses: []corev1.ContainerStatus{{Name: "sidecar", RestartCount: 1}},
		ContainerStatuses:     []corev1.ContainerStatus{{Name: "head", RestartCount: 2}, {Name: "submitter", RestartCount: 3}},
	}}
	for name, want := range map[string]int32{"sidecar": 1, "submitter": 3, "other": 0} {
		if got := pods.ContainerStatus(pod, name).RestartCount; got != want || pods.ContainerStatus(nil, name).Name != "" {
			t.Errorf("%s has %d restarts", name, got)
		}
	}
}

func TestAFailedJobsReasonIsThatOfItsFailedCondition(t *testing.T) {
	job := jobWith(batchv1.JobFailureTarget, batchv1.JobFailed)
	job.Status.Conditions[0].Reason = ""
	if result, _ := pods.JobEnding(job); result.Reason != "Why" {
		t.Errorf("reason %q", result.Reason)
	}
}
