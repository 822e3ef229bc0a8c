package jobs_test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

type steps = []Step

// trio is a master, which decides success, and two workers.
func trio(restart jobs.RestartPolicy, policy jobs.RunPolicy) jobs.Job {
	if policy.SuccessRules == nil {
		policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{"Master"}}}
	}
	return NewJob(Specs{"Master": Replicas(1, restart), "Worker": Replicas(2, restart)}, policy)
}

func holds(what string, check func(*Run) bool) Step {
	return func(run *Run) error {
		if !check(run) {
			return errors.New("want " + what)
		}
		return nil
	}
}

func wantServices(n int) Step {
	return holds(fmt.Sprint(n, " Services"), func(run *Run) bool { return len(run.Objects()) == n })
}

func wantEvents(want ...string) Step {
	return func(run *Run) error {
		var got []string
		for _, event := range run.Events() {
			got = append(got, event.Reason)
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("want the events %q, got %q", want, got)
		}
		return nil
	}
}

func TestLifecycle(t *testing.T) {
	const never, exitCode, onFailure = jobs.RestartNever, jobs.RestartExitCode, jobs.RestartOnFailure
	type policy = jobs.RunPolicy
	limit := func(n int32) policy { return policy{BackoffLimit: &n} }
	minute, second, everyone := ptr.To[int64](60), Wait(time.Second), WantChildren("master-0", "worker-0", "worker-1")
	workers := []jobs.SuccessRule{{Roles: []string{"Worker"}}}

	for name, c := range map[string]struct {
		restart jobs.RestartPolicy
		policy  policy
		steps   steps
	}{
		"a failure under Never is fatal, and nothing is deleted": {never, policy{}, steps{Exit("worker-1", 42), Want(status.Failed, "j-worker-1", "main", "42"), everyone}},
		"128 and above is retried":                               {exitCode, policy{}, steps{Exit("worker-1", 128), Want(status.Restarting), WantAttempt("worker-1", 1), Start(), Want(status.Running)}},
		"below 128 is fatal":                                     {exitCode, policy{}, steps{Exit("worker-1", 127), Want(status.Failed, status.ReasonReplicaFailed)}},
		"a fatal failure beats an earlier retry":                 {exitCode, policy{}, steps{Together(Exit("worker-0", 137), second, Exit("worker-1", 1)), Want(status.Failed, "worker-1")}},
		"the first replica to fail is named":                     {never, policy{}, steps{Together(Exit("worker-1", 3), second, Exit("worker-0", 4)), Want(status.Failed, "worker-1")}},
		"an earlier failure beats success":                       {never, policy{}, steps{Together(Exit("worker-0", 1), second, Exit("master-0", 0)), Want(status.Failed)}},
		"an earlier success beats failure":                       {never, policy{}, steps{Together(Exit("master-0", 0), second, Exit("worker-0", 1)), Want(status.Succeeded), WantCounts(0, 0)}},
		"success wins a tie":                                     {never, policy{}, steps{Together(Exit("worker-0", 1), Exit("master-0", 0)), Want(status.Succeeded)}},
		"the limit is exceeded, not reached": {exitCode, limit(1), steps{
			Exit("worker-0", 137), Want(status.Restarting), Exit("worker-1", 137), Want(status.Failed, status.ReasonBackoffLimitExceeded), WantChildren("worker-1"),
		}},
		"container restarts reach the limit":      {onFailure, limit(2), steps{Exit("worker-0", 1), Want(status.Reconciling, "CrashLoopBackOff"), Exit("worker-1", 1), Want(status.Failed, status.ReasonBackoffLimitExceeded)}},
		"any restart reaches a limit of 0":        {onFailure, limit(0), steps{Want(status.Running), Exit("worker-0", 1), Want(status.Failed)}},
		"preemption does not use the limit":       {never, limit(0), steps{Preempt("worker-0"), WantAttempt("worker-0", 1), WantCounts(0, 1)}},
		"a pod that vanishes is disrupted":        {never, limit(0), steps{Remove("worker-0"), WantAttempt("worker-0", 1), WantCounts(0, 1)}},
		"exit 0 after preemption is not success":  {never, policy{}, steps{Linger(true), Together(Preempt("master-0"), Exit("master-0", 0)), Want(status.Restarting)}},
		"an exit from before the deletion stands": {never, policy{}, steps{Together(Exit("master-0", 0), second, Remove("worker-0")), Want(status.Succeeded)}},
		"a replacement waits for its name":        {never, policy{}, steps{Linger(true), Preempt("worker-0"), WantAttempt("worker-0", 0), Linger(false), WantAttempt("worker-0", 1)}},
		"repeats wait 1 s and then 2 s": {exitCode, policy{}, steps{
			Exit("worker-0", 137), Exit("worker-0", 137), Want(status.Reconciling, status.ReasonBackingOff), second, WantAttempt("worker-0", 2),
			Preempt("worker-0"), second, WantChildren("master-0", "worker-1"), second, WantAttempt("worker-0", 3),
		}},
		"one index's wait does not hold another": {exitCode, policy{}, steps{Exit("worker-0", 137), Exit("worker-0", 137), Exit("worker-1", 137), WantChildren("master-0", "worker-1")}},
		"a long calm ends the waiting":           {exitCode, policy{}, steps{Exit("worker-0", 137), Wait(time.Hour), Exit("worker-0", 137), WantAttempt("worker-0", 2)}},
		"a finished index is not run again":      {never, policy{SuccessRules: workers}, steps{Exit("worker-0", 0), Remove("worker-0"), Want(status.Running), Exit("worker-1", 0), Want(status.Succeeded)}},
		"scaling down is no failure":             {never, limit(0), steps{Scale("Worker", 1), WantChildren("master-0", "worker-0"), Want(status.Running), Scale("Worker", 2), WantAttempt("worker-1", 1)}},
		"a role with no replicas is left out":    {never, policy{}, steps{Scale("Worker", 0), WantChildren("master-0"), Want(status.Running)}},
		"a role that is removed is scaled down":  {never, policy{}, steps{Edit(func(j *jobs.Job) { j.Roles = j.Roles[:1] }), WantChildren("master-0"), WantCounts(0, 0)}},
		"the deadline stops live pods only": {never, policy{ActiveDeadlineSeconds: minute}, steps{
			Exit("worker-0", 0), Wait(59 * time.Second), Want(status.Running), second, Want(status.Failed, status.ReasonDeadlineExceeded), WantChildren("worker-0"),
		}},
		"work done before the deadline succeeded": {never, policy{ActiveDeadlineSeconds: minute}, steps{Together(Exit("master-0", 0), Wait(time.Hour)), Want(status.Succeeded)}},
		"work done after it did not":              {never, policy{ActiveDeadlineSeconds: minute}, steps{Together(Wait(time.Hour), Exit("master-0", 0)), Want(status.Failed)}},
		"None cleans nothing":                     {never, policy{}, steps{Exit("master-0", 0), everyone, wantServices(1)}},
		"Running keeps what has ended":            {never, policy{CleanPodPolicy: jobs.CleanRunning}, steps{Linger(true), Exit("master-0", 0), wantServices(1), Linger(false), WantChildren("master-0"), wantServices(0)}},
		"All leaves nothing":                      {never, policy{CleanPodPolicy: jobs.CleanAll}, steps{Exit("master-0", 0), WantChildren(), Want(status.Succeeded)}},
		"the TTL deletes the job": {never, policy{TTLSecondsAfterFinished: ptr.To[int32](2)}, steps{
			Exit("master-0", 0), second, holds("a job", func(r *Run) bool { return !r.Deleted() }), second, holds("no job", (*Run).Deleted),
		}},
		"resuming starts every index anew and keeps the count": {exitCode, policy{}, steps{
			Exit("worker-0", 0), Exit("worker-1", 137), Suspend(), Want(status.Suspended), WantChildren(), Resume(), everyone, WantCounts(1, 0),
		}},
		"resuming restarts the deadline": {never, policy{ActiveDeadlineSeconds: minute}, steps{
			Wait(50 * time.Second), Suspend(), Wait(time.Hour), Resume(), Start(), Wait(59 * time.Second), Want(status.Running), second, Want(status.Failed),
		}},
		"terminating pods are active": {never, policy{}, steps{Linger(true), Suspend(), holds("3 active and terminating", func(r *Run) bool {
			total := r.Status().Total()
			return total.Active == 3 && total.Terminating == 3 && total.Ready == 0
		}), Resume(), Exit("worker-0", 143), Want(status.Created), WantCounts(0, 0)}},
		"a waiting pod is quoted":             {never, policy{}, steps{Remove("worker-1"), Block("worker-1", "ImagePullBackOff"), Want(status.Reconciling, "j-worker-1", "ImagePullBackOff")}},
		"an invalid edit kills nothing":       {never, policy{}, steps{Scale("Worker", -1), Want(status.Stalled, "replicas"), everyone, Remove("worker-0"), Scale("Worker", 2), WantAttempt("worker-0", 1)}},
		"an invalid job can still succeed":    {never, policy{}, steps{Scale("Worker", -1), Exit("master-0", 0), Want(status.Succeeded)}},
		"an invalid job can still suspend":    {never, policy{}, steps{Scale("Worker", 1<<30), Suspend(), Want(status.Suspended), Want(status.Stalled, "100000"), WantChildren()}},
		"a job managed elsewhere is left":     {never, policy{ManagedBy: "example.com/other"}, steps{WantChildren(), holds("no status", func(r *Run) bool { return r.Status().Conditions == nil })}},
		"a job being deleted gets no new pod": {never, policy{}, steps{Edit(func(j *jobs.Job) { j.Owner.Deleting = true }), Remove("worker-0"), WantChildren("master-0", "worker-1"), WantCounts(0, 0)}},
		"a finished job keeps its generation current": {never, policy{}, steps{Finish(), Scale("Worker", 5), everyone,
			holds("generation 2", func(r *Run) bool { return r.Status().ObservedGeneration == 2 })}},
		"there is one event a transition": {exitCode, policy{}, steps{Exit("worker-0", 137), Exit("worker-1", 137), Start(), Suspend(), Resume(), Finish(),
			wantEvents("TestJobCreated", "TestJobRunning", "RestartReplica", "TestJobRunning", "TestJobSuspended", "TestJobResumed", "TestJobRunning", "TestJobSucceeded")}},
		"a Service for each replica follows scaling": {never, policy{ServicePerReplica: true}, steps{wantServices(3), Scale("Worker", 1), wantServices(2)}},
		"running pods keep their subdomain": {never, policy{}, steps{
			Edit(func(j *jobs.Job) { j.Policy.Subdomain = "new" }), Remove("worker-0"), holds("the old one", func(r *Run) bool { return r.Pod("worker-0").Spec.Subdomain == "j" }),
		}},
		"a stuck pod stays by default": {never, policy{}, steps{Linger(true), Preempt("worker-0"), Wait(time.Hour), WantAttempt("worker-0", 0)}},
		"a stuck pod on a dead node is removed": {never, policy{ForceDeleteAfterSeconds: minute}, steps{
			PowerOff("worker-0"), Preempt("worker-0"), Wait(89 * time.Second), WantAttempt("worker-0", 0), second, WantAttempt("worker-0", 1),
		}},
	} {
		t.Run(name, func(t *testing.T) { Play(t, trio(c.restart, c.policy), c.steps...) })
	}
}

