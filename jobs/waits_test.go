package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestEachWaitNamesItsObjectAndWhatWouldEndIt(t *testing.T) {
	set := fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1)}})
	for name, c := range map[string]struct {
		job   jobs.Job
		steps []Step
		says  []string
	}{
		"a predecessor":     {crew(2, jobs.RunPolicy{}), []Step{Linger(true), Preempt("worker-1")}, []string{"j-worker-1 on node node", "terminationGracePeriodSeconds"}},
		"a suspension":      {crew(1, jobs.RunPolicy{}), []Step{Linger(true), Suspend()}, []string{"Draining", "j-worker-0 on node node"}},
		"a resumption":      {crew(1, jobs.RunPolicy{}), []Step{Linger(true), Suspend(), Scale("Worker", 2), Resume(), WantChildren()}, []string{"j-worker-0"}},
		"readiness":         {crew(1, jobs.RunPolicy{}), []Step{Suspend(), Resume()}, []string{"Starting", "j-worker-0", "startupDeadlineSeconds"}},
		"a batch Job's pod": {set, []Step{Suspend(), Resume(), Block("a-0", "ImagePullBackOff"), Wait(5 * time.Second)}, []string{"ChildWaiting: j-a-0: pod j-a-0-0", "ImagePullBackOff"}},
	} {
		t.Run(name, func(t *testing.T) { Play(t, c.job, append(c.steps, Want(status.Reconciling, c.says...))...) })
	}
}

func TestAResumedJobNeedNotWaitIfAttemptsMayOverlap(t *testing.T) {
	Play(t, crew(1, jobs.RunPolicy{OverlapAttempts: true}), Linger(true), Suspend(), Scale("Worker", 2), Resume(), WantChildren("worker-1"))
}

func TestATerminatingServiceIsNamedAndHoldsUpItsPods(t *testing.T) {
	for _, policy := range []jobs.RunPolicy{{}, {ServicePerReplica: true}} {
		run := Play(t, crew(1, policy))
		service := run.Objects()[0].DeepCopyObject().(jobs.Object)
		service.SetDeletionTimestamp(ptr.To(metav1.NewTime(Epoch())))
		service.SetFinalizers([]string{"example.com/hold"})
		plan := decide(t, run.Job(), jobs.Snapshot{Now: Epoch(), Live: true, Objects: []jobs.Object{service}})
		if said := plan.Status.Condition(status.Reconciling).Message; len(plan.Create) > 0 || !strings.Contains(said, "Service "+service.GetName()+" to go: it is held by the finalizer example.com/hold") {
			t.Errorf("with %+v, got %d creates and %q", policy, len(plan.Create), said)
		}
	}
}

func TestTheSummaryShowsAJobAtAGlance(t *testing.T) {
	shows := func(want string) Step {
		return func(run *Run) error {
			if s := run.Status().Summary; fmt.Sprint(s.Ready, " ", s.Restarts, " ", s.Reason) != want {
				return fmt.Errorf("want %q, got %+v", want, s)
			}
			return nil
		}
	}
	Play(t, crew(2, jobs.RunPolicy{}), shows("2/2 0 "), Exit("worker-1", 137), Block("worker-1", "ImagePullBackOff"), shows("1/2 1 ChildWaiting"),
		Start(), Forbid("create", "Pod"), Scale("Worker", 3), shows("2/3 1 Refused"), Exit("worker-0", 1), shows("1/3 1 ReplicaFailed"))
}
