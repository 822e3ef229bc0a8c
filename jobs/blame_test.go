package jobs_test

import (
	"encoding/json"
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

// wantHalted checks that exactly these pods have been stopped and kept.
func wantHalted(children ...string) Step {
	return func(run *Run) error {
		var halted []string
		for _, child := range run.Children() {
			if child.Pod.Spec.ActiveDeadlineSeconds != nil && child.Ended {
				halted = append(halted, strings.TrimPrefix(child.Pod.Name, "j-"))
			}
		}
		if !slices.Equal(halted, children) {
			return fmt.Errorf("want %q halted, got %q", children, halted)
		}
		return nil
	}
}

// wantIncident checks that the latest incident's JSON has each of some texts.
func wantIncident(texts ...string) Step {
	return func(run *Run) error {
		incidents := run.Status().Incidents
		got, _ := json.Marshal(incidents[max(len(incidents)-1, 0):])
		for _, text := range texts {
			if !strings.Contains(string(got), text) {
				return fmt.Errorf("want %s in %s", text, got)
			}
		}
		return nil
	}
}

func TestTheFirstCauseIsNamed(t *testing.T) {
	raise := Raise("b-1", "ValueError: a bad sample")
	named := wantIncident(`"replica":"j-b-1"`, `"rank":2`, `"exception":"ValueError"`)
	for name, scenario := range map[string]steps{
		"a slow culprit is waited for":        {raise, LosePeer("a-0", "b-0"), Wait(3 * time.Second), WantCounts(0, 0), Exit("b-1", 1), named, WantCounts(1, 0)},
		"a culprit that never exits":          {raise, LosePeer("a-0"), Wait(10 * time.Second), named, WantCounts(1, 0)},
		"before a peer's error of its own":    {raise, Raise("a-0", "OSError: no"), Exit("a-0", 1), Exit("b-1", 1), named, WantCounts(1, 0)},
		"a kill that is reported last":        {LosePeer("a-0"), Wait(time.Second), Exit("b-0", 137), WantCulprit("b-0"), WantCounts(1, 0)},
		"nobody, if all have lost a peer":     {LosePeer("a-0"), Wait(10 * time.Second), WantCulprit(""), wantIncident(`"reportedBy":"j-a-0"`), WantCounts(1, 0)},
		"an exception alone is no incident":   {raise, Wait(time.Hour), WantCounts(0, 0)},
		"a kill of the supervisor for memory": {KillSupervisor("b-0"), LosePeer("a-0", "b-1"), Wait(time.Minute), Want(status.Running), OutOfMemory("b-0"), wantIncident("j-b-0", "OOMKilled", "T00:00:01Z"), WantCounts(1, 0)},
		"a dead node":                         {Silence("b-0"), LosePeer("a-0", "b-1"), Wait(10 * time.Second), WantCulprit("b-0"), wantIncident(`"blamesNode":true`), WantCounts(0, 1)},
	} {
		for _, inPlace := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", in place: ", inPlace), func(t *testing.T) {
				Play(t, supervised(jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: inPlace}), append(steps{Wait(time.Second)}, scenario...)...)
			})
		}
	}
}

func TestARuleJudgesTheCulpritAndItsLogStays(t *testing.T) {
	rules := []jobs.FailureRule{{Action: jobs.FailJob, MessagePatterns: []string{"ValueError: a bad"}}}
	job := supervised(jobs.RunPolicy{OnFailure: jobs.RestartJob, FailureRules: rules, CleanPodPolicy: jobs.CleanRunning})
	Play(t, job, Raise("b-1", "ValueError: a bad sample"), LosePeer("a-0"), Wait(10*time.Second),
		Want(status.Failed, "j-b-1 failed: rank 2"), WantCounts(1, 0), WantChildren("a-0", "b-1"), wantHalted("b-1"))
}

func TestAHangNamesTheStuckRank(t *testing.T) {
	job := supervised(jobs.RunPolicy{OnFailure: jobs.RestartJob, ProgressDeadlineSeconds: ptr.To[int64](60)})
	Play(t, job, Wait(time.Second), Stuck("b-0"), Wait(61*time.Second), wantIncident(`"replica":"j-b-0"`, `"rank":1`, "NoProgress"), Start(), wantIncident(`"lostSeconds":6`))
	Play(t, job, Wait(time.Second), Hang(), Wait(61*time.Second), WantCulprit(""), Want(status.Restarting, "not known"))
}

func TestWithNoSupervisorTheCulpritIsAGuess(t *testing.T) {
	job := trio(jobs.RestartNever, jobs.RunPolicy{OnFailure: jobs.RestartJob})
	Play(t, job, Together(Exit("master-0", 1), Wait(2*time.Second), Exit("worker-1", 42)), WantCulprit("worker-1"), Want(status.Restarting, "a guess"))

	job = coupled(jobs.RestartNever)
	job.Policy.CleanPodPolicy = jobs.CleanRunning
	Play(t, job, Exit("master-0", 1), Want(status.Failed), Wait(2*time.Second), Exit("worker-1", 1), Wait(time.Minute), WantChildren("master-0", "worker-1"))
}

