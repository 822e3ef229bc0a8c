package jobs_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

func check(what string, holds func(*Run) bool) Step {
	return func(run *Run) error {
		if !holds(run) {
			return fmt.Errorf("want %s, got %+v", what, run.Status())
		}
		return nil
	}
}

func TestAFindingIsAnOrdinaryIncident(t *testing.T) {
	monitored := func(policy jobs.RunPolicy, finding jobs.Finding) jobs.Job {
		job := crew(2, policy)
		job.Monitors = []jobs.Monitor{jobs.MonitorFunc(func(t jobs.Topology) (findings jobs.Findings, _ error) {
			for _, child := range t.Children {
				if child.Object.GetAnnotations()["sick"] != "" {
					finding.Role, finding.Index = "worker", child.Index
					findings.Failed = append(findings.Failed, finding, finding, jobs.Finding{Role: "Nobody"}, jobs.Finding{Role: "Worker", Index: -1})
				}
			}
			return findings, nil
		})}
		return job
	}
	hung, sicken := jobs.Finding{Reason: "no progress"}, Annotate("worker-1", "sick", "yes")
	Play(t, monitored(jobs.RunPolicy{BackoffLimit: ptr.To[int32](1)}, hung), Linger(true), sicken, Want(status.Restarting, "NoProgress", "node-2"), WantCounts(1, 0),
		Linger(false), Start(), sicken, Want(status.Failed, status.ReasonBackoffLimitExceeded))
	Play(t, monitored(jobs.RunPolicy{FailureRules: []jobs.FailureRule{{Reasons: []string{"NoProgress"}, Action: jobs.RestartJob}}}, hung), sicken, WantAttempt("worker-0", 1))
	Play(t, monitored(jobs.RunPolicy{}, jobs.Finding{Disruption: true}), sicken, WantCounts(0, 1))
}

func TestAJobCarriesOnWithoutAMonitorThatFails(t *testing.T) {
	job := crew(2, jobs.RunPolicy{})
	job.Monitors = []jobs.Monitor{jobs.MonitorFunc(func(jobs.Topology) (jobs.Findings, error) { panic("boom") })}
	Play(t, job, Want(status.Stalled, "monitoring", "boom"), Exit("worker-1", 137), WantAttempt("worker-1", 1))
}

func TestAPluginRemembersEachIncidentOnce(t *testing.T) {
	job := crew(2, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(t jobs.Topology) (wiring jobs.Wiring, _ error) {
		nodes := t.Job.Status.Memory["nodes"]
		for _, incident := range t.Incidents {
			nodes += incident.Result.Node + ";"
			wiring.Conditions = []metav1.Condition{{Type: "Troubled", Status: metav1.ConditionTrue, Reason: "bad node", Message: t.Now.Format(time.Kitchen)}}
		}
		wiring.Memory = map[string]string{"nodes": nodes}
		return wiring, nil
	})}
	s := Play(t, job, Wait(time.Hour), Exit("worker-0", 137), Start(), Wait(time.Hour), Exit("worker-1", 1), Want(status.Failed)).Status()
	if c := s.Condition("Troubled"); s.Memory["nodes"] != "node-1;node-2;" || c.Reason != "BadNode" || c.Message != "2:00AM" || !c.LastTransitionTime.Time.Equal(Epoch().Add(time.Hour)) {
		t.Errorf("got %v and %+v", s.Memory, c)
	}
}

func TestAPluginsBadOutputIsNamed(t *testing.T) {
	resource := func(edit func(*jobs.Resource)) jobs.Wiring {
		r := jobs.NewResource(configMapKind, "c", func(*corev1.ConfigMap) {})
		edit(&r)
		return jobs.Wiring{Resources: []jobs.Resource{r}}
	}
	for says, w := range map[string]jobs.Wiring{
		"may take 16384":            {Memory: map[string]string{"a": strings.Repeat("a", 16384)}},
		"must be text":              {Memory: map[string]string{"a": "\xff"}},
		"may not set the condition": {Conditions: []metav1.Condition{{Type: "Failed", Status: metav1.ConditionTrue}}},
		`the type "not so"`:         {Conditions: []metav1.Condition{{Type: "not so", Status: metav1.ConditionTrue}}},
		`the status "yes"`:          {Conditions: []metav1.Condition{{Type: "Fine", Status: "yes"}}},
		"annotating j-worker-0":     {Annotate: func(jobs.Child) map[string]string { return map[string]string{"no good": ""} }},
		`the policy "Forever"`:      resource(func(r *jobs.Resource) { r.Policy = "Forever" }),
		"cannot be Transient":       resource(func(r *jobs.Resource) { r.Transient, r.Retained = true, true }),
	} {
		Play(t, crew(1, jobs.RunPolicy{}), withPlugins(wiring(w)), Want(status.Stalled, status.ReasonPluginFailed, says))
	}
}

func TestAChildThatIsAlwaysOutdatedBacksOff(t *testing.T) {
	run := Play(t, crew(1, jobs.RunPolicy{}), withPlugins(wiring(jobs.Wiring{Outdated: func(jobs.Child) bool { return true }})), Wait(time.Minute), WantCounts(0, 0))
	events := slices.DeleteFunc(run.Events(), func(e jobs.Event) bool { return e.Reason != "ReplicasOutdated" })
	if n := run.Status().Outdated; n != 7 || len(events) != 7 {
		t.Errorf("it was replaced %d times, with %d events", n, len(events))
	}
}

