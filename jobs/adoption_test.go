package jobs_test

import (
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// wantMarked wants a child to have its owner, and the labels that a new one gets.
func wantMarked(name string) Step {
	return func(run *Run) error {
		for _, child := range run.Children() {
			if child.Object.GetName() == "j-"+name && !child.Unmarked && run.Job().Owner.Controls(child.Object) {
				return nil
			}
		}
		return fmt.Errorf("%s is not marked", name)
	}
}

func TestAPodThatLosesALabelOrItsOwnerIsKept(t *testing.T) {
	mishaps := map[string]Step{"owner": Orphan("worker-1")}
	for _, key := range []string{"job-name", "operator-name", "replica-type", "replica-index", "attempt"} {
		mishaps[key] = Unlabel("worker-1", key)
	}
	for name, mishap := range mishaps {
		t.Run(name, func(t *testing.T) {
			job := crew(2, jobs.RunPolicy{CleanPodPolicy: jobs.CleanAll})
			Play(t, job, Exit("worker-1", 137), Start(), mishap, WantAttempt("worker-1", 1), wantMarked("worker-1"), WantCounts(1, 0), Finish(), Want(status.Succeeded))
			Play(t, job, Together(mishap, Suspend()), WantChildren())
			Play(t, job, Forbid("update", "Pod"), mishap, Exit("worker-0", 0), Exit("worker-1", 0), Wait(time.Minute), Want(status.Succeeded), WantChildren())
		})
	}
}

func TestABatchJobThatLosesALabelIsKept(t *testing.T) {
	set := fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 2)}, FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 1}})
	for _, key := range []string{"jobset-name", "replicatedjob-name", "job-index", "restart-attempt"} {
		Play(t, set, Exit("a-0", 1), Start(), Unlabel("a-1", key), wantMarked("a-1"), WantAttempt("a-1", 1), Want(status.Running), WantCounts(1, 0))
	}
}

func TestARetiredBatchJobIsNotLabelledAsItsSuccessor(t *testing.T) {
	set := fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 2)}, FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 1}})
	Play(t, set, Linger(true), Exit("a-0", 1), Together(Unlabel("a-1", "restart-attempt"), Unlabel("a-1", "job-index")), Wait(time.Minute),
		Linger(false), Start(), Want(status.Running), WantAttempt("a-1", 1), WantCounts(1, 0))
}

func TestAPodThatSaysNothingOfItsAttemptIsJudgedByStatus(t *testing.T) {
	run := Play(t, crew(1, jobs.RunPolicy{}), Exit("worker-0", 137), Start())
	job, pod := run.Job(), run.Children()[0].Pod.DeepCopy()
	delete(pod.Labels, "training.kubeflow.org/attempt")
	pod.Annotations = nil
	snapshot := jobs.Snapshot{Now: Epoch(), Children: []jobs.Child{jobs.ReadPod(job, pod)}, Objects: run.Objects()}
	if !decide(t, job, snapshot).NeedLive {
		t.Error("a cache was believed, which may hold the pod's predecessor")
	}
	snapshot.Live = true
	if plan := decide(t, job, snapshot); len(plan.Delete) > 0 || len(plan.Update) != 1 || plan.Update[0].New.GetLabels()["training.kubeflow.org/attempt"] != "1" {
		t.Errorf("got %+v", plan)
	}
}

