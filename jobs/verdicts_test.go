package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestADeadlineHoldsAfterAPanicWithNoPodLeftToDelete(t *testing.T) {
	job := NewJob(Specs{"a": Replicas(1, "")}, jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)})
	job.Overrides.Judge = func(jobs.Job, jobs.Child) jobs.Verdict { panic("a bug") }
	Play(t, job, Exit("a-0", 1), Want(status.Stalled, "a bug"), Wait(time.Minute), Want(status.Failed, status.ReasonDeadlineExceeded))
}

func TestAFatalFindingStopsWhatStillRuns(t *testing.T) {
	fatal := []jobs.FailureRule{{Action: jobs.FailJob}}
	t.Run("a hang stops every replica", func(t *testing.T) {
		job := supervised(jobs.RunPolicy{ProgressDeadlineSeconds: ptr.To[int64](60), FailureRules: fatal})
		Play(t, job, Wait(time.Second), Hang(), Wait(2*time.Minute), Want(status.Failed, status.ReasonFailureRuleMatched), wantHalted("a-0", "b-0", "b-1"))
	})
	t.Run("a monitor's finding stops that replica", func(t *testing.T) {
		job := supervised(jobs.RunPolicy{FailureRules: fatal})
		job.Monitors = []jobs.Monitor{jobs.MonitorFunc(func(t jobs.Topology) (found jobs.Findings, _ error) {
			if t.Job.Status.Is(status.Running) {
				found.Failed = []jobs.Finding{{Role: "a", Reason: "Silent"}}
			}
			return found, nil
		})}
		Play(t, job, Want(status.Failed), wantHalted("a-0"))
	})
}

func TestAFinishedJobsPodIsNotRestartedForEver(t *testing.T) {
	crashes := func(n int) steps { return slices.Repeat(steps{Start("a-0"), Exit("a-0", 1)}, n) }
	for name, c := range map[string]struct {
		limit   *int32
		crashes int
	}{"it stops at the backoff limit": {ptr.To[int32](3), 3}, "with no limit it stops after six restarts": {nil, 6}} {
		t.Run(name, func(t *testing.T) {
			job := NewJob(Specs{"a": Replicas(1, jobs.RestartOnFailure), "b": Replicas(1, "")}, jobs.RunPolicy{BackoffLimit: c.limit})
			Play(t, job, slices.Concat(steps{Exit("b-0", 137), Want(status.Failed)},
				crashes(c.crashes-1), steps{WantChildren("a-0", "b-0")}, crashes(1), steps{WantChildren("b-0")})...)
		})
	}
}

func withHelper(helper jobs.Role, runPolicy jobs.RunPolicy) jobs.Job {
	job := NewJob(Specs{"a": commanded(1)}, runPolicy)
	helper.Name = "helper"
	helper.Replicas = 1
	helper.Template = ptr.To(Replicas(1, "").Template)
	job.Roles = append(job.Roles, helper)
	return job
}

func TestHelpersAreNotChargedForWhatTheyMayDo(t *testing.T) {
	server := jobs.Role{LongRunning: true}
	rule := jobs.FailureRule{Roles: []string{"helper"}, Action: jobs.RestartReplica}
	t.Run("a rule does not charge a long-running replica's exit with 0", func(t *testing.T) {
		job := withHelper(server, jobs.RunPolicy{FailureRules: []jobs.FailureRule{rule}})
		Play(t, job, Exit("helper-0", 0), WantCounts(0, 0), Start(), Exit("helper-0", 1), WantCounts(1, 0))
	})
	t.Run("the kubelet does not restart it at a charge", func(t *testing.T) {
		always := jobs.Role{LongRunning: true, RestartPolicy: jobs.RestartAlways}
		Play(t, withHelper(always, jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)}), Exit("helper-0", 0), Start(), Want(status.Running))
	})
	t.Run("a rule that says counted does charge it", func(t *testing.T) {
		counted := rule
		counted.Counted = ptr.To(true)
		Play(t, withHelper(server, jobs.RunPolicy{FailureRules: []jobs.FailureRule{counted}}), Exit("helper-0", 0), WantCounts(1, 0))
	})
	t.Run("an optional replica's crash after a disruption restarts no other", func(t *testing.T) {
		job := withHelper(jobs.Role{Optional: true}, jobs.RunPolicy{})
		job.Roles[0].Coupled = true
		Play(t, job, Preempt("a-0"), Start(), Exit("helper-0", 1), WantAttempt("a-0", 1), WantAttempt("helper-0", 1))
	})
	t.Run("an optional replica's preemption does not use the disruption limit", func(t *testing.T) {
		job := withHelper(jobs.Role{Optional: true}, jobs.RunPolicy{DisruptionLimit: ptr.To[int32](0)})
		Play(t, job, Preempt("helper-0"), Start(), Want(status.Running), WantCounts(0, 0), Preempt("a-0"), Want(status.Failed))
	})
}

func TestTheRestartsColumnCountsEachRestartOnce(t *testing.T) {
	rules := []jobs.FailureRule{
		{Action: jobs.RestartReplica, Counted: ptr.To(false)},
		{Action: jobs.RestartReplica, Counted: ptr.To(true), Disruption: true},
	}
	shows := func(n int32) Step {
		return holds(fmt.Sprint(n, " restarts"), func(r *Run) bool { return r.Status().Summary.Restarts == n })
	}
	Play(t, supervised(jobs.RunPolicy{FailureRules: rules}), Exit("a-0", 1), shows(1), Exit("b-0", 1), shows(2), Preempt("b-1"), shows(3))
}

func TestControlCharactersAreNotStored(t *testing.T) {
	job, snapshot, _ := reported(t, NewJob(Specs{"Master": Replicas(1, "")}, jobs.RunPolicy{}), func(b PodBuilder) {
		b.Exited(1, Epoch()).Pod.Status.ContainerStatuses[0].State.Terminated.Message = "a\x1b[2Jb\x00c\rd\u009be\u202ef\ng"
	})
	plan := decide(t, job, snapshot)
	wantCondition(t, plan, status.Failed, "a?[2Jb?c d?e?f\ng")
	for _, stored := range []string{plan.Status.LastFailure.Message, plan.Status.Summary.Message, plan.Events[len(plan.Events)-1].Message} {
		if strings.ContainsAny(stored, "\x1b\x00\r\u009b\u202e") {
			t.Errorf("got %q", stored)
		}
	}
}
