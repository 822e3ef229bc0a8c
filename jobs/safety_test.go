package jobs_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// The tests in this file hold the rules that keep a stale cache or a crash from doing harm.

var configMapKind = corev1.SchemeGroupVersion.WithKind("ConfigMap")

// seen returns a run's job, and the snapshot that a current cache would give of it.
func seen(run *Run) (jobs.Job, jobs.Snapshot) {
	return run.Job(), jobs.Snapshot{Now: Epoch(), Children: run.Children(), Objects: run.Objects()}
}

// without returns the snapshot as a cache that has not seen one child has it.
func without(snapshot jobs.Snapshot, name string) jobs.Snapshot {
	snapshot.Children = slices.DeleteFunc(slices.Clone(snapshot.Children), func(child jobs.Child) bool {
		return child.Object.GetName() == name
	})
	return snapshot
}

func live(snapshot jobs.Snapshot) jobs.Snapshot {
	snapshot.Live = true
	return snapshot
}

func deleted(plan jobs.Plan) string {
	var names []string
	for _, deletion := range plan.Delete {
		names = append(names, deletion.Name)
	}
	return strings.Join(names, " ")
}

func wiredWith(job jobs.Job, wiring jobs.Wiring) jobs.Job {
	job.Plugins = append(slices.Clip(job.Plugins), jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) { return wiring, nil }))
	return job
}

func configMap(name string, transient bool) jobs.Resource {
	resource := jobs.NewResource(configMapKind, name, func(*corev1.ConfigMap) {})
	resource.Transient = transient
	return resource
}

func wantObjects(want ...string) Step {
	return func(run *Run) error {
		var got []string
		for _, object := range run.Objects() {
			got = append(got, object.GetName())
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("want the objects %q, got %q", want, got)
		}
		return nil
	}
}

func TestSupportingObjectsAreMadeBeforePods(t *testing.T) {
	cluster := NewCluster(Options{})
	job := wiredWith(trio("", jobs.RunPolicy{}), jobs.Wiring{Resources: []jobs.Resource{configMap("settings", false)}})
	if err := cluster.Submit(job).Do(); err != nil {
		t.Fatal(err)
	}
	if got := cluster.Timeline().String(); !strings.Contains(got, "created Service j, ConfigMap settings, master-0, worker-0, worker-1") {
		t.Errorf("got\n%s", got)
	}
}

func TestNoPodIsMadeWhileASupportingObjectIsBeingDeleted(t *testing.T) {
	job, snapshot := seen(Play(t, trio("", jobs.RunPolicy{})))
	job.Roles[1].Replicas++
	if plan := decide(t, job, snapshot); len(plan.Create) != 1 {
		t.Fatalf("with its Service, the job makes %d pods", len(plan.Create))
	}
	snapshot.Objects[0].SetDeletionTimestamp(ptr.To(metav1.NewTime(Epoch())))
	if plan := decide(t, job, snapshot); len(plan.Create)+len(plan.Ensure) > 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestOnlyALiveReadShowsThatTheOldAttemptHasGone(t *testing.T) {
	run := Play(t, trio("", jobs.RunPolicy{OnFailure: jobs.RestartJob}), Linger(true), Exit("worker-0", 1))
	job, snapshot := seen(run)
	snapshot.Children = nil
	if plan := decide(t, job, snapshot); !plan.NeedLive || len(plan.Create) > 0 {
		t.Errorf("from a cache: %+v", plan)
	}
	if plan := decide(t, job, live(snapshot)); plan.NeedLive || len(plan.Create) != 3 {
		t.Errorf("live: %+v", plan)
	}
}

func TestAChildThatACacheLacksIsNotChosenAsAVictim(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(3, "")}, jobs.RunPolicy{})
	job.Overrides.ScaleDown = func(a, b jobs.Child) int { return cmp.Compare(a.Index, b.Index) }
	job, snapshot := seen(Play(t, job))
	job.Roles[0].Replicas = 2
	if plan := decide(t, job, snapshot); plan.NeedLive || deleted(plan) != "j-worker-0" {
		t.Errorf("with every child seen: %+v", plan)
	}
	snapshot = without(snapshot, "j-worker-1")
	if plan := decide(t, job, snapshot); !plan.NeedLive {
		t.Errorf("from a cache: %+v", plan)
	}
	if plan := decide(t, job, live(snapshot)); plan.Status.ReplicaStatuses["Worker"].Indexes != "0,2" || plan.Status.Disruptions > 0 {
		t.Errorf("live: %+v", plan)
	}
}

