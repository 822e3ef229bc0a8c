package jobs_test

import (
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// TestRecovery plays each case on pods and on batch Jobs, with the roles a (1) and b (2).
func TestRecovery(t *testing.T) {
	type policy = jobs.RunPolicy
	type rules = []jobs.FailureRule
	const job, role, replica = jobs.RestartJob, jobs.RestartRole, jobs.RestartReplica
	minute, one, second := ptr.To[int64](60), ptr.To[int32](1), Wait(time.Second)
	inOrder := []jobs.Dependency{{Role: "b", After: "a"}}
	afterDone := []jobs.Dependency{{Role: "b", After: "a", Until: jobs.Complete}}
	onlyB := []string{"b"}
	attempts := func(a, b0, b1 int32) Step {
		return Together(WantAttempt("a-0", a), WantAttempt("b-0", b0), WantAttempt("b-1", b1))
	}
	nothingRuns := holds("nothing active", func(r *Run) bool { return r.Status().Total().Active == 0 })

	for name, c := range map[string]struct {
		policy policy
		steps  steps
	}{
		"the first matching rule wins": {policy{FailureRules: rules{{Roles: onlyB, Action: replica}, {Name: "rest", Action: jobs.FailJob}}},
			steps{Start(), Exit("b-0", 1), attempts(0, 1, 0), Exit("a-0", 1), Want(status.Failed, status.ReasonFailureRuleMatched, "rest")}},
		"a rule for failures spares a disruption": {policy{FailureRules: rules{{Action: jobs.FailJob}}}, steps{Start(), Preempt("b-0"), attempts(0, 1, 0)}},
		"a rule can charge a disruption": {policy{BackoffLimit: ptr.To[int32](0), FailureRules: rules{{Disruption: true, Action: replica, Counted: ptr.To(true)}}},
			steps{Start(), Remove("b-0"), Want(status.Failed, status.ReasonBackoffLimitExceeded)}},
		"a free restart passes the limit by": {policy{BackoffLimit: ptr.To[int32](0), FailureRules: rules{{Action: job, Counted: ptr.To(false)}}},
			steps{Start(), Exit("b-0", 1), attempts(1, 1, 1), WantCounts(0, 0)}},
		"a role restart reruns its finished replicas": {policy{OnFailure: role}, steps{Start(), Exit("b-0", 0), Exit("b-1", 1), attempts(0, 1, 1), WantCounts(1, 0)}},
		"ranks that die together cost one retry":      {policy{OnFailure: job}, steps{Start(), Together(Exit("b-0", 137), Exit("b-1", 1), Exit("a-0", 1)), attempts(1, 1, 1), WantCounts(1, 0)}},
		"ranks that die later cost none":              {policy{OnFailure: job}, steps{Start(), Linger(true), Exit("b-0", 1), Exit("b-1", 1), Linger(false), attempts(1, 1, 1), WantCounts(1, 0)}},
		"a new attempt waits for the old":             {policy{OnFailure: job}, steps{Start(), Linger(true), Exit("b-0", 1), WantChildren(), Want(status.Reconciling, status.ReasonDraining)}},
		"unless attempts may overlap":                 {policy{OnFailure: job, OverlapAttempts: true}, steps{Start(), Linger(true), Exit("b-0", 1), WantChildren("b-0")}},
		"a disruption explains its peers' crashes": {policy{OnFailure: job, FailureRules: rules{{Roles: []string{"a"}, Action: jobs.FailJob}}},
			steps{Start(), Together(Exit("a-0", 1), Exit("b-1", 1), second, Preempt("b-0")), attempts(1, 1, 1), WantCounts(0, 1)}},
		"a role's disruption explains only that role": {policy{OnFailure: role},
			steps{Start(), Together(Exit("a-0", 1), Exit("b-1", 1), Preempt("b-0")), attempts(1, 1, 1), WantCounts(1, 1)}},
		"disruptions can be capped": {policy{DisruptionLimit: one}, steps{Start(), Preempt("b-0"), Want(status.Restarting), Preempt("b-1"), Want(status.Failed, status.ReasonDisruptionLimitExceeded)}},
		"at least k":                {policy{SuccessRules: []jobs.SuccessRule{{AtLeast: ptr.To[int32](2)}}}, steps{Start(), Exit("b-1", 0), Want(status.Running), Exit("a-0", 0), Want(status.Succeeded)}},
		"every success rule must hold": {policy{SuccessRules: []jobs.SuccessRule{{Roles: []string{"a"}}, {Roles: onlyB, AtLeast: one}}},
			steps{Start(), Exit("a-0", 0), Want(status.Running), Exit("b-1", 0), Want(status.Succeeded)}},
		"a gate waits for readiness":  {policy{StartOrder: inOrder}, steps{WantChildren("a-0"), Want(status.Reconciling, "b waits until a is Ready"), Start(), WantChildren("a-0", "b-0", "b-1")}},
		"a gate waits for completion": {policy{StartOrder: afterDone}, steps{Start(), WantChildren("a-0"), Exit("a-0", 0), Start(), Want(status.Running)}},
		"an open gate stays open":     {policy{StartOrder: inOrder}, steps{Start(), Start(), Remove("a-0"), Remove("b-0"), attempts(1, 1, 0)}},
		"a job that never runs fails": {policy{StartupDeadlineSeconds: minute}, steps{Start("a-0"), Wait(time.Minute), Want(status.Failed, status.ReasonStartupDeadlineExceeded), WantChildren()}},

		// The policies in pairs.
		"suspension during a restart": {policy{OnFailure: job},
			steps{Start(), Linger(true), Exit("b-0", 1), Suspend(), Want(status.Suspended), Linger(false), nothingRuns, Resume(), Start(), Want(status.Running), WantCounts(1, 0)}},
		"a failure seen with suspension counts once": {policy{OnFailure: replica},
			steps{Start(), Together(Exit("b-0", 1), Suspend()), Want(status.Suspended), Resume(), Start(), Want(status.Running), WantCounts(1, 0)}},
		"success seen with suspension stands": {policy{}, steps{Start(), Together(Exit("a-0", 0), Exit("b-0", 0), Exit("b-1", 0), Suspend()), Want(status.Succeeded)}},
		"suspension during a backoff": {policy{OnFailure: replica},
			steps{Start(), Exit("b-0", 1), Start(), Exit("b-0", 1), Suspend(), Resume(), Start(), Want(status.Running), WantCounts(2, 0)}},
		"suspension closes a gate": {policy{StartOrder: inOrder},
			steps{Start(), Start(), Suspend(), Resume(), Start(), Want(status.Created), Start(), Want(status.Running)}},
		"suspension stops the start-up deadline": {policy{StartupDeadlineSeconds: minute},
			steps{Wait(59 * time.Second), Suspend(), Wait(time.Hour), Resume(), Wait(59 * time.Second), Start(), Wait(time.Hour), Want(status.Running)}},
		"a deadline during a start gate":   {policy{ActiveDeadlineSeconds: minute, StartOrder: afterDone}, steps{Start(), Wait(time.Minute), Want(status.Failed, status.ReasonDeadlineExceeded), WantChildren()}},
		"a deadline during a restart":      {policy{ActiveDeadlineSeconds: minute, OnFailure: job}, steps{Start(), Linger(true), Exit("b-0", 1), Wait(time.Minute), Linger(false), Want(status.Failed, status.ReasonDeadlineExceeded), WantChildren()}},
		"a failure before a deadline wins": {policy{ActiveDeadlineSeconds: minute}, steps{Start(), Together(Exit("b-0", 1), Wait(time.Hour)), Want(status.Failed, status.ReasonReplicaFailed)}},
		"a deadline before a failure wins": {policy{ActiveDeadlineSeconds: minute}, steps{Start(), Together(Wait(time.Hour), Exit("b-0", 1)), Want(status.Failed, status.ReasonDeadlineExceeded), WantCounts(0, 0)}},
		"scale-down during a failure":      {policy{}, steps{Start(), Together(Exit("b-1", 1), Scale("b", 1)), Want(status.Running), WantChildren("a-0", "b-0"), WantCounts(0, 0)}},
		"scale-down during a restart":      {policy{OnFailure: job}, steps{Start(), Linger(true), Exit("a-0", 1), Scale("b", 1), Linger(false), WantChildren("a-0", "b-0")}},
		"scale-down completes a rule":      {policy{SuccessRules: []jobs.SuccessRule{{Roles: onlyB}}}, steps{Start(), Exit("b-0", 0), Scale("b", 1), Want(status.Succeeded)}},
		"scale-down opens a gate":          {policy{StartOrder: []jobs.Dependency{{Role: "a", After: "b"}}}, steps{Start("b-0"), Scale("b", 1), WantChildren("a-0", "b-0")}},
		"a restart closes a gate":          {policy{OnFailure: job, StartOrder: afterDone}, steps{Start(), Exit("a-0", 0), Start(), Exit("b-0", 1), WantChildren("a-0"), WantAttempt("a-0", 1)}},
		"a restart does not bring the start-up deadline back": {policy{OnFailure: job, StartupDeadlineSeconds: minute},
			steps{Start(), Exit("b-0", 1), Wait(time.Hour), Want(status.Restarting)}},
		"a restart undoes a later success": {policy{OnFailure: job, SuccessRules: []jobs.SuccessRule{{Roles: []string{"a"}}}},
			steps{Start(), Together(Exit("b-0", 1), second, Exit("a-0", 0)), Want(status.Restarting), attempts(1, 1, 1)}},
		"another role's restart does not": {policy{OnFailure: role, SuccessRules: []jobs.SuccessRule{{Roles: []string{"a"}}}},
			steps{Start(), Together(Exit("b-0", 1), second, Exit("a-0", 0)), Want(status.Succeeded), WantCounts(1, 0)}},
		"a restart at the backoff limit fails": {policy{OnFailure: job, BackoffLimit: one},
			steps{Start(), Exit("b-0", 1), Start(), Together(Exit("b-0", 1), Exit("b-1", 1)), Want(status.Failed, status.ReasonBackoffLimitExceeded), WantCounts(2, 0)}},
		"a whole restart is one disruption to the cap": {policy{OnFailure: job, DisruptionLimit: one},
			steps{Start(), Together(Preempt("b-0"), Preempt("b-1")), Want(status.Restarting), WantCounts(0, 1)}},
	} {
		for kind, job := range map[string]jobs.Job{
			"pods":       NewJob(Specs{"a": Replicas(1, ""), "b": Replicas(2, "")}, policy{}),
			"batch Jobs": fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)}}),
		} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				job.Policy = c.policy
				if err := NewCluster(Options{}).Submit(job).Do(c.steps...); err != nil {
					t.Fatal(err)
				}
			})
		}
	}
}

