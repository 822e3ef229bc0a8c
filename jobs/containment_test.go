package jobs_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func wiring(w jobs.Wiring) jobs.Plugin {
	return jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) { return w, nil })
}

func settings(value string) jobs.Plugin {
	fill := func(cm *corev1.ConfigMap) { cm.Data = map[string]string{"key": value} }
	return wiring(jobs.Wiring{Resources: []jobs.Resource{jobs.NewResource(configMapKind, "settings", fill)}})
}

func withPlugins(plugins ...jobs.Plugin) Step {
	return Edit(func(job *jobs.Job) { job.Plugins = plugins })
}

func wantWarning(text string) Step {
	return func(run *Run) error {
		if got := strings.Join(run.Status().Warnings, "; "); (text == "") != (got == "") || !strings.Contains(got, text) {
			return fmt.Errorf("want the warning %q, got %q", text, got)
		}
		return nil
	}
}

func crew(n int32, policy jobs.RunPolicy) jobs.Job {
	return NewJob(Specs{"Worker": Replicas(n, jobs.RestartExitCode)}, policy)
}

func TestARefusedWriteStopsOnlyWhatDependsOnIt(t *testing.T) {
	minute := jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)}
	optional := jobs.NewResource(configMapKind, "extra", func(*corev1.ConfigMap) {})
	optional.Optional = true
	for name, c := range map[string]struct {
		job   jobs.Job
		steps []Step
	}{
		"other pods are deleted at the deadline": {crew(8, minute), []Step{
			Forbid("delete", "worker-0"), Wait(time.Minute), Want(status.Failed), WantChildren("worker-0"), wantWarning("deleting Pod default/j-worker-0"),
			Allow(), Wait(time.Minute), WantChildren(), wantWarning(""),
		}},
		"another replica is replaced": {crew(2, jobs.RunPolicy{}), []Step{
			Forbid("delete", "worker-0"), Exit("worker-0", 137), Exit("worker-1", 137), WantAttempt("worker-1", 1), Want(status.Reconciling, "Refused", "j-worker-0"),
		}},
		"a replacement needs no update of a supporting object": {crew(2, jobs.RunPolicy{}), []Step{
			withPlugins(settings("old")), Forbid("update", "ConfigMap"), withPlugins(settings("new")), Exit("worker-1", 137), WantAttempt("worker-1", 1),
		}},
		"a replacement needs the supporting object itself": {crew(2, jobs.RunPolicy{}), []Step{
			Forbid("create", "ConfigMap"), withPlugins(settings("a")), Exit("worker-1", 137), WantChildren("worker-0"),
		}},
		"a replacement needs no optional object": {crew(2, jobs.RunPolicy{}), []Step{
			Forbid("create", "ConfigMap"), withPlugins(wiring(jobs.Wiring{Resources: []jobs.Resource{optional}})), Exit("worker-1", 137), WantAttempt("worker-1", 1),
		}},
		"pods that are always refused do not keep later ones from being made": {crew(1, jobs.RunPolicy{}), []Step{
			Forbid("create", "worker-1"), Forbid("create", "worker-2"), Forbid("create", "worker-3"), Forbid("create", "worker-4"),
			Scale("Worker", 7), Wait(time.Minute), WantChildren("worker-0", "worker-5", "worker-6"), Want(status.Reconciling, "j-worker-1"),
		}},
		"an invalid job keeps its reason, and warns of the refusal": {crew(2, jobs.RunPolicy{}), []Step{
			Forbid("delete", "worker-0"), Scale("Worker", -1), Suspend(), WantChildren("worker-0"), Want(status.Stalled, "InvalidSpec"), wantWarning("j-worker-0"),
		}},
	} {
		t.Run(name, func(t *testing.T) { Play(t, c.job, c.steps...) })
	}
}

func TestAFaultStopsNeitherSuspensionNorADeadline(t *testing.T) {
	panics := func() { panic("boom") }
	generated := func(generate func(jobs.Object, io.Reader) error) jobs.Plugin {
		resource := jobs.NewResource(configMapKind, "random", func(*corev1.ConfigMap) {})
		resource.Generate = generate
		return wiring(jobs.Wiring{Resources: []jobs.Resource{resource}})
	}
	override := func(overrides jobs.Overrides) Step {
		return Together(Edit(func(job *jobs.Job) { job.Overrides = overrides }), Exit("worker-2", 137))
	}
	for name, c := range map[string]struct {
		fault Step
		says  string
	}{
		"a kind cannot be listed": {Together(Forbid("list", "ConfigMap"), withPlugins()), "Unreadable: the controller cannot read v1/ConfigMap"},
		"a nil plugin":            {withPlugins(nil), "PluginFailed: wiring default/j: panic"},
		"a panic in Edit":         {Together(withPlugins(wiring(jobs.Wiring{Edit: func(jobs.Draft) { panics() }})), Scale("Worker", 4)), "containment_test.go"},
		"a panic in Outdated":     {withPlugins(wiring(jobs.Wiring{Outdated: func(jobs.Child) bool { panic("boom") }})), "boom"},
		"a panic in Fill":         {withPlugins(wiring(jobs.Wiring{Resources: []jobs.Resource{jobs.NewResource(configMapKind, "c", func(*corev1.ConfigMap) { panics() })}})), "boom"},
		"a panic in Generate":     {withPlugins(generated(func(jobs.Object, io.Reader) error { panic("boom") })), "GenerateFailed: generating ConfigMap default/random: panic"},
		"an error in Generate":    {withPlugins(generated(func(jobs.Object, io.Reader) error { return errors.New("no entropy") })), "no entropy"},
		"a panic in Judge":        {override(jobs.Overrides{Judge: func(jobs.Job, jobs.Child) jobs.Verdict { panic("boom") }}), "boom"},
		"a panic in Backoff":      {override(jobs.Overrides{Backoff: func(int32) time.Duration { panic("boom") }}), "boom"},
		"an unknown action":       {override(jobs.Overrides{Judge: func(jobs.Job, jobs.Child) jobs.Verdict { return jobs.Verdict{Action: "try again"} }}), `"try again"`},
	} {
		t.Run(name, func(t *testing.T) {
			job := crew(3, jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)})
			job.Plugins = []jobs.Plugin{settings("a")}
			stalled := Want(status.Stalled, c.says)
			Play(t, job, c.fault, stalled, Suspend(), Want(status.Suspended), WantChildren())
			run := Play(t, job, c.fault, stalled, Wait(time.Minute), Want(status.Failed, status.ReasonDeadlineExceeded))
			if s := run.Status(); s.Total().Active > 0 || !slices.ContainsFunc(run.Events(), func(e jobs.Event) bool { return strings.Contains(e.Reason+": "+e.Message, c.says) }) {
				t.Errorf("got %+v and the events %v", s, run.Events())
			}
		})
	}
}