func TestSuspensionRetiresPodsThatNoCacheHasShown(t *testing.T) {
	job := trio("", jobs.RunPolicy{})
	job.Status = decide(t, job, jobs.Snapshot{Now: Epoch()}).Status
	job.Policy.Suspend = true
	job.Status = decide(t, job, jobs.Snapshot{Now: Epoch()}).Status
	if again := decide(t, job, jobs.Snapshot{Now: Epoch()}).Status; again.Attempt("Worker", 1) != 1 {
		t.Errorf("the attempt is %d", again.Attempt("Worker", 1))
	}

	job.Policy.Suspend = false
	late := jobs.ReadPod(job, NewPod(job, "Worker", 1).Exited(1, Epoch()).Pod)
	plan := decide(t, job, jobs.Snapshot{Now: Epoch(), Children: []jobs.Child{late}})
	if deleted(plan) != "j-worker-1" || plan.Status.Finished() {
		t.Errorf("a pod from before the suspension led to %+v", plan)
	}
}

func TestAnotherOwnersObjectIsNeverDeleted(t *testing.T) {
	job, snapshot := seen(Play(t, trio("", jobs.RunPolicy{CleanPodPolicy: jobs.CleanAll}), Exit("master-0", 0)))
	group := &unstructured.Unstructured{}
	group.SetGroupVersionKind(schema.GroupVersionKind{Group: "scheduling.volcano.sh", Version: "v1beta1", Kind: "PodGroup"})
	group.SetName("group")
	group.SetOwnerReferences([]metav1.OwnerReference{job.Owner.Reference()})
	snapshot.Objects = []jobs.Object{jobs.NewService(job), group}
	if got := deleted(decide(t, job, snapshot)); got != "group j" {
		t.Fatalf("of its own objects, the job deletes %q", got)
	}

	other := job.Owner
	other.UID = "another"
	for _, object := range snapshot.Objects {
		object.SetOwnerReferences([]metav1.OwnerReference{other.Reference()})
	}
	if got := deleted(decide(t, job, snapshot)); got != "" {
		t.Errorf("it deletes %q", got)
	}
}

func wantFailed(role string, n int32) Step {
	return func(run *Run) error {
		if got := run.Status().ReplicaStatuses[role].Failed; got != n {
			return fmt.Errorf("want %d failed in %s, got %d", n, role, got)
		}
		return nil
	}
}

func TestARoleCountsEachFailedChildOnce(t *testing.T) {
	Play(t, trio(jobs.RestartExitCode, jobs.RunPolicy{}),
		Exit("worker-0", 137), wantFailed("Worker", 1), wantFailed("Master", 0),
		Preempt("worker-1"), wantFailed("Worker", 1),
		Exit("worker-1", 1), Want(status.Failed), wantFailed("Worker", 2),
		Exit("master-0", 1), Remove("worker-1"), wantFailed("Worker", 2), wantFailed("Master", 1))
	Play(t, trio("", jobs.RunPolicy{OnFailure: jobs.RestartJob}),
		Together(Exit("worker-0", 1), Exit("worker-1", 1)), wantFailed("Worker", 2), WantCounts(1, 0))
}

func TestAStatusRestoredFromABackupCatchesUpWithItsPods(t *testing.T) {
	run := Play(t, trio(jobs.RestartExitCode, jobs.RunPolicy{}))
	backup := run.Status()
	if err := run.Do(Exit("worker-1", 137), Exit("worker-1", 137), Wait(time.Minute), Start()); err != nil {
		t.Fatal(err)
	}
	job, snapshot := seen(run)
	job.Status = backup
	plan := decide(t, job, snapshot)
	if plan.Status.Attempt("Worker", 1) != 2 || len(plan.Delete)+len(plan.Create) > 0 {
		t.Errorf("got %+v", plan)
	}

	// Without that, counting the next failure would not retire its pod.
	failed := jobs.ReadPod(job, PodBuilder{Pod: snapshot.Children[2].Object.(*corev1.Pod).DeepCopy()}.Exited(137, Epoch()).Pod)
	snapshot.Children[2] = failed
	if plan := decide(t, job, snapshot); plan.Status.Attempt("Worker", 1) != 3 || deleted(plan) != "j-worker-1" {
		t.Errorf("got %+v", plan)
	}
}

