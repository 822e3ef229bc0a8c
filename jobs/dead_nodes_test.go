package jobs_test

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestNoJobWaitsForADeadNode(t *testing.T) {
	set := func(strategy jobset.RestartStrategy) jobs.Job {
		replicated := []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)}
		for i := range replicated {
			replicated[i].Template.Spec.Template.Spec.Containers[0].Command = []string{"train"}
		}
		return fixture.JobSet(jobset.Spec{ReplicatedJobs: replicated, FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 3, RestartStrategy: strategy}})
	}
	for name, c := range map[string]struct {
		job  jobs.Job
		then Step
	}{
		"a job with no policy, once its pod is evicted":     {supervised(jobs.RunPolicy{}), Preempt("b-0")},
		"a job that restarts in place, after a crash":       {supervised(inPlace), Exit("a-0", 1)},
		"a supervised job in which nothing else happens":    {supervised(inPlace), Wait(0)},
		"a JobSet that waits for its old Jobs":              {set(jobset.BlockingRecreate), Exit("a-0", 1)},
		"a supervised JobSet in which nothing else happens": {set(jobset.InPlaceRestart), Wait(0)},
	} {
		t.Run(name, func(t *testing.T) {
			Play(t, c.job, Wait(time.Second), PowerOff("b-0"), Wait(time.Second), c.then, Wait(29*time.Second), WantAttempt("b-0", 0),
				Wait(time.Minute), Start(), WantAttempt("b-0", 1), Want(status.Running))
		})
	}
}

func TestOnlyADeadNodeEndsAWait(t *testing.T) {
	t.Run("a slow pod on a live node is left to its kubelet", func(t *testing.T) {
		Play(t, supervised(jobs.RunPolicy{}), Linger(true), Preempt("b-0"), Wait(time.Hour), WantAttempt("b-0", 0))
	})
	t.Run("a silent supervisor on a live node costs nothing", func(t *testing.T) {
		Play(t, supervised(inPlace), Silence("b-0"), Wait(time.Hour), WantCounts(0, 0))
	})
	t.Run("with no supervisor, the pod's toleration holds", func(t *testing.T) {
		Play(t, supervised(jobs.RunPolicy{}), PowerOff("b-0"), Wait(time.Hour), WantCounts(0, 0))
	})
}

func TestAJobThatWaitsForADeadPodsEndIsReplaced(t *testing.T) {
	job, snapshot := seen(Play(t, fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1)}})))
	stuck := NewPod(crew(1, jobs.RunPolicy{}), "Worker", 0).Deleted(Epoch()).Pod
	stuck.Spec.NodeName = "dead"
	stuck.Finalizers = []string{batchv1.JobTrackingFinalizer}
	snapshot.Children[0].Ready = false
	snapshot.Children[0].TerminatingPods = []*corev1.Pod{stuck}
	snapshot.Now = Epoch().Add(time.Minute)
	snapshot.DeadNodes = jobs.StuckNodes(job.Policy, snapshot.Children, snapshot.Now)

	plan := decide(t, job, live(snapshot))
	if len(plan.Delete) != 2 || plan.Delete[0].Name != "j-a-0" || !plan.Delete[1].Force || plan.Delete[1].UID != stuck.UID {
		t.Errorf("want the Job deleted and its pod forced, got %+v", plan.Delete)
	}
	if plan.Status.Disruptions != 1 || plan.Status.Failures != 0 {
		t.Errorf("got %+v", plan.Status)
	}
}
