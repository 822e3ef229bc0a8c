package jobs_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

func TestALoweredLimitFailsAJobAtItsNextFailure(t *testing.T) {
	lower := Edit(func(job *jobs.Job) { job.Policy.BackoffLimit = ptr.To[int32](0) })
	Play(t, trio(jobs.RestartExitCode, jobs.RunPolicy{}), Exit("worker-0", 137), Start(), lower, Want(status.Running),
		Preempt("worker-1"), Want(status.Restarting), Exit("worker-1", 137), Want(status.Failed, status.ReasonBackoffLimitExceeded))
}

func TestDecideMakesTheServiceThatNewServiceBuilds(t *testing.T) {
	job := trio("", jobs.RunPolicy{Subdomain: "mine"})
	if diff := cmp.Diff(jobs.Object(jobs.NewService(job)), decide(t, job, jobs.Snapshot{}).Ensure[0].Object); diff != "" {
		t.Error(diff)
	}
}

func TestAPodWithANameOfItsOwnIsNotMisread(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(2, jobs.RestartExitCode), "Worker-Two": Replicas(1, jobs.RestartNever)}, jobs.RunPolicy{})
	for name, want := range map[string]jobs.Action{
		"j-worker-x7k2p": jobs.RestartReplica, "j-worker-24567": jobs.RestartReplica, "j-worker-2": jobs.RestartReplica,
		"j-worker-two-x7k2p": jobs.FailJob, "unrelated": "",
	} {
		pod := NewPod(job, "Worker", 0).Exited(137, Epoch()).Pod
		pod.Name, pod.Labels = name, nil
		child := jobs.ReadPod(job, pod)
		if got := jobs.Judge(job, child).Action; got != want || child.Role != "" || child.Index != 0 || !strings.Contains(child.Damage, "its name") {
			t.Errorf("%s is judged %q, and read as %+v", name, got, child)
		}
	}
}

func TestAnIndexThatOnlyStatusKnowsIsStillAnIndex(t *testing.T) {
	for _, stored := range []status.Replicas{{CreatedIndexes: "7"}, {SucceededIndexes: "7"}, {FailedIndexes: "7"}, {Retired: []status.Retired{{Count: 1, Indexes: "7"}}}} {
		job := trio("", jobs.RunPolicy{})
		job.Status.ReplicaStatuses = map[string]status.Replicas{"Worker": stored}
		pod := NewPod(job, "Worker", 7).Pod
		delete(pod.Labels, "training.kubeflow.org/replica-index")
		if child := jobs.ReadPod(job, pod); child.Index != 7 || child.Damage != "" || !child.Unmarked {
			t.Errorf("with %+v, got %+v", stored, child)
		}
	}
}

func TestHandMadeChildrenAreNoPanic(t *testing.T) {
	job := trio(jobs.RestartOnFailure, jobs.RunPolicy{BackoffLimit: ptr.To[int32](0), ForceDeleteAfterSeconds: ptr.To[int64](0)})
	children := []jobs.Child{{}, {}, {Role: "Worker", Index: -1}, {Role: "Worker", Restarts: 1, Deleting: true, Node: "a"}, {Role: "Master", Result: &pods.Result{}}}
	for _, job := range []jobs.Job{job, {}, {Roles: []jobs.Role{{Name: "Worker", Replicas: -1}}}} {
		plan, err := jobs.Decide(job, jobs.Snapshot{Now: Epoch(), Live: true, Children: children})
		if err != nil || plan.Status.Is(status.Succeeded) || len(jobs.StuckNodes(job.Policy, children, Epoch())) > 0 {
			t.Errorf("got %+v and %v", plan.Status, err)
		}
	}
}
