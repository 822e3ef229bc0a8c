package admission_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/admission"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func ExampleInPodGroup() {
	object := &metav1.ObjectMeta{Labels: map[string]string{"kueue.x-k8s.io/queue-name": "team"}}
	job := admission.InPodGroup(object, NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{}))
	run := NewCluster(Options{}).Submit(job)
	fmt.Println(run.Do(), run.Status().Condition(status.Reconciling).Reason, len(run.Children()))
	fmt.Println(run.Do(Start(), Start()), run.Status().State(), len(run.Children()))
	// Output:
	// <nil> NotAdmitted 0
	// <nil> Running 2
}

// plainJob has two workers, which wait for a head.
func plainJob() jobs.Job {
	specs := Specs{"Worker": fixture.Limited(Replicas(2, ""), "cpu", "1"), "Head": Replicas(1, "")}
	return NewJob(specs, jobs.RunPolicy{OnFailure: jobs.RestartJob, StartOrder: []jobs.Dependency{{Role: "Worker", After: "Head"}}})
}

// queued gives a job the queue's label, and others as KEY=VALUE without Kueue's prefix.
func queued(job jobs.Job, more ...string) jobs.Job {
	object := &metav1.ObjectMeta{Labels: labels.Set{}}
	for _, label := range append([]string{"queue-name=team"}, more...) {
		key, value, _ := strings.Cut(label, "=")
		object.Labels["kueue.x-k8s.io/"+key] = value
	}
	return admission.InPodGroup(object, job)
}

func workloadsOf(run *Run) (all []*unstructured.Unstructured) {
	for _, object := range run.Objects() {
		if workload, isCustom := object.(*unstructured.Unstructured); isCustom && workload.GetKind() == "Workload" {
			all = append(all, workload)
		}
	}
	return all
}

// kueueSays sets a condition of the Workload.
func kueueSays(kind string, state metav1.ConditionStatus, message string) Step {
	return func(run *Run) error {
		condition := metav1.Condition{Type: kind, Status: state, Message: message, LastTransitionTime: metav1.NewTime(Epoch())}
		return Put(apiobject.WithCondition(workloadsOf(run)[0], condition))(run)
	}
}

// wantWorkload wants one Workload, whose content has each of some texts. One that begins with "!" it must not have.
func wantWorkload(texts ...string) Step {
	return func(run *Run) error {
		all := workloadsOf(run)
		if len(all) != 1 {
			return fmt.Errorf("there are %d Workloads", len(all))
		}
		for _, text := range texts {
			if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(fmt.Sprint(all[0].Object), text) == unwanted {
				return fmt.Errorf("%q is wanted: %t, in %v", text, !unwanted, all[0].Object)
			}
		}
		return nil
	}
}

func wantNoWorkload(run *Run) error {
	if all := workloadsOf(run); len(all) > 0 {
		return fmt.Errorf("there is %v", all[0])
	}
	return nil
}

func priorityClass(name string, value int64) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "WorkloadPriorityClass", "metadata": map[string]any{"name": name}, "value": value,
	}}
}

// startAll admits the job, and starts its head and then its workers.
func startAll(run *Run) error { return run.Do(Start(), Start(), Start()) }