func TestAStuckPodOnALiveNodeIsNotForced(t *testing.T) {
	node := fixture.Node("a")
	run := NewCluster(Options{Nodes: []*corev1.Node{node}}).Submit(trio("", jobs.RunPolicy{ForceDeleteAfterSeconds: ptr.To[int64](1)}))
	silence := func(*Run) error { node.Status.Conditions[0].Status = corev1.ConditionUnknown; return nil }
	err := run.Do(Start(), Linger(true), Preempt("worker-0"), Wait(time.Hour), WantAttempt("worker-0", 0), silence, Wait(time.Minute), WantAttempt("worker-0", 1))
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnElasticJobRunsAtItsMinimum(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(3, "")}, jobs.RunPolicy{})
	job.Roles[0].MinReplicas = 2
	if err := NewCluster(Options{}).Submit(job).Do(Start("worker-0"), Want(status.Created), Start("worker-2"), Want(status.Running)); err != nil {
		t.Fatal(err)
	}
}

func TestOverrides(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(4, "")}, jobs.RunPolicy{})
	job.Roles[0].Leader = true
	job.Overrides = jobs.Overrides{
		ScaleDown: func(a, b jobs.Child) int { return cmp.Compare(a.Index, b.Index) },
		Judge:     func(jobs.Job, jobs.Child) jobs.Verdict { return jobs.Verdict{Action: jobs.RestartReplica} },
		Backoff:   func(int32) time.Duration { return time.Minute },
	}
	Play(t, job,
		Scale("Worker", 2), WantChildren("worker-0", "worker-3"), Want(status.Running),
		Exit("worker-3", 1), WantCounts(0, 0), WantChildren("worker-0"), Wait(time.Minute), WantChildren("worker-0", "worker-3"),
		Scale("Worker", 3), WantChildren("worker-0", "worker-1", "worker-3"), Finish(), Want(status.Succeeded))
}

func TestAnOverriddenRestartPolicyWarnsOnce(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(3, jobs.RestartNever)}, jobs.RunPolicy{})
	job.Roles[0].Template.Spec.RestartPolicy = corev1.RestartPolicyAlways
	run := Play(t, job, Scale("Worker", 2), wantEvents("TestJobCreated", "SpecWarning", "TestJobRunning"))
	if got := run.Pod("worker-0").Spec.RestartPolicy; got != corev1.RestartPolicyNever {
		t.Errorf("the pod has %s", got)
	}
}
