package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/status"
)

var inPlace = jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}

func TestAMessagePatternDoesNotPublishTheLog(t *testing.T) {
	rules := jobs.RunPolicy{FailureRules: []jobs.FailureRule{{Roles: []string{"b"}, MessagePatterns: []string{"NCCL"}, Action: jobs.RestartJob}}}
	run := Play(t, supervised(rules))
	for name, hasPattern := range map[string]bool{"a-0": false, "b-0": true} {
		spec := run.Pod(name).Spec
		if spec.Containers[0].TerminationMessagePolicy != "" || !supervisor.IsWrapped(&spec) || strings.Contains(fmt.Sprint(spec.Containers[0].Env), "NCCL") != hasPattern {
			t.Errorf("%s is %+v", name, spec.Containers[0])
		}
	}

	commandless := NewJob(Specs{"b": Replicas(1, "")}, rules)
	Play(t, commandless, wantWarning("messagePatterns see only the termination message"))
	commandless.Roles[0].Template.Spec.Containers[0].TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	if warnings := Play(t, commandless).Status().Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
}

func TestARestartInPlaceWaitsOutALongGracePeriod(t *testing.T) {
	job := supervised(inPlace)
	job.Roles[0].Template.Spec.TerminationGracePeriodSeconds = ptr.To[int64](600)
	Play(t, job, Unkillable("a-0"), Exit("b-0", 1), Wait(10*time.Minute), WantAttempt("a-0", 0), Wait(time.Minute), WantAttempt("a-0", 1))
}

func TestWhatOnlyANewPodCanGiveCostsThatPod(t *testing.T) {
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}}}
	hook := &corev1.LifecycleHandler{Exec: probe.Exec}
	for name, edit := range map[string]func(*corev1.Container){
		"startupProbe":   func(c *corev1.Container) { c.StartupProbe = probe },
		"livenessProbe":  func(c *corev1.Container) { c.LivenessProbe = probe },
		"readinessProbe": func(c *corev1.Container) { c.ReadinessProbe = probe },
		"postStart":      func(c *corev1.Container) { c.Lifecycle = &corev1.Lifecycle{PostStart: hook} },
		"preStop": func(c *corev1.Container) {
			c.Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{HTTPGet: &corev1.HTTPGetAction{}}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			job := supervised(inPlace)
			job.Policy.StartOrder = []jobs.Dependency{{Role: "b", After: "a"}}
			edit(&job.Roles[0].Template.Spec.Containers[0])
			Play(t, job, wantWarning(name), Exit("a-0", 1), Start(), WantKept("b-0", "b-1"), Want(status.Running), WantCounts(1, 0))
		})
	}
}

func TestWatchingProgressChangesNoResult(t *testing.T) {
	watched := jobs.RunPolicy{ProgressDeadlineSeconds: ptr.To[int64](60)}
	t.Run("the kubelet still restarts a crash", func(t *testing.T) {
		job := supervised(watched)
		job.Roles[1].RestartPolicy = jobs.RestartOnFailure
		Play(t, job, Wait(time.Second), Exit("b-0", 1), Hang(), Wait(time.Hour), Start(), WantAttempt("b-0", 0), WantCounts(0, 0))
	})
	t.Run("a deadline that is added later does not judge the job by one replacement", func(t *testing.T) {
		add := Edit(func(job *jobs.Job) { job.Policy = watched })
		Play(t, supervised(jobs.RunPolicy{}), add, Preempt("b-0"), Start(), Wait(time.Second), Hang(), Wait(time.Hour),
			Want(status.Running), wantWarning("suspend and resume"),
			Suspend(), Resume(), Start(), Wait(time.Second), Hang(), Wait(2*time.Minute), Want(status.Failed, status.ReasonNoProgress))
	})
	t.Run("lines that match the pattern count after a step", func(t *testing.T) {
		job := supervised(watched)
		job.Policy.ProgressPattern = `step (?P<step>\d+)|evaluating`
		Play(t, job, Progress("a-0", 7, 0), Wait(time.Hour), Want(status.Running), Hang(), Wait(2*time.Minute), Want(status.Failed))
	})
	t.Run("a helper needs no command", func(t *testing.T) {
		Play(t, withHelper(jobs.Role{LongRunning: true}, watched), Want(status.Running), Wait(time.Second), Hang(), Wait(2*time.Minute), Want(status.Failed))
	})
}

func TestOnlyAFurtherStepIsProgress(t *testing.T) {
	crashAt := func(step int64) steps {
		return steps{Progress("a-0", step, 5000), Exit("a-0", 1), Wait(2 * time.Minute), Start()}
	}
	fruitless := func(n int32) Step {
		return holds(fmt.Sprint(n, " fruitless restarts"), func(r *Run) bool { return r.Status().InPlace.Fruitless == n })
	}
	Play(t, supervised(inPlace), slices.Concat(
		slices.Repeat(crashAt(120), 4), steps{fruitless(3)},
		crashAt(120), steps{WantKept()},
		crashAt(120), steps{fruitless(1)}, // new pods do not forget it
		crashAt(119), crashAt(120), steps{fruitless(3)},
		crashAt(121), steps{fruitless(0)},
	)...)
}

func TestAnExitRightAfterASuspensionIsHeldIsNoFailure(t *testing.T) {
	job := wiredWith(supervised(inPlace), jobs.Wiring{Hold: &jobs.Hold{Limit: time.Minute}})
	Play(t, job, Suspend(), Exit("a-0", 1), Wait(time.Minute), Want(status.Suspended), WantCounts(0, 0))
}
