package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestEachTransitionHasOneEventAndBadOnesWarn(t *testing.T) {
	job := trio(jobs.RestartExitCode, jobs.RunPolicy{OnFailure: jobs.RestartJob, BackoffLimit: ptr.To[int32](2)})
	policy := func(name jobs.CleanPodPolicy) Step { return Edit(func(j *jobs.Job) { j.Policy.CleanPodPolicy = name }) }
	run := Play(t, job, Start(), policy("some"), policy("any"), policy(""),
		Exit("worker-0", 137), Wait(time.Minute), Exit("worker-0", 137), Wait(time.Minute), Exit("worker-0", 137))
	var got []string
	for _, event := range run.Events() {
		got = append(got, fmt.Sprint(event.State, " ", event.Warning))
	}
	want := []string{"Created false", "Running false", " true", "Restarting true", "Restarting true", "Failed true"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAPassedLimitNamesTheReplicaThatRestartedMost(t *testing.T) {
	job := trio(jobs.RestartOnFailure, jobs.RunPolicy{BackoffLimit: ptr.To[int32](3)})
	Play(t, job, Start(), Exit("worker-0", 1), Exit("worker-1", 2), Start(), Exit("worker-1", 2), Want(status.Failed, "j-worker-1", "CrashLoopBackOff"))
	job.Policy.BackoffLimit = ptr.To[int32](2)
	Play(t, job, Start(), Exit("worker-0", 1), Exit("worker-1", 2), Want(status.Failed, "j-worker-0"))
}

func TestOnlyTheFirstReplicaOfTheLeadingRoleIsLabelled(t *testing.T) {
	job := trio("", jobs.RunPolicy{})
	job.Roles[1].Leader = true
	run := Play(t, job)
	for name, want := range map[string]bool{"master-0": false, "worker-0": true, "worker-1": false} {
		if labels := fmt.Sprint(run.Pod(name).Labels); strings.Contains(labels, "job-role:master") != want {
			t.Errorf("%s has %s", name, labels)
		}
	}
}

func TestOnlyAHostNetworkPodWithNoDNSPolicyGetsOne(t *testing.T) {
	for _, c := range []struct {
		hostNetwork bool
		own, want   corev1.DNSPolicy
	}{{true, "", corev1.DNSClusterFirstWithHostNet}, {true, corev1.DNSDefault, corev1.DNSDefault}, {false, "", ""}} {
		job := trio("", jobs.RunPolicy{})
		workerPod(&job).HostNetwork, workerPod(&job).DNSPolicy = c.hostNetwork, c.own
		if got := NewPod(job, "Worker", 0).Pod.Spec.DNSPolicy; got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAnotherJobsPodHasNoChildName(t *testing.T) {
	for _, name := range []string{"jj-worker-0", "-worker-0", "j--0", "j-worker-x"} {
		if role, index, ok := trio("", jobs.RunPolicy{}).ParseChildName(name); ok {
			t.Errorf("%s was read as %q %d", name, role, index)
		}
	}
}

func TestNoDeadlinePassesForAJobThatIsSuspendedOrFinished(t *testing.T) {
	policy := jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)}
	running := Play(t, trio("", policy), Start()).Status()
	finished := Play(t, trio("", policy), Finish()).Status()
	past := func(s status.Job) bool {
		isPast, _ := jobs.PastDeadline(policy, s, Epoch().Add(time.Hour))
		return isPast
	}
	if !past(running) || past(finished) {
		t.Errorf("running: %t, finished: %t", past(running), past(finished))
	}
	policy.Suspend = true
	if past(running) {
		t.Error("a suspended job is past its deadline")
	}
}

func TestTheKindOfChildIsFixedOnceAJobHasStarted(t *testing.T) {
	for name, c := range map[string]struct {
		forget  func(*status.Job)
		refused bool
	}{
		"started":               {func(s *status.Job) { s.ReplicaStatuses = nil }, true},
		"active":                {func(s *status.Job) { s.StartTime = nil }, true},
		"neither of the others": {func(s *status.Job) { s.StartTime, s.ReplicaStatuses = nil, nil }, false},
	} {
		job, _ := seen(Play(t, trio("", jobs.RunPolicy{}), Start()))
		job.Status.ChildKind = "Job.v1.batch"
		c.forget(&job.Status)
		plan, _ := jobs.Decide(job, jobs.Snapshot{Now: Epoch(), Live: true})
		if stalled := plan.Status.Condition(status.Stalled); strings.Contains(stalled.Message, "undo that change") != c.refused {
			t.Errorf("%s: got %+v", name, stalled)
		}
	}
}

func TestASuccessRuleWithAnIndexCountsOnlyThatReplica(t *testing.T) {
	job := trio(jobs.RestartNever, jobs.RunPolicy{SuccessRules: []jobs.SuccessRule{{Roles: []string{"Worker"}, Index: ptr.To[int32](1)}}})
	Play(t, job, Start(), Exit("master-0", 0), Exit("worker-0", 0), Want(status.Running), Exit("worker-1", 0), Want(status.Succeeded))
}

func TestACountOutOfRangeIsDamage(t *testing.T) {
	for _, failures := range []int32{-1, 1 << 30} {
		job, snapshot := seen(Play(t, trio("", jobs.RunPolicy{}), Start()))
		job.Status.Failures = failures
		plan, err := jobs.Decide(job, live(snapshot))
		if got := fmt.Sprint(err, plan.Status.Conditions); !strings.Contains(got, "out of range") {
			t.Errorf("%d: got %s", failures, got)
		}
	}
}
