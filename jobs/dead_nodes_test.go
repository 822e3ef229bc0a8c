package jobs_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestNoJobWaitsForADeadNode(t *testing.T) {
	set := func(strategy jobset.RestartStrategy) jobs.Job {
		replicated := []jobset.ReplicatedJob{withCommand(fixture.Replicated("a", 1)), withCommand(fixture.Replicated("b", 2))}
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

func TestADeadNodeIsOneIncidentWhoeverNoticesFirst(t *testing.T) {
	set := fixture.JobSet(jobset.Spec{
		ReplicatedJobs: []jobset.ReplicatedJob{withCommand(fixture.Replicated("a", 1)), withCommand(fixture.Replicated("b", 1))},
		FailurePolicy:  &jobset.FailurePolicy{MaxRestarts: 3, RestartStrategy: jobset.InPlaceRestart},
	})
	for name, then := range map[string][]Step{
		"no peer crashes":        {},
		"a peer crashes at once": {Exit("a-0", 1)},
		"a peer crashes later":   {Wait(15 * time.Second), Exit("a-0", 1)},
	} {
		steps := slices.Concat([]Step{Wait(time.Second), PowerOff("b-0")}, then, []Step{Wait(2 * time.Minute), Start(), WantAttempt("a-0", 1)})
		t.Run("in a job, "+name, func(t *testing.T) {
			Play(t, supervised(inPlace), append(steps, WantCounts(0, 1))...)
		})
		t.Run("in a JobSet, "+name, func(t *testing.T) {
			Play(t, set, append(steps, WantCounts(1, 1))...)
		})
	}
}

func withCommand(replicated jobset.ReplicatedJob) jobset.ReplicatedJob {
	replicated.Template.Spec.Template.Spec.Containers[0].Command = []string{"train"}
	return replicated
}

func TestAWaitForADeadNodeSaysWhatEndsIt(t *testing.T) {
	days := inPlace
	days.ForceDeleteAfterSeconds = ptr.To(int64(3 * 24 * 3600))
	for want, run := range map[string]*Run{
		"its supervisor has been silent for 30s": Play(t, supervised(inPlace), Wait(time.Second), PowerOff("b-0")),
		"it is removed by force at":              Play(t, supervised(days), Wait(time.Second), PowerOff("b-0"), Wait(time.Hour)),
	} {
		if got := run.Status().Condition(status.Reconciling).Message; !strings.Contains(got, want) {
			t.Errorf("want %q in %q", want, got)
		}
	}
}
