package jobset_test

import (
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func sized(parallelism, completions int32) jobs.Job {
	workers := fixture.Replicated("a", 1)
	workers.Template.Spec.Parallelism = &parallelism
	workers.Template.Spec.Completions = &completions
	return fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}})
}

func wantSize(parallelism, completions int32) Step {
	return func(run *Run) error {
		if spec := run.Children()[0].Object.(*batchv1.Job).Spec; *spec.Parallelism != parallelism || *spec.Completions != completions {
			return fmt.Errorf("want %d of %d at once, got %d of %d", parallelism, completions, *spec.Parallelism, *spec.Completions)
		}
		return nil
	}
}

func TestRunningJobsFollowAnEditOfTheirSize(t *testing.T) {
	suspendedAndResumed := func(job jobs.Job) []Step {
		suspended := job
		suspended.Policy.Suspend = true
		return []Step{Redescribe(suspended), Redescribe(job)}
	}
	for name, steps := range map[string][]Step{
		"they grow":                       {Redescribe(sized(3, 3)), wantSize(3, 3)},
		"they shrink":                     {Redescribe(sized(1, 1)), wantSize(1, 1)},
		"the parallelism changes alone":   {Redescribe(sized(1, 2)), wantSize(1, 2)},
		"a later suspension keeps them":   append([]Step{Redescribe(sized(3, 3))}, suspendedAndResumed(sized(3, 3))...),
		"one that cannot follow says why": {Redescribe(sized(2, 5)), wantSize(2, 2), Want(status.Stalled, jobset.ReasonCannotResize, "j-a-0")},
	} {
		t.Run(name, func(t *testing.T) { Play(t, sized(2, 2), append(steps, WantAttempt("a-0", 0))...) })
	}
}
