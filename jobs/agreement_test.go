package jobs_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// drawJob draws a job that has been started, and pods of every state and of two attempts.
func drawJob(t *rapid.T) (jobs.Job, jobs.Snapshot) {
	job := trio(rapid.SampledFrom([]jobs.RestartPolicy{jobs.RestartNever, jobs.RestartExitCode, jobs.RestartOnFailure}).Draw(t, "restart"), jobs.RunPolicy{
		OnFailure:      rapid.SampledFrom([]jobs.Action{"", "", jobs.RestartRole, jobs.RestartJob}).Draw(t, "onFailure"),
		CleanPodPolicy: rapid.SampledFrom([]jobs.CleanPodPolicy{"", jobs.CleanRunning, jobs.CleanAll}).Draw(t, "clean"),
		BackoffLimit:   rapid.Ptr(rapid.Int32Range(0, 2), true).Draw(t, "limit"),
		StartOrder:     rapid.SampledFrom([][]jobs.Dependency{nil, {{Role: "Master", After: "Worker"}}}).Draw(t, "order"),
	})
	first, _ := jobs.Decide(job, jobs.Snapshot{Now: Epoch()})
	job.Status = first.Status
	workers := job.Status.ReplicaStatuses["Worker"]
	workers.Retired = []status.Retired{{Count: 1, Indexes: "1"}}
	job.Status.ReplicaStatuses["Worker"] = workers
	job.Policy.Suspend = rapid.IntRange(0, 4).Draw(t, "suspend") == 0

	var all []corev1.Pod
	for _, role := range job.Roles {
		for index := range role.Replicas {
			pod := NewPod(job, role.Name, index).Ready()
			if role.Name == "Worker" && index == 1 && rapid.Bool().Draw(t, "current") {
				pod.Pod.Labels["training.kubeflow.org/attempt"] = "1"
			}
			at := Epoch().Add(time.Duration(rapid.IntRange(1, 3).Draw(t, "at")) * time.Second)
			switch rapid.SampledFrom([]string{"ready", "ready", "done", "done", "error", "killed", "preempted", "crashed", "absent"}).Draw(t, "state") {
			case "done":
				pod.Exited(0, at)
			case "error":
				pod.Exited(1, at)
			case "killed":
				pod.Exited(137, at)
			case "preempted":
				pod.Preempted(at)
			case "crashed":
				pod.Crashed()
			case "absent":
				continue
			}
			all = append(all, *pod.Pod)
		}
	}
	return job, jobs.Snapshot{Now: Epoch().Add(time.Minute), Live: true, Children: jobs.ReadPods(job, all)}
}

func TestTheSingleFunctionsAgreeWithDecide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			job, snapshot := drawJob(t)
			plan, err := jobs.Decide(job, snapshot)
			if err != nil {
				t.Fatal(err)
			}
			checkAgreement(t, job, snapshot.Children, plan)
		}
	})
}

func checkAgreement(t *rapid.T, job jobs.Job, children []jobs.Child, plan jobs.Plan) {
	next := plan.Status
	if got := jobs.Succeeded(job, children); got != next.Is(status.Succeeded) {
		t.Fatalf("Succeeded is %t, and the job is %s", got, next.State())
	}

	current := slices.DeleteFunc(slices.Clone(children), func(c jobs.Child) bool { return c.Attempt < job.Status.Attempt(c.Role, c.Index) })
	pastLimit := jobs.PastBackoffLimit(job.Policy, next.Failures, current)
	if failedOnLimit := next.Condition(status.Failed).Reason == status.ReasonBackoffLimitExceeded; (failedOnLimit && !pastLimit) || (pastLimit && !next.Finished()) {
		t.Fatalf("PastBackoffLimit is %t, and the job has %v", pastLimit, next.Conditions)
	}

	restarted := next.Streak != nil
	if next.Finished() {
		job.Status.Conditions = next.Conditions
		var got, want []string
		for _, child := range jobs.CleanUp(job.Policy, next, children) {
			got = append(got, child.Object.GetName())
		}
		for _, deletion := range plan.Delete {
			want = append(want, deletion.Name)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("CleanUp deletes %q, and Decide %q", got, want)
		}
	}
	if restarted {
		return // the rest leave that out, as their comments say
	}
	for _, role := range job.Roles {
		if got := jobs.MayStart(job, children, role.Name); got != (next.ReplicaStatuses[role.Name].Started && !next.Finished()) {
			t.Fatalf("MayStart is %t for %s of %+v", got, role.Name, next)
		}
	}
	if diff := cmp.Diff(next.ReplicaStatuses, jobs.Count(job, children)); diff != "" && !next.Is(status.Suspended) {
		t.Fatalf("Count differs: %s", diff)
	}
}

func TestALoweredLimitFailsAJobAtItsNextFailure(t *testing.T) {
	lower := Edit(func(job *jobs.Job) { job.Policy.BackoffLimit = new(int32(0)) })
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
	job := trio(jobs.RestartOnFailure, jobs.RunPolicy{BackoffLimit: new(int32(0)), ForceDeleteAfterSeconds: new(int64(0))})
	children := []jobs.Child{{}, {}, {Role: "Worker", Index: -1}, {Role: "Worker", Restarts: 1, Deleting: true, Node: "a"}, {Role: "Master", Result: &jobs.Result{}}}
	for _, job := range []jobs.Job{job, {}, {Roles: []jobs.Role{{Name: "Worker", Replicas: -1}}}} {
		if jobs.Succeeded(job, children) || jobs.MayStart(job, children, "other") || len(jobs.StuckNodes(job.Policy, children, Epoch())) > 0 {
			t.Errorf("something is concluded of %+v", jobs.Count(job, children))
		}
	}
	if got := jobs.CleanUp(jobs.RunPolicy{CleanPodPolicy: jobs.CleanAll}, status.Job{}, children); got != nil {
		t.Errorf("an unfinished job loses %v", got)
	}
}