func TestAJobWhosePodsCannotBeReadKeepsItsCountsAndItsDeadline(t *testing.T) {
	run := Play(t, crew(2, jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)}),
		Forbid("list", "Pod"), Want(status.Stalled, "v1/Pod"), WantCounts(0, 0), Wait(time.Minute), Want(status.Failed))
	if active := run.Status().Total().Active; active != 2 {
		t.Errorf("%d are active", active)
	}
	if err := run.Do(Allow(), Wait(time.Minute), WantChildren()); err != nil {
		t.Error(err)
	}
}

func TestAKindThatNoPluginWantsHoldsUpNoReplacement(t *testing.T) {
	Play(t, crew(2, jobs.RunPolicy{}), withPlugins(settings("a")), Forbid("list", "ConfigMap"), Exit("worker-1", 137), WantChildren("worker-0"),
		withPlugins(), WantAttempt("worker-1", 1))
}

func TestEveryJoinedMistakeIsReported(t *testing.T) {
	mistake := func(name string) error { return field.Required(field.NewPath("spec", name), "") }
	err := fmt.Errorf("checking: %w", errors.Join(mistake("first"), field.ErrorList{field.Required(field.NewPath("second"), "")}.ToAggregate(), mistake("third")))
	job := crew(1, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) { return jobs.Wiring{}, err })}
	Play(t, job, Want(status.Stalled, status.ReasonInvalidSpec, "first", "second", "third"))
}

func TestAPluginsWordsMakeAValidStatus(t *testing.T) {
	job := crew(1, jobs.RunPolicy{})
	Play(t, job, withPlugins(wiring(jobs.Wiring{Problem: &jobs.Problem{Reason: "no room left"}, Warnings: []string{"", "a", "a"}})), Want(status.Stalled, "NoRoomLeft"), wantWarning("a"),
		withPlugins(wiring(jobs.Wiring{Waits: []jobs.Wait{{}}})), Exit("worker-0", 137), Want(status.Reconciling))
}

func TestAJobThatIsInvalidFromTheStartEnds(t *testing.T) {
	invalid := crew(-1, jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60), Suspend: true})
	Play(t, invalid, Wait(time.Hour), Resume(), Wait(59*time.Second), Want(status.Stalled), Wait(time.Second), Want(status.Failed, status.ReasonDeadlineExceeded))
	Play(t, invalid, Resume(), Wait(59*time.Second), Scale("Worker", 1), Start(), Wait(59*time.Second), Want(status.Running))

	admitted := crew(-1, jobs.RunPolicy{Suspend: true})
	admitted.InvalidLimit = time.Minute
	Play(t, admitted, Wait(time.Hour), Resume(), Want(status.Stalled), Wait(time.Minute), Want(status.Failed, status.ReasonInvalidSpec, "replicas"))
	Play(t, admitted, Scale("Worker", 1), Resume(), Start(), Scale("Worker", -1), Wait(time.Hour), Want(status.Running), Remove("worker-0"), Want(status.Failed))
}

func TestAHalfDeletedPodIsDeletedAgain(t *testing.T) {
	job, snapshot := settled(t, 3)
	pod := snapshot.Children[0].Object.(*corev1.Pod).DeepCopy()
	pod.DeletionTimestamp = ptr.To(metav1.NewTime(snapshot.Now))
	pod.DeletionGracePeriodSeconds = ptr.To[int64](0)
	snapshot.Children[0] = jobs.ReadPod(job, pod)
	plan := decide(t, job, snapshot)
	if len(plan.Delete) > 0 {
		t.Errorf("the API server was given no time: %v", plan.Delete)
	}

	job.Status = plan.Status
	snapshot.Now = snapshot.Now.Add(decide(t, job, snapshot).RequeueAfter)
	if plan := decide(t, job, snapshot); len(plan.Delete) != 1 || plan.Delete[0].UID != pod.UID {
		t.Errorf("got %v", plan.Delete)
	}
	pod.Finalizers = []string{"example.com/hold"}
	if plan := decide(t, job, snapshot); len(plan.Delete) > 0 || !strings.Contains(plan.Status.Condition(status.Reconciling).Message, pod.Name+" to go: it is held by the finalizer example.com/hold") {
		t.Errorf("with a finalizer, got %v and %v", plan.Delete, plan.Status.Conditions)
	}
}