func TestOnlyAPodWithTheJobsLabelsAndAReplicasNameIsAdopted(t *testing.T) {
	job := crew(2, jobs.RunPolicy{})
	for name, c := range map[string]struct {
		edit func(*corev1.Pod)
		want bool
	}{
		"as it was made":    {func(*corev1.Pod) {}, true},
		"another name":      {func(pod *corev1.Pod) { pod.Name = "j-stranger" }, false},
		"another index":     {func(pod *corev1.Pod) { pod.Name = "j-worker-7" }, false},
		"another namespace": {func(pod *corev1.Pod) { pod.Namespace = "other" }, false},
		"no labels":         {func(pod *corev1.Pod) { pod.Labels = nil }, false},
		"another owner": {func(pod *corev1.Pod) {
			pod.OwnerReferences = []metav1.OwnerReference{jobs.Owner{UID: "other"}.Reference()}
		}, false},
	} {
		pod := NewPod(job, "Worker", 1).Pod
		pod.OwnerReferences = nil
		c.edit(pod)
		if got := job.Claims(pod); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAResultThatTheWatchHasShownIsNotLost(t *testing.T) {
	Play(t, crew(2, jobs.RunPolicy{}), Together(Exit("worker-0", 0), Remove("worker-0")), WantChildren("worker-1"), WantCounts(0, 0), Exit("worker-1", 0), Want(status.Succeeded))
	Play(t, crew(2, jobs.RunPolicy{}), Together(Exit("worker-0", 1), Remove("worker-0")), Want(status.Failed, "code 1"))
	Play(t, crew(2, jobs.RunPolicy{}), Together(Exit("worker-0", 137), Remove("worker-0")), WantAttempt("worker-0", 1), WantCounts(1, 0))
}

func TestOnlyAGeneratedObjectThatTheJobHasHadIsLost(t *testing.T) {
	generated := func(names ...string) jobs.Plugin {
		var resources []jobs.Resource
		for _, name := range names {
			resource := jobs.NewResource(configMapKind, name, func(*corev1.ConfigMap) {})
			resource.Generate = func(jobs.Object, io.Reader) error { return nil }
			resources = append(resources, resource)
		}
		return wiring(jobs.Wiring{Resources: resources})
	}
	run := Play(t, crew(2, jobs.RunPolicy{}), withPlugins(generated("first")), withPlugins(generated("first", "second")), Exit("worker-1", 137), WantAttempt("worker-1", 1))

	snapshot := jobs.Snapshot{Now: Epoch(), Children: run.Children(), Objects: slices.DeleteFunc(run.Objects(), func(o jobs.Object) bool { return o.GetName() == "second" })}
	if plan := decide(t, run.Job(), snapshot); !slices.Equal(plan.Missing, []jobs.Ref{{Kind: configMapKind, Name: "second"}}) {
		t.Errorf("from a cache: %+v", plan)
	}
	snapshot.Live = true
	if plan := decide(t, run.Job(), snapshot); plan.Status.Condition(status.Stalled).Reason != status.ReasonResourceLost || len(plan.Ensure) > 0 {
		t.Errorf("live: %+v", plan)
	}
}

func foreignStatus(state status.State) status.Job {
	s := status.Job{ReplicaStatuses: map[string]status.Replicas{"Worker": {Succeeded: 2, Failed: 1}}}
	return s.Enter(status.Created, "", "", Epoch()).Start(Epoch()).Enter(state, "", "", Epoch())
}

func TestATakeoverKeepsTheCountsOfAFinishedJob(t *testing.T) {
	job := crew(2, jobs.RunPolicy{})
	job.Status = foreignStatus(status.Succeeded)
	if got := decide(t, job, jobs.Snapshot{Now: Epoch()}).Status.Total(); got.Succeeded != 2 || got.Failed != 1 {
		t.Errorf("got %+v", got)
	}

	spec := jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 2)}}
	stored := jobset.Status{
		Conditions:           []metav1.Condition{{Type: "Completed", Status: metav1.ConditionTrue, Reason: "AllJobsCompleted", LastTransitionTime: metav1.NewTime(Epoch())}},
		ReplicatedJobsStatus: []jobset.ReplicatedJobStatus{{Name: "a", Succeeded: 2}},
	}
	set := spec.Job(&metav1.ObjectMeta{Name: "j"}, stored)
	set.Owner = Owner()
	if got := stored.With(&spec, decide(t, set, jobs.Snapshot{Now: Epoch()}).Status); got.ReplicatedJobsStatus[0].Succeeded != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestATakeoverChargesNoEarlierContainerRestart(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(1, jobs.RestartOnFailure)}, jobs.RunPolicy{BackoffLimit: ptr.To[int32](2)})
	job.Status = foreignStatus(status.Running)
	pod := NewPod(job, "Worker", 0).Crashed().Crashed().Crashed()
	for crashes, want := range []bool{false, false, true} {
		job.Status = decide(t, job, jobs.Snapshot{Now: Epoch(), Children: []jobs.Child{jobs.ReadPod(job, pod.Pod)}}).Status
		if job.Status.Is(status.Failed) != want {
			t.Errorf("after %d more crashes, got %v", crashes, job.Status.Conditions)
		}
		pod.Crashed()
	}
}
