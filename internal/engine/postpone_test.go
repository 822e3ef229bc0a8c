package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// A slowStore is a bench whose one create lasts until the test ends it.
type slowStore struct {
	*bench
	begun, end chan struct{}
}

func (s slowStore) Create(context.Context, jobs.Object) error {
	close(s.begun)
	<-s.end
	return nil
}

// besideACreatingJob returns a job with one optional ConfigMap, whose engine is creating
// another job's pod until finish is called. The job has had its first pass.
func besideACreatingJob(t *testing.T) (r *recorder, finish func()) {
	t.Helper()
	r = &recorder{bench: newBench(1)}
	optional := &corev1.ConfigMap{}
	optional.Name = "notes"
	optional.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("ConfigMap"))
	r.job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
		return jobs.Wiring{Resources: []jobs.Resource{{Object: optional, Optional: true}}}, nil
	})}

	other := slowStore{bench: newBench(1), begun: make(chan struct{}), end: make(chan struct{})}
	other.job.Owner.UID = "other"
	var pass sync.WaitGroup
	pass.Go(func() {
		if _, err := r.Reconcile(context.Background(), other, other.job); err != nil {
			t.Error(err)
		}
	})
	<-other.begun
	finish = sync.OnceFunc(func() {
		close(other.end)
		pass.Wait()
	})
	t.Cleanup(finish)

	wait, err := r.Reconcile(t.Context(), r, r.job)
	if err != nil || wait != time.Second || !slices.Equal(r.calls, []string{"Pod"}) {
		t.Fatalf("the first pass made the calls %q, and gave %s and %v", r.calls, wait, err)
	}
	return r, finish
}

func TestOptionalObjectsWaitForOtherJobsChildrenAndCostNoStatusWrite(t *testing.T) {
	r, finish := besideACreatingJob(t)
	if r.makes(t, "ConfigMap") {
		t.Error("it was made while the other job was creating")
	}
	finish()
	if !r.makes(t, "ConfigMap") || r.statusWrites != 1 {
		t.Errorf("afterwards the calls were %q, with %d status writes in all", r.calls, r.statusWrites)
	}
}

func TestOptionalObjectsWaitForFiveSecondsAtMost(t *testing.T) {
	r, _ := besideACreatingJob(t)
	r.clock.Step(4 * time.Second)
	if r.makes(t, "ConfigMap") {
		t.Error("it was made after 4 s")
	}
	r.clock.Step(time.Second)
	if !r.makes(t, "ConfigMap") {
		t.Error("it was not made after 5 s")
	}
}

func TestStatusShowsTheRefusalOfAPostponedObject(t *testing.T) {
	r, _ := besideACreatingJob(t)
	r.clock.Step(5 * time.Second)
	r.refusals = map[string]error{"ConfigMap": apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("exceeded quota"))}
	if wait, err := r.Reconcile(t.Context(), r, r.job); err != nil || wait != time.Second {
		t.Fatalf("the refused pass gave %s and %v", wait, err)
	}
	r.makes(t, "ConfigMap")
	if said := r.job.Status.Condition(status.Reconciling).Message; !strings.Contains(said, "ConfigMap default/notes") {
		t.Errorf("status says %q", said)
	}
}
