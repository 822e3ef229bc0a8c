package jobs_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

func failingWith(err error) func(*jobs.Job) {
	return func(job *jobs.Job) {
		job.Plugins = append(slices.Clip(job.Plugins), jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) { return jobs.Wiring{}, err }))
	}
}

// faults are the edits after which a job can make no child, by the reason that it then gives.
var faults = map[string]struct {
	reason string
	edit   func(*jobs.Job)
}{
	"an invalid policy":  {status.ReasonInvalidSpec, func(job *jobs.Job) { job.Policy.CleanPodPolicy = "Everything" }},
	"an invalid size":    {status.ReasonInvalidSpec, func(job *jobs.Job) { job.Roles[1].Replicas = -1 }},
	"a plugin's refusal": {status.ReasonInvalidSpec, failingWith(field.Required(field.NewPath("spec", "x"), ""))},
	"a plugin's error":   {status.ReasonPluginFailed, failingWith(errors.New("broken"))},
}

func twoRoles(policy jobs.RunPolicy) map[string]jobs.Job {
	set := fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)}})
	set.Policy = policy
	return map[string]jobs.Job{"pods": NewJob(Specs{"a": Replicas(1, ""), "b": Replicas(2, "")}, policy), "batch Jobs": set}
}

func TestSuspensionAndDeadlinesWorkWhateverIsWrong(t *testing.T) {
	minute, second := ptr.To[int64](60), Wait(time.Second)
	nothingRuns := holds("nothing active", func(r *Run) bool { return r.Status().Total().Active == 0 })
	for faultName, fault := range faults {
		spoil, stalled := Edit(fault.edit), Want(status.Stalled, fault.reason)
		for name, c := range map[string]struct {
			policy jobs.RunPolicy
			steps  steps
		}{
			"suspension":              {steps: steps{Start(), spoil, stalled, Suspend(), Want(status.Suspended), stalled, nothingRuns}},
			"the deadline":            {jobs.RunPolicy{ActiveDeadlineSeconds: minute}, steps{Start(), spoil, Wait(59 * time.Second), stalled, second, Want(status.Failed), WantChildren()}},
			"the start-up deadline":   {jobs.RunPolicy{StartupDeadlineSeconds: minute}, steps{Start("a-0"), spoil, Wait(59 * time.Second), stalled, second, Want(status.Failed, "Startup"), WantChildren()}},
			"a start that is in time": {jobs.RunPolicy{StartupDeadlineSeconds: minute}, steps{spoil, Start(), Wait(time.Hour), stalled}},
			"success":                 {steps: steps{Start(), spoil, Finish(), Want(status.Succeeded)}},
			"no replacement":          {steps: steps{Start(), spoil, Remove("b-0"), WantChildren("a-0", "b-1"), stalled}},
		} {
			for kind, job := range twoRoles(c.policy) {
				t.Run(faultName+"/"+name+"/"+kind, func(t *testing.T) {
					if err := NewCluster(Options{}).Submit(job).Do(c.steps...); err != nil {
						t.Fatal(err)
					}
				})
			}
		}
		t.Run(faultName+"/forced deletion", func(t *testing.T) {
			gone := holds("two children", func(r *Run) bool { return len(r.Children()) == 2 })
			Play(t, trio("", jobs.RunPolicy{ForceDeleteAfterSeconds: minute}), spoil, PowerOff("worker-0"), Preempt("worker-0"), Wait(90*time.Second), gone)
		})
	}
}

func TestThePlanThatComesWithAnErrorStillSuspends(t *testing.T) {
	job, snapshot := seen(Play(t, trio("", jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](5)})))
	failingWith(errors.New("broken"))(&job)
	plan, err := jobs.Decide(job, snapshot)
	if err == nil || plan.RequeueAfter != 5*time.Second || !strings.Contains(plan.Status.Condition(status.Stalled).Message, "broken") {
		t.Errorf("got %v with %+v", err, plan)
	}
	job.Policy.Suspend = true
	if plan, err := jobs.Decide(job, snapshot); err == nil || len(plan.Delete) != 3 || !plan.Status.Is(status.Suspended) {
		t.Errorf("got %v with %+v", err, plan)
	}
}

