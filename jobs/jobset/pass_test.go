package jobset_test

import (
	"context"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// A settledStore has a set's objects in its caches. Any write panics.
type settledStore struct {
	engine.Store
	objects map[string][]jobs.Object
	decided status.Job
}

func (s *settledStore) List(_ context.Context, kind schema.GroupVersionKind, _ bool) ([]jobs.Object, error) {
	return s.objects[kind.Kind], nil
}

func (s *settledStore) Report(_ context.Context, t jobs.Topology) { s.decided = t.Job.Status }

func (s *settledStore) HasOwnChanges() bool { return false }

// BenchmarkSettledPass describes a set of 10,000 Jobs, has the driver's engine pass over it, and derives its status.
// The first pass of a controller, and the first after a change of the set, reads every Job.
func BenchmarkSettledPass(b *testing.B) {
	spec := jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("workers", 10_000)}}
	run := Play(b, fixture.JobSet(spec), Want(status.Running))
	stored, meta := jobset.Status{}.With(&spec, run.Status()), &metav1.ObjectMeta{Name: "j"}
	store := &settledStore{objects: map[string][]jobs.Object{"Service": run.Objects()}}
	for _, child := range run.Children() {
		store.objects["Job"] = append(store.objects["Job"], child.Object)
	}
	options := engine.Options{Clock: clocktesting.NewFakePassiveClock(Epoch())}
	pass := func(b *testing.B, e *engine.Engine) {
		job := spec.Job(meta, stored)
		job.Owner = run.Job().Owner
		if _, err := e.Reconcile(b.Context(), store, job); err != nil || stored.With(&spec, store.decided).ReplicatedJobsStatus[0].Ready != 10_000 {
			b.Fatal(err, store.decided)
		}
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			pass(b, engine.New(options))
		}
	})
	b.Run("later", func(b *testing.B) {
		e := engine.New(options)
		pass(b, e)
		for b.Loop() {
			pass(b, e)
		}
	})
}
