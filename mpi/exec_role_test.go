package mpi_test

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

func TestTheExecRoleNamesOnlyPodsThatTheJobHas(t *testing.T) {
	newJob := func() jobs.Job {
		return withWorkers(2, mpi.Spec{LauncherCreationPolicy: mpi.AtStartup}).Job(mpi.Options{})
	}
	noRole := func(run *Run) error {
		if role := fixture.Find[*rbacv1.Role](run.Objects()); role != nil {
			return fmt.Errorf("the job still has the Role %v", role.Rules)
		}
		return nil
	}
	t.Run("somebody else has a worker's name", func(t *testing.T) {
		run := NewCluster(Options{}).Submit(newJob())
		stranger := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "j-worker-0"}}
		if err := errors.Join(Put(stranger)(run), run.Do(Want(status.Stalled, status.ReasonNameTaken), wantExecInto("j-worker-1"))); err != nil {
			t.Fatal(err)
		}
	})
	t.Run("a worker has gone and cannot be replaced", func(t *testing.T) {
		Play(t, newJob(), Forbid("create", "worker-1"), Remove("worker-1"), wantExecInto("j-worker-0"))
	})
	t.Run("the workers go while the spec is invalid", func(t *testing.T) {
		Play(t, newJob(), Scale("Worker", -1), Remove("worker-1"), wantExecInto("j-worker-0"), Remove("worker-0"), wantExecInto())
	})
	t.Run("the job has finished", func(t *testing.T) { Play(t, newJob(), Finish(), noRole) })
	t.Run("the job is suspended", func(t *testing.T) {
		Play(t, newJob(), Suspend(), noRole, Resume(), wantExecInto("j-worker-0", "j-worker-1"))
	})
}