func TestAJobGoesOnOnceItsPluginWorks(t *testing.T) {
	fault := errors.New("broken")
	job := trio("", jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) { return jobs.Wiring{}, fault })}
	run := Play(t, job, Want(status.Stalled, status.ReasonPluginFailed, "broken"), WantChildren())
	fault = nil
	if err := run.Do(Wait(10*time.Second), Start(), Want(status.Running)); err != nil || run.Status().Is(status.Stalled) {
		t.Error(err, run.Status().Conditions)
	}
}

func TestAChildKindsErrorStallsTheJob(t *testing.T) {
	job := trio("", jobs.RunPolicy{})
	job.RunAs = ptr.To(job.ChildKind())
	job.RunAs.Build = func(jobs.Job, jobs.Replica, func(*corev1.Pod)) (jobs.Object, error) { return nil, errors.New("broken") }
	Play(t, job, Want(status.Stalled, status.ReasonPluginFailed, "building Pod default/j-master-0: broken"), Suspend(), Want(status.Suspended))
}

func TestAnEditThatOnlyAPluginRefusesDecidesNothing(t *testing.T) {
	spoil, stalled := Edit(faults["a plugin's refusal"].edit), Want(status.Stalled, status.ReasonInvalidSpec)
	lower := Edit(func(job *jobs.Job) { job.Policy.BackoffLimit = ptr.To[int32](0) })
	allWorkers := jobs.RunPolicy{SuccessRules: []jobs.SuccessRule{{Roles: []string{"Worker"}}}}
	Play(t, trio(jobs.RestartOnFailure, jobs.RunPolicy{}), Exit("worker-0", 1), Together(spoil, lower), stalled)
	Play(t, trio(jobs.RestartNever, jobs.RunPolicy{}), Together(spoil, Exit("worker-0", 1)), stalled)
	Play(t, trio(jobs.RestartNever, allWorkers), Exit("worker-0", 0), Together(spoil, Scale("Worker", 1)), stalled)
}

func TestSuspensionStopsAChildThatFitsNoIndex(t *testing.T) {
	job := NewJob(Specs{"Launcher": Replicas(1, "")}, jobs.RunPolicy{})
	job.Roles[0].Unindexed = true
	Play(t, job, Edit(func(j *jobs.Job) { j.Roles[0].Name = "Not valid" }), WantChildren("launcher"), Suspend(), WantChildren())
}

func TestOnlyAnIndexsOwnIncidentsMakeItWait(t *testing.T) {
	var preempted, paused, scaled steps
	for range 12 {
		preempted = append(preempted, Preempt("worker-0"), Wait(5*time.Minute), Start())
		paused = append(paused, Suspend(), Resume(), Start())
		scaled = append(scaled, Scale("Worker", 1), Scale("Worker", 2), Start())
	}
	atOnce := func(name string) steps {
		return steps{Exit(name, 137), WantChildren("master-0", "worker-0", "worker-1")}
	}
	job := trio(jobs.RestartExitCode, jobs.RunPolicy{})
	Play(t, job, slices.Concat(paused, preempted, atOnce("master-0"), atOnce("worker-1"))...)
	Play(t, job, slices.Concat(scaled, atOnce("worker-0"), atOnce("worker-1"))...)
	Play(t, job, slices.Concat(preempted, steps{Preempt("worker-0"), Wait(299 * time.Second), WantChildren("master-0", "worker-1")})...)
}

func TestWholeRestartsBackOffWhicheverReplicaFails(t *testing.T) {
	for _, action := range []jobs.Action{jobs.RestartRole, jobs.RestartJob} {
		Play(t, NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{OnFailure: action}),
			Exit("worker-0", 1), Exit("worker-1", 1), WantChildren(), Wait(time.Second), WantAttempt("worker-0", 2),
			Wait(10*time.Minute-time.Second), Exit("worker-0", 1), WantAttempt("worker-0", 3))
	}
}