func TestAJobInAPodGroup(t *testing.T) {
	const yes, no = metav1.ConditionTrue, metav1.ConditionFalse
	everyPod := WantChildren("head-0", "worker-0", "worker-1")
	admitted := wantWorkload("status:True type:QuotaReserved")
	queuedAnew := func(run *Run) error {
		return run.Do(wantWorkload("!QuotaReserved"), Want(status.Reconciling, admission.ReasonNotAdmitted), WantChildren())
	}
	// A plugin that waits leaves the job with its quota and no pod.
	held := plainJob()
	held.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
		return jobs.Wiring{Waits: []jobs.Wait{{Reason: "Held"}}}, nil
	})}
	deactivate := func(run *Run) error {
		workload := workloadsOf(run)[0].DeepCopy()
		workload.Object["spec"].(map[string]any)["active"] = false
		return Put(workload)(run)
	}
	with := func(edit func(*jobs.Job)) jobs.Job {
		job := plainJob()
		edit(&job)
		return queued(job)
	}
	annotated := func(key string) jobs.Job {
		return with(func(j *jobs.Job) {
			j.Role("Worker").Template.Annotations = map[string]string{"kueue.x-k8s.io/" + key: "rack"}
		})
	}
	for name, c := range map[string]struct {
		job   jobs.Job
		steps []Step
	}{
		"without the label it is left alone":     {plainJob(), []Step{startAll, everyPod, wantNoWorkload}},
		"it asks for every role before any pod":  {queued(plainJob()), []Step{wantWorkload("count:1 name:head", "count:2 name:worker", "queueName:team", "!controller:true"), WantChildren()}},
		"it says why Kueue makes it wait":        {queued(plainJob()), []Step{kueueSays("QuotaReserved", no, "no cpu left"), Want(status.Reconciling, "no cpu left")}},
		"its deadline does not run in the queue": {with(func(j *jobs.Job) { j.Policy.ActiveDeadlineSeconds = ptr.To[int64](5) }), []Step{Wait(time.Hour), startAll, Want(status.Running)}},
		"a restart keeps its quota":              {queued(plainJob()), []Step{startAll, Exit("worker-0", 1), admitted, WantAttempt("head-0", 1)}},
		"a suspension gives its quota up":        {queued(plainJob()), []Step{startAll, Suspend(), wantNoWorkload, Resume(), queuedAnew}},
		"its end finishes the Workload":          {queued(plainJob()), []Step{Finish(), wantWorkload("reason:Succeeded status:True type:Finished", "type:QuotaReserved")}},
		"its deletion takes the Workload":        {queued(plainJob()), []Step{startAll, Withdraw(), wantNoWorkload}},
		"a scale-up queues it anew":              {queued(plainJob()), []Step{startAll, Scale("Worker", 3), queuedAnew, startAll, wantWorkload("count:3"), WantCounts(0, 0)}},
		"higher requests queue it anew": {queued(plainJob()), []Step{startAll,
			Redescribe(with(func(j *jobs.Job) {
				j.Role("Worker").Template.Spec.Containers[0].Resources.Limits = fixture.Resources("cpu", "2")
			})), queuedAnew}},
		"another image does not":                   {queued(plainJob()), []Step{startAll, Redescribe(with(func(j *jobs.Job) { j.Role("Head").Template.Spec.Containers[0].Image = "new" })), admitted, everyPod}},
		"a label that comes later queues it":       {plainJob(), []Step{startAll, Redescribe(queued(plainJob())), queuedAnew}},
		"after a preemption it waits":              {queued(plainJob()), []Step{startAll, EvictWorkload(), WantChildren(), WantCounts(0, 1), startAll, Want(status.Running)}},
		"an eviction with no pod frees the quota":  {queued(held), []Step{startAll, kueueSays("Evicted", yes, ""), Wait(29 * time.Second), admitted, Wait(time.Second), wantWorkload("!QuotaReserved")}},
		"a Workload that is stopped stays so":      {queued(held), []Step{startAll, deactivate, kueueSays("Evicted", yes, ""), Wait(time.Hour), wantWorkload("active:false")}},
		"a Workload that Kueue gives up stalls it": {queued(plainJob()), []Step{startAll, kueueSays("Finished", yes, "a conflict"), Want(status.Stalled, admission.ReasonKueueFailed, "a conflict")}},
		"Kueue's finalizer stalls it":              {with(func(j *jobs.Job) { j.Role("Head").Template.Finalizers = []string{"kueue.x-k8s.io/managed"} }), []Step{startAll, Want(status.Stalled, "0.16")}},
		"it waits for its priority class": {queued(plainJob(), "priority-class=high"), []Step{Want(status.Reconciling, "no WorkloadPriorityClass high"), wantNoWorkload,
			Put(priorityClass("high", 70)), wantWorkload("priority:70", "kind:WorkloadPriorityClass name:high")}},
		"a new priority applies while it waits":     {queued(plainJob()), []Step{Put(priorityClass("high", 70)), Redescribe(queued(plainJob(), "priority-class=high")), wantWorkload("priority:70")}},
		"a new priority stops no running pod":       {queued(plainJob()), []Step{startAll, Put(priorityClass("high", 70)), Redescribe(queued(plainJob(), "priority-class=high")), admitted, everyPod}},
		"it has the cluster's default priority":     {queued(plainJob()), []Step{wantWorkload("priority:5", "!priorityClassRef")}},
		"it has its pods' priority":                 {with(func(j *jobs.Job) { j.Role("Worker").Template.Spec.PriorityClassName = "pods" }), []Step{wantWorkload("priority:9", "kind:PriorityClass name:pods")}},
		"it has its label's time limit":             {queued(plainJob(), "max-exec-time-seconds=60"), []Step{wantWorkload("maximumExecutionTimeSeconds:60")}},
		"it asks for its topology":                  {annotated("podset-required-topology"), []Step{wantWorkload("required:rack")}},
		"a topology in slices is refused":           {annotated("podset-slice-size"), []Step{Want(status.Stalled, "podset-slice-size")}},
		"a time limit that is no number is refused": {queued(plainJob(), "max-exec-time-seconds=1h"), []Step{Want(status.Stalled, "max-exec-time-seconds")}},
		"stages are refused":                        {with(func(j *jobs.Job) { j.Policy.StartOrder[0].Until = jobs.Complete }), []Step{Want(status.Stalled, "startOrder[0].until")}},
		"batch Jobs are refused":                    {with(func(j *jobs.Job) { j.RunAs = fixture.AsBatchJob() }), []Step{Want(status.Stalled, "runs as a Job")}},
	} {
		t.Run(name, func(t *testing.T) {
			run := NewCluster(Options{Priorities: map[string]int32{"": 5, "pods": 9}}).Submit(c.job)
			if err := run.Do(c.steps...); err != nil {
				t.Error(err)
			}
		})
	}
}

// Running pods have the name in a label, so an upgrade that changed it would replace them.
func TestAGroupsNameNeverChanges(t *testing.T) {
	if got := Play(t, queued(plainJob()), Start()).Pod("worker-1").Labels["kueue.x-k8s.io/pod-group-name"]; got != "j-ad0b7d9e6d" {
		t.Errorf("got %s", got)
	}
}

func TestAPodGroupUnderFaults(t *testing.T) {
	Stress(t, StressOptions{Seeds: 100}, queued(plainJob()))
}
