package jobs_test

import (
	"slices"
	"testing"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func launcherAndPods() jobs.Job {
	job := NewJob(Specs{"Launcher": Replicas(1, ""), "Worker": Replicas(2, "")}, jobs.RunPolicy{
		OnFailure:    jobs.RestartJob,
		StartOrder:   []jobs.Dependency{{Role: "Launcher", After: "Worker"}},
		SuccessRules: []jobs.SuccessRule{{Roles: []string{"Launcher"}}},
	})
	job.Roles[0].RunAs = fixture.AsBatchJob()
	return job
}

func TestARoleMayHaveAKindOfItsOwn(t *testing.T) {
	run := Play(t, launcherAndPods(), Want(status.Running), Exit("launcher-0", 1), Start(), Start(), WantAttempt("launcher-0", 1), WantAttempt("worker-1", 1), WantCounts(1, 0))
	var got []string
	for _, child := range run.Children() {
		got = append(got, child.Object.GetObjectKind().GroupVersionKind().Kind)
	}
	if !slices.Equal(got, []string{"Job", "Pod", "Pod"}) {
		t.Errorf("the children are %v", got)
	}
	if err := run.Do(Exit("launcher-0", 0), Want(status.Succeeded)); err != nil {
		t.Error(err)
	}
}

func TestARolesKindCannotChangeUnderItsChildren(t *testing.T) {
	asPod := Edit(func(job *jobs.Job) { job.Roles[0].RunAs = nil })
	Play(t, launcherAndPods(), asPod, Want(status.Stalled, status.ReasonDamagedStatus), WantCounts(0, 0))
}

func TestAChildOfAnotherKindThanItsRolesIsNoReplica(t *testing.T) {
	job := launcherAndPods()
	if child := job.ReadChild(NewPod(job, "Launcher", 0).Pod); child.Role != "" || child.Damage == "" {
		t.Errorf("got %+v", child)
	}
}
