package jobset_test

import (
	"fmt"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

const executionAttempt = "jobset.sigs.k8s.io/execution-attempt"

func TestExecutionAttemptsCountRestartsAndResumptions(t *testing.T) {
	want := func(count int32) Step {
		return func(run *Run) error {
			batch := run.Children()[0].Object.(*batchv1.Job)
			got := fmt.Sprint(ptr.Deref(Stored[*v1alpha2.JobSet](run).Status.ExecutionAttempts, -1), " ", batch.Annotations[executionAttempt], " ", batch.Spec.Template.Annotations[executionAttempt])
			if wanted := fmt.Sprint(count, max(count, 0), max(count, 0)); got != wanted {
				return fmt.Errorf("the status, the Job and its pods have %s, want %s", got, wanted)
			}
			return nil
		}
	}
	suspend := func(to bool) Step { return EditObject(func(set *v1alpha2.JobSet) { set.Spec.Suspend = to }) }
	config := driver.Config[*v1alpha2.JobSet]{
		Describe:  func(set *v1alpha2.JobSet) jobs.Job { return set.Spec.Job(set, set.Status) },
		SetStatus: (*v1alpha2.JobSet).SetStatus,
	}
	set := &v1alpha2.JobSet{ObjectMeta: metav1.ObjectMeta{Name: "j"}, Spec: pair(jobset.Spec{Suspend: true, FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 3}})}
	Play(t, Object(config, set), want(-1),
		suspend(false), Start(), want(0),
		suspend(true), want(0), suspend(false), Start(), want(1),
		Exit("b-0", 1), Start(), want(2),
		Remove("a-0"), Start(), want(2))
}

func TestASetThatHasRunStartsTheCountAtItsRestarts(t *testing.T) {
	running := status.Job{Restarts: 4, StartTime: &metav1.Time{Time: Epoch()}}.Enter(status.Created, "JobSetCreated", "", Epoch())
	if got := (jobset.Status{Lifecycle: &running}).With(&jobset.Spec{}, running).ExecutionAttempts; ptr.Deref(got, -1) != 4 {
		t.Errorf("got %v", got)
	}
}