func TestOneFailureOfCoupledRanksCostsOne(t *testing.T) {
	withLimit := func(restart jobs.RestartPolicy, limit int32) jobs.Job {
		job := coupled(restart)
		job.Policy.BackoffLimit = &limit
		return job
	}
	killed := Exit("worker-0", 137)
	fatal42 := withLimit(jobs.RestartExitCode, 3)
	fatal42.Policy.FailureRules = []jobs.FailureRule{{Action: jobs.FailJob, ExitCodes: []int32{1, 42}}}
	all := Together(Exit("master-0", 1), Exit("worker-0", 1), Exit("worker-1", 1))
	for name, c := range map[string]struct {
		job   jobs.Job
		steps steps
	}{
		"a peer that follows at once":       {withLimit(jobs.RestartExitCode, 1), steps{Together(Exit("master-0", 1), killed), Start(), Want(status.Running), WantCounts(1, 0), WantCulprit("worker-0")}},
		"a peer that follows at a timeout":  {withLimit(jobs.RestartExitCode, 1), steps{killed, Start(), Wait(31 * time.Minute), Exit("master-0", 1), Wait(time.Minute), Start(), Want(status.Running), WantCounts(1, 0)}},
		"the replacement's own crash":       {withLimit(jobs.RestartExitCode, 3), steps{killed, Start(), Exit("worker-0", 1), Want(status.Failed)}},
		"a peer's code of its own":          {withLimit(jobs.RestartExitCode, 3), steps{killed, Start(), Exit("master-0", 2), Want(status.Failed)}},
		"restarts by the kubelet":           {withLimit(jobs.RestartOnFailure, 3), steps{all, Start(), all, Start(), Want(status.Running), all, Want(status.Failed)}},
		"a named code after a disruption":   {fatal42, steps{Preempt("worker-0"), Start(), Exit("master-0", 42), Want(status.Failed), WantCulprit("master-0")}},
		"a named code beside a disruption":  {fatal42, steps{Together(Preempt("worker-0"), Exit("master-0", 42), Exit("worker-1", 1)), Want(status.Failed)}},
		"an excused crash leaves its trace": {fatal42, steps{Preempt("worker-0"), Start(), Exit("master-0", 1), WantCounts(0, 1), wantIncident(`"exitCode":1`, `"counted":false`)}},
	} {
		t.Run(name, func(t *testing.T) { Play(t, c.job, c.steps...) })
	}
}

func TestLostTimeRunsUntilTheNextStep(t *testing.T) {
	job := supervised(jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true})
	run := Play(t, job, Progress("a-0", 7, 0), Wait(90*time.Second), Exit("b-0", 1), Want(status.Running),
		Wait(10*time.Second), Progress("a-0", 8, 0), wantIncident(`"step":7`, `"lostSeconds":10`))
	if share, _ := run.Status().Goodput(Epoch().Add(100 * time.Second)); share != 0.9 {
		t.Errorf("the goodput is %v", share)
	}
}

func TestTheHistoryIsBounded(t *testing.T) {
	run := Play(t, NewJob(Specs{"a": Replicas(100, "")}, jobs.RunPolicy{}))
	for range 3 {
		var all steps
		for index := range 100 {
			all = append(all, Preempt(fmt.Sprint("a-", index)))
		}
		if err := run.Do(Together(all...), Wait(time.Hour), Start()); err != nil {
			t.Fatal(err)
		}
	}
	// Each round loses its hour once, however many replicas are hit.
	if s := run.Status(); len(s.Incidents) != status.MaxIncidents || s.Disruptions != 300 || s.LostSeconds != 3*3600 {
		t.Errorf("%d incidents are kept of %d, and %d s lost", len(s.Incidents), s.Disruptions, s.LostSeconds)
	}
}

func TestWhichJobsAreSupervised(t *testing.T) {
	withMain := func(runPolicy jobs.RunPolicy, edit func(*jobs.Role, *corev1.Container)) jobs.Job {
		job := NewJob(Specs{"a": commanded(1)}, runPolicy)
		edit(&job.Roles[0], &job.Roles[0].Template.Spec.Containers[0])
		return job
	}
	restarts := jobs.RunPolicy{OnFailure: jobs.RestartJob}
	codes := jobs.RunPolicy{FailureRules: []jobs.FailureRule{{Action: jobs.FailJob, ExitCodes: []int32{42}}}}
	for name, c := range map[string]struct {
		job     jobs.Job
		wrapped bool
		warning string
	}{
		"no policy":  {job: withMain(jobs.RunPolicy{}, func(*jobs.Role, *corev1.Container) {})},
		"onFailure":  {job: withMain(restarts, func(*jobs.Role, *corev1.Container) {}), wrapped: true},
		"ExitCode":   {job: withMain(jobs.RunPolicy{}, func(r *jobs.Role, _ *corev1.Container) { r.RestartPolicy = jobs.RestartExitCode }), wrapped: true},
		"a terminal": {job: withMain(restarts, func(_ *jobs.Role, c *corev1.Container) { c.TTY = true })},
		"torchrun as an image's argument": {
			job:     withMain(codes, func(_ *jobs.Role, c *corev1.Container) { c.Command, c.Args = nil, []string{"torchrun", "train.py"} }),
			warning: "torchrun exits with 1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if spec := Play(t, c.job, wantWarning(c.warning)).Pod("a-0").Spec; supervisor.IsWrapped(&spec) != c.wrapped {
				t.Errorf("the command is %q", spec.Containers[0].Command)
			}
		})
	}
}
