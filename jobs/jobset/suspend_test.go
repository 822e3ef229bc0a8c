package jobset_test

import (
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestASuspendedSetMakesAllOfItsJobs(t *testing.T) {
	spec := pair(jobset.Spec{Suspend: true, StartupPolicy: &jobset.StartupPolicy{Order: jobset.InOrder}})
	Play(t, fixture.JobSet(spec), Want(status.Suspended), WantChildren("a-0", "b-0", "b-1"))
}

func TestAnEditToASuspendedSetReachesItsJobs(t *testing.T) {
	edited := pair(jobset.Spec{Suspend: true})
	edited.ReplicatedJobs[0].Template.Spec.Template.Spec.Containers[0].Image = "newer"
	run := Play(t, fixture.JobSet(pair(jobset.Spec{})), Suspend(), Redescribe(fixture.JobSet(edited)), Resume(), Start(), Want(status.Running), WantCounts(0, 0))
	if image := run.Children()[0].Object.(*batchv1.Job).Spec.Template.Spec.Containers[0].Image; image != "newer" {
		t.Errorf("its Job runs %q", image)
	}
}