func TestWhatARuleMatches(t *testing.T) {
	crash := &pods.Result{Outcome: pods.Failure, Reason: "Error", Message: "CUDA error: ECC", Exits: []pods.Exit{
		{Container: "main", Code: 3}, {Container: "fetch"}, {Container: "proxy", Code: 137, OutOfMemory: true},
	}}
	for name, c := range map[string]struct {
		rule jobs.FailureRule
		want bool
	}{
		"anything":                     {jobs.FailureRule{}, true},
		"a role in any case":           {jobs.FailureRule{Roles: []string{"worker"}}, true},
		"another role":                 {jobs.FailureRule{Roles: []string{"Master"}}, false},
		"the deciding code":            {jobs.FailureRule{ExitCodes: []int32{2, 3}}, true},
		"another container's code":     {jobs.FailureRule{ExitCodes: []int32{137}}, false},
		"that container, named":        {jobs.FailureRule{Container: "proxy", ExitCodes: []int32{137}, OutOfMemory: true}, true},
		"a container that did no harm": {jobs.FailureRule{Container: "fetch"}, false},
		"memory that was enough":       {jobs.FailureRule{OutOfMemory: true}, false},
		"a reason and a pattern":       {jobs.FailureRule{Reasons: []string{"Error"}, MessagePatterns: []string{"NCCL", "^CUDA.*ECC"}}, true},
		"a reason but no pattern":      {jobs.FailureRule{Reasons: []string{"Error"}, MessagePatterns: []string{"NCCL"}}, false},
		"a disruption":                 {jobs.FailureRule{Disruption: true}, false},
	} {
		c.rule.Action = jobs.RestartJob
		job := trio("", jobs.RunPolicy{FailureRules: []jobs.FailureRule{c.rule}})
		if got := jobs.Judge(job, jobs.Child{Role: "Worker", Result: crash}); (got.Action == jobs.RestartJob) != c.want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestRulesSeeExitsThatTheKubeletWouldRestart(t *testing.T) {
	policy := jobs.RunPolicy{FailureRules: []jobs.FailureRule{{OutOfMemory: true, Action: jobs.FailJob}}}
	Play(t, trio(jobs.RestartOnFailure, policy), Exit("worker-0", 1), WantAttempt("worker-0", 1), OutOfMemory("worker-1"), Want(status.Failed, "OOMKilled"))
}

func TestAPodCanReadItsAttempt(t *testing.T) {
	run := Play(t, trio("", jobs.RunPolicy{OnFailure: jobs.RestartJob}), Exit("worker-0", 1), Suspend(), Resume())
	if env := fixture.Env(run.Pod("master-0").Spec.Containers[0]); env["JOB_RESTARTS"] != "1" || env["JOB_ATTEMPT"] != "2" {
		t.Errorf("got %v", env)
	}
}

func TestTheStartupDeadlineQuotesTheWaitingPod(t *testing.T) {
	run := NewCluster(Options{}).Submit(trio("", jobs.RunPolicy{StartupDeadlineSeconds: ptr.To[int64](5)}))
	if err := run.Do(Block("worker-1", "ErrImagePull"), Wait(time.Minute), Want(status.Failed, "j-worker-1", "ErrImagePull")); err != nil {
		t.Fatal(err)
	}
}