func TestAHoldEndsWithItsReason(t *testing.T) {
	job := crew(2, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{wiring(jobs.Wiring{Hold: &jobs.Hold{Limit: time.Minute}})}
	held := Together(Want(status.Running), Want(status.Reconciling, status.ReasonSuspensionHeld))
	Play(t, job, Suspend(), held, Exit("worker-0", 0), Exit("worker-1", 0), Want(status.Suspended), WantCounts(0, 0))
	Play(t, job, Suspend(), Exit("worker-0", 1), WantChildren("worker-1"), Resume(), Exit("worker-1", 0), WantChildren("worker-0", "worker-1"), WantCounts(0, 0))
	Play(t, job, Suspend(), Wait(50*time.Second), Resume(), Suspend(), held, Wait(10*time.Second), WantChildren())
	Play(t, job, Suspend(), held, withPlugins(job.Plugins[0], nil), WantChildren())
	Play(t, job, Suspend(), held, Scale("Worker", -1), WantChildren())
}

func TestOptionalAndLongRunningRoles(t *testing.T) {
	job := func(policy jobs.RunPolicy) jobs.Job {
		job := NewJob(Specs{"Extra": Replicas(1, jobs.RestartNever), "Head": Replicas(1, jobs.RestartNever), "Worker": Replicas(1, "")}, policy)
		job.Roles[0].Optional = true
		job.Roles[1].LongRunning = true
		return job
	}
	run := NewCluster(Options{}).Submit(job(jobs.RunPolicy{StartupDeadlineSeconds: ptr.To[int64](60)}))
	if err := run.Do(Start("head-0", "worker-0"), Wait(time.Hour), Want(status.Running), Exit("worker-0", 0), Want(status.Succeeded)); err != nil {
		t.Error(err)
	}
	Play(t, job(jobs.RunPolicy{}), Exit("head-0", 0), Want(status.Restarting, "must keep running"), WantCounts(0, 0), Start(), Exit("head-0", 1), WantCounts(1, 0), Want(status.Restarting))
	Play(t, job(jobs.RunPolicy{OnFailure: jobs.RestartJob}), Exit("extra-0", 1), WantAttempt("worker-0", 0), Exit("head-0", 0), WantAttempt("worker-0", 1))
	Play(t, job(jobs.RunPolicy{SuccessRules: []jobs.SuccessRule{{AtLeast: ptr.To[int32](1)}}}), Exit("extra-0", 0), Want(status.Running))
	Play(t, job(jobs.RunPolicy{SuccessRules: []jobs.SuccessRule{{Roles: []string{"Head"}}}}), Want(status.Stalled, "never succeeds"))
	Play(t, job(jobs.RunPolicy{StartOrder: []jobs.Dependency{{Role: "Worker", After: "Head", Until: jobs.Complete}}}), Want(status.Stalled, "never completes"))
	Play(t, job(jobs.RunPolicy{}), Scale("Worker", 0), Exit("extra-0", 0), Wait(time.Hour), Want(status.Running), Scale("Head", 0), Want(status.Stalled, "not optional"))
}

func TestAFrameworkServesSomeRoles(t *testing.T) {
	job := NewJob(Specs{"Driver": Replicas(1, ""), "Other": Replicas(1, ""), "Rank": Replicas(2, "")}, jobs.RunPolicy{})
	for says, plugin := range map[string]jobs.Plugin{
		"MASTER_ADDR:j-rank-0 ":      jobs.ForRoles((&pytorch.Spec{}).Plugin(pytorch.Options{}), map[string]string{"Rank": pytorch.Worker}),
		`"worker":["j-rank-0.j:2222`: jobs.ForRoles((&tensorflow.Spec{}).Plugin(), map[string]string{"rank": tensorflow.Worker, "Driver": tensorflow.Chief}),
		"j-rank-1.j slots=1":         jobs.ForRoles((&mpi.Spec{Transport: mpi.SSH}).Plugin(mpi.Options{}), map[string]string{"Rank": mpi.Worker, "Driver": mpi.Launcher}),
	} {
		job.Plugins = []jobs.Plugin{plugin}
		run := Play(t, job, Want(status.Running))
		other := run.Pod("other-0").Spec.Containers[0]
		if got := fmt.Sprint(fixture.Env(run.Pod("rank-1").Spec.Containers[0]), fixture.Find[*corev1.ConfigMap](run.Objects())); !strings.Contains(got, says) || len(other.Env)+len(other.Ports)+len(other.VolumeMounts) > 0 {
			t.Errorf("want %s, got %s, and another role has %+v", says, got, other)
		}
	}
	for _, borrowed := range []jobs.Plugin{(&pytorch.Spec{}).Plugin(pytorch.Options{}), (&tensorflow.Spec{}).Plugin(), (&mpi.Spec{}).Plugin(mpi.Options{}), jobs.ForRoles(nil, map[string]string{"Nobody": ""})} {
		job.Plugins = []jobs.Plugin{borrowed}
		Play(t, job, Want(status.Stalled, "ForRoles"), WantChildren())
	}
}

func TestAnUnresolvedJobDoesNotSucceedOnWhatIsKnownOfIt(t *testing.T) {
	job := NewJob(Specs{"Export": Replicas(1, ""), "Worker": Replicas(1, "")}, jobs.RunPolicy{})
	partial := job
	partial.Roles, partial.Unresolved = job.Roles[1:], errors.New("no template")
	Play(t, job, Redescribe(partial), Exit("worker-0", 0), Exit("export-0", 0), Want(status.Stalled, "no template"), Redescribe(job), Want(status.Succeeded))
}