func TestTransientObjectsGoAndTheOthersStay(t *testing.T) {
	plain := trio("", jobs.RunPolicy{})
	job := wiredWith(plain, jobs.Wiring{Resources: []jobs.Resource{configMap("lasting", false), configMap("passing", true)}})
	all, lasting := wantObjects("lasting", "passing", "j"), wantObjects("lasting", "j")
	for name, steps := range map[string]steps{
		"on suspension":           {all, Suspend(), lasting, Resume(), all},
		"at the end":              {Exit("master-0", 0), lasting},
		"when nobody asks":        {Redescribe(plain), lasting},
		"not for an invalid edit": {Scale("Worker", -1), all, Suspend(), lasting},
	} {
		t.Run(name, func(t *testing.T) { Play(t, job, steps...) })
	}
}

func TestAnInvalidSpecDecidesNothing(t *testing.T) {
	spoil := Edit(func(j *jobs.Job) { j.Policy.CleanPodPolicy = "Everything" })
	mend := Edit(func(j *jobs.Job) { j.Policy.CleanPodPolicy = "" })
	stalled, everyone := Want(status.Stalled, status.ReasonInvalidSpec), WantChildren("master-0", "worker-0", "worker-1")
	second := Wait(time.Second)
	minute := jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)}
	allWorkers := jobs.RunPolicy{SuccessRules: []jobs.SuccessRule{{Roles: []string{"Worker"}}}}
	for name, c := range map[string]struct {
		policy jobs.RunPolicy
		steps  steps
	}{
		"a failure waits for the repair":       {steps: steps{spoil, Exit("worker-0", 1), stalled, WantCounts(0, 0), mend, Want(status.Failed)}},
		"success waits behind a failure":       {steps: steps{spoil, Exit("worker-0", 1), second, Exit("master-0", 0), stalled, mend, Want(status.Failed)}},
		"a lost pod is not replaced":           {steps: steps{spoil, Remove("worker-0"), WantChildren("master-0", "worker-1"), WantCounts(0, 0)}},
		"a scale-down deletes nothing":         {steps: steps{Together(spoil, Scale("Worker", 1)), everyone}},
		"a scale-down completes no rule":       {allWorkers, steps{Exit("worker-0", 0), Together(spoil, Scale("Worker", 1)), stalled}},
		"a scale-up is waited for":             {allWorkers, steps{Together(spoil, Scale("Worker", 3)), Exit("worker-0", 0), Exit("worker-1", 0), stalled, everyone}},
		"the deadline still runs":              {minute, steps{spoil, Wait(59 * time.Second), stalled, second, Want(status.Failed, status.ReasonDeadlineExceeded), WantChildren()}},
		"work done before the deadline stands": {minute, steps{spoil, Together(Exit("master-0", 0), Wait(time.Hour)), Want(status.Succeeded)}},
		"work done after it does not":          {minute, steps{spoil, Together(Wait(time.Hour), Exit("master-0", 0)), Want(status.Failed)}},
		"a deadline of 0 is no deadline":       {minute, steps{Edit(func(j *jobs.Job) { j.Policy.ActiveDeadlineSeconds = ptr.To[int64](0) }), Wait(time.Hour), stalled}},
		"a negative deadline is none":          {minute, steps{Edit(func(j *jobs.Job) { j.Policy.ActiveDeadlineSeconds = ptr.To[int64](-5) }), Wait(time.Hour), stalled}},
	} {
		t.Run(name, func(t *testing.T) { Play(t, trio(jobs.RestartNever, c.policy), c.steps...) })
	}
}

func TestAJobThatWasNeverValidHasOnlyStalled(t *testing.T) {
	run := Play(t, trio("", jobs.RunPolicy{Suspend: true, CleanPodPolicy: "Everything"}), Want(status.Stalled), WantChildren())
	if conditions := run.Status().Conditions; len(conditions) != 1 {
		t.Errorf("got %v", conditions)
	}
}