func TestBackoffGoesOnWhenACRDDropsTheRolesStreaks(t *testing.T) {
	forget := Edit(func(job *jobs.Job) {
		job.Status = *job.Status.DeepCopy()
		role := job.Status.ReplicaStatuses["Worker"]
		role.Streak = nil
		job.Status.ReplicaStatuses["Worker"] = role
	})
	Play(t, trio(jobs.RestartExitCode, jobs.RunPolicy{}),
		Exit("worker-0", 137), forget, Exit("worker-0", 137), Wait(time.Second), forget,
		Exit("worker-0", 137), forget, Exit("worker-1", 137), Wait(time.Second), WantChildren("master-0", "worker-1"), Wait(time.Second), WantAttempt("worker-0", 3),
		Wait(10*time.Minute-2*time.Second), forget, Exit("worker-0", 137), WantAttempt("worker-0", 4))
}

func TestATimerSurvivesAFullBudget(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(488, "")}, jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)})
	plan := decide(t, job, jobs.Snapshot{Now: Epoch()})
	if !plan.More || plan.RequeueAfter != time.Minute || len(plan.Create) != 487 {
		t.Errorf("got %t, %s and %d pods", plan.More, plan.RequeueAfter, len(plan.Create))
	}
	job.Roles[0].Replicas--
	if plan := decide(t, job, jobs.Snapshot{Now: Epoch()}); plan.More || plan.RequeueAfter != time.Minute {
		t.Errorf("with writes that just fit, got %t and %s", plan.More, plan.RequeueAfter)
	}
}

// kubectl wait ignores a condition whose generation is behind the object's.
func TestConditionsKeepUpWithTheGeneration(t *testing.T) {
	current := func(run *Run) error {
		for _, condition := range run.Status().Conditions {
			if condition.ObservedGeneration != run.Job().Owner.Generation {
				return fmt.Errorf("%s is at generation %d", condition.Type, condition.ObservedGeneration)
			}
		}
		return nil
	}
	touch := Edit(func(*jobs.Job) {})
	Play(t, trio("", jobs.RunPolicy{}), current, touch, current, Suspend(), current, Resume(), Finish(), touch, current)
}

func TestRoleSelectorFindsTheRolesPods(t *testing.T) {
	for kind, job := range twoRoles(jobs.RunPolicy{}) {
		run := Play(t, job)
		for child, want := range map[string]bool{"a-0": false, "b-1": true} {
			matches := true
			for key, value := range run.Job().RoleSelector("b") {
				matches = matches && run.Pod(child).Labels[key] == value
			}
			if matches != want {
				t.Errorf("%s: %v selects %s: %t", kind, run.Job().RoleSelector("b"), child, matches)
			}
		}
	}
}

func TestAnOverrideThatGivesNoVerdictLeavesItToTheRules(t *testing.T) {
	job := trio(jobs.RestartNever, jobs.RunPolicy{})
	job.Overrides.Judge = func(jobs.Job, jobs.Child) jobs.Verdict { return jobs.Verdict{} }
	Play(t, job, Exit("worker-0", 1), Want(status.Failed, status.ReasonReplicaFailed))
}

func TestPatternsAreCompiledOnceAPass(t *testing.T) {
	allocations := func(patterns ...string) float64 {
		job, snapshot := settled(t, 200)
		job.Policy = jobs.RunPolicy{OnFailure: jobs.RestartJob, FailureRules: []jobs.FailureRule{{Action: jobs.FailJob, MessagePatterns: patterns, Roles: []string{"Worker"}, Reasons: []string{""}}}}
		for i := range snapshot.Children {
			snapshot.Children[i].Result = &pods.Result{Outcome: pods.Failure, Message: "other"}
		}
		return testing.AllocsPerRun(3, func() { decide(t, job, snapshot) })
	}
	const short, long = "x", "NCCL.*(timeout|abort(ed)?)[0-9]{2,5}"
	// One compilation of the longer pattern makes some fifty allocations more.
	if extra := allocations(long) - allocations(short); extra > 2000 {
		t.Errorf("a longer pattern costs %.0f allocations for 200 incidents", extra)
	}
}
