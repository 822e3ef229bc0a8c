package engine_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// A recorder is a bench that notes its creates and reads, and refuses what it is told to.
type recorder struct {
	*bench
	mu    sync.Mutex
	calls []string
	// refusals are by the name of a call: a kind that is created, or else the verb.
	refusals map[string]error
}

func (r *recorder) note(call string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, call)
	return r.refusals[call]
}

func (r *recorder) Create(_ context.Context, object jobs.Object) error {
	return r.note(object.GetObjectKind().GroupVersionKind().Kind)
}

func (r *recorder) Delete(context.Context, jobs.Deletion) error { return r.note("delete") }

func (r *recorder) Priorities(context.Context) (map[string]int32, error) {
	return nil, r.note("priorities")
}

func (r *recorder) PodEvents(context.Context) ([]corev1.Event, error) { return nil, r.note("events") }

func (r *recorder) Get(_ context.Context, ref jobs.Ref) (jobs.Object, error) {
	return nil, errors.Join(r.note("get"), apierrors.NewNotFound(schema.GroupResource{}, ref.Name))
}

func (r *recorder) Read(ctx context.Context, ref jobs.Ref, _ bool) (jobs.Object, error) {
	return r.Get(ctx, ref)
}

func (r *recorder) WriteStatus(ctx context.Context, s status.Job) (status.Job, error) {
	if err := r.refusals["status"]; err != nil {
		return s, err
	}
	return r.bench.WriteStatus(ctx, s)
}

// makes reports whether a pass makes a call.
func (r *recorder) makes(t *testing.T, call string) bool {
	t.Helper()
	r.calls = nil
	if _, err := r.Reconcile(t.Context(), r, r.job); err != nil {
		t.Fatal(err)
	}
	return slices.Contains(r.calls, call)
}

func TestARoleBindingIsNotMadeBesideItsRole(t *testing.T) {
	r := &recorder{bench: newBench(1), refusals: map[string]error{"Role": apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("not yet"))}}
	var resources []jobs.Resource
	for _, object := range []jobs.Object{&corev1.ServiceAccount{}, &rbacv1.Role{}, &rbacv1.RoleBinding{}} {
		object.SetName("launcher")
		resources = append(resources, jobs.Resource{Object: object})
	}
	resources[0].Object.GetObjectKind().SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ServiceAccount"))
	resources[1].Object.GetObjectKind().SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind("Role"))
	resources[2].Object.GetObjectKind().SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind("RoleBinding"))
	r.job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) { return jobs.Wiring{Resources: resources}, nil })}

	if r.makes(t, "RoleBinding") || !slices.Contains(r.calls, "Role") {
		t.Errorf("the calls were %q", r.calls)
	}
}

func TestEventsAreReadOnlyWhenTheyCanMatter(t *testing.T) {
	r := &recorder{bench: newBench(2)}
	r.cache = []jobs.Object{r.pod(0).Exited(0, jobstest.Epoch()).Pod, r.pod(1).Ready().Pod}
	if r.makes(t, "events") {
		t.Error("they were read for a pod with no probe or storage limit")
	}

	r = &recorder{bench: newBench(2)}
	r.job.Roles[0].Template.Spec.Containers[0].LivenessProbe = &corev1.Probe{}
	r.cache = []jobs.Object{r.pod(0).Exited(0, jobstest.Epoch()).Pod, r.pod(1).Ready().Pod}
	if first, second := r.makes(t, "events"), r.makes(t, "events"); !first || second {
		t.Errorf("read to judge a success: %t, and again once it is stored: %t", first, second)
	}
}

func TestPrioritiesAreReadOnlyToChooseAmongRoles(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*jobs.Job)
		want bool
	}{
		"every pod is needed":      {func(*jobs.Job) {}, false},
		"a policy with no minimum": {func(j *jobs.Job) { j.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{} }, false},
		"a minimum":                {func(j *jobs.Job) { j.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{MinAvailable: ptr.To[int32](1)} }, true},
		"an elastic role":          {func(j *jobs.Job) { j.Roles[0].MinReplicas = 1 }, true},
		"one class":                {func(j *jobs.Job) { j.Roles[0].MinReplicas, j.Roles[1].Template.Spec.PriorityClassName = 1, "" }, false},
		"a finished job": {func(j *jobs.Job) {
			j.Roles[0].MinReplicas = 1
			j.Status = j.Status.Enter(status.Succeeded, "Done", "", jobstest.Epoch())
		}, false},
	} {
		r := &recorder{bench: newBench(2)}
		r.job.Roles = append(r.job.Roles, jobs.Role{Name: "Urgent", Replicas: 1, Template: r.job.Roles[0].Template.DeepCopy()})
		r.job.Roles[1].Template.Spec.PriorityClassName = "high"
		c.edit(&r.job)
		if got := r.makes(t, "priorities"); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAJobsOtherObjectsAreReadOnlyWhileItCanUseThem(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*jobs.Job)
		want bool
	}{
		"a live job":     {func(*jobs.Job) {}, true},
		"a finished job": {func(j *jobs.Job) { j.Status = j.Status.Enter(status.Succeeded, "Done", "", jobstest.Epoch()) }, false},
	} {
		r := &recorder{bench: newBench(1)}
		r.job.Reads = []jobs.Ref{{Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Name: "shared"}}
		c.edit(&r.job)
		if got := r.makes(t, "get"); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestALostRaceIsNoError(t *testing.T) {
	gone := apierrors.NewNotFound(schema.GroupResource{}, "j")
	changed := apierrors.NewConflict(schema.GroupResource{}, "j", errors.New("changed"))
	for _, refusal := range []error{gone, changed} {
		r := &recorder{bench: newBench(1), refusals: map[string]error{"status": refusal}}
		if wait, err := r.Reconcile(t.Context(), r, r.job); err != nil || wait != time.Second || len(r.calls) > 0 {
			t.Errorf("%v: the status write gave %s, %v and the calls %q", refusal, wait, err, r.calls)
		}

		// A delete that finds nothing to delete holds up no other write.
		r = &recorder{bench: newBench(2), refusals: map[string]error{"delete": refusal}}
		failed := r.pod(0).Ready().Pod
		failed.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted"}
		r.cache = []jobs.Object{failed}
		if !r.makes(t, "Pod") || !slices.Contains(r.calls, "delete") {
			t.Errorf("%v: the calls were %q", refusal, r.calls)
		}
	}
}

func TestADeleteIsInFlightUntilTheCacheShowsIt(t *testing.T) {
	for name, c := range map[string]struct {
		deleted *metav1.Time
		gone    bool
		again   bool
	}{"another change": {nil, false, false}, "it terminates": {&metav1.Time{Time: jobstest.Epoch()}, false, true}, "it has gone": {nil, true, true}} {
		r := &recorder{bench: newBench(1)}
		r.job.Policy.Suspend = true
		pod := r.pod(0).Ready().Pod
		r.cache = []jobs.Object{pod}
		r.makes(t, "delete")

		changed := pod.DeepCopy()
		changed.DeletionTimestamp = c.deleted
		r.Saw(r.job.Owner.UID, changed, c.gone)
		if got := r.makes(t, "delete"); got != c.again {
			t.Errorf("%s: deleted again: %t", name, got)
		}
	}
}
