// Package engine observes a job, has jobs.Decide plan for it, and carries the plan
// out. The real driver and the in-memory cluster both run this code, each through
// its own Store.
package engine

import (
	"context"
	"io"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	"github.com/jobkit/jobkit/expectations"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// A Store is the API server and its caches, as seen by one pass over one version
// of one job. Its errors are the API server's.
type Store interface {
	// List returns the objects of a kind that the job controls, which must not be changed.
	List(ctx context.Context, kind schema.GroupVersionKind, live bool) ([]jobs.Object, error)
	// Get reads an object live, from the job's namespace if its kind has namespaces.
	Get(ctx context.Context, ref jobs.Ref) (jobs.Object, error)
	// Priorities returns the value of each priority class, and the default under "".
	Priorities(ctx context.Context) (map[string]int32, error)
	// PodEvents reads, live, the events that jobs.Snapshot.Events describes.
	PodEvents(ctx context.Context) ([]corev1.Event, error)

	// WriteStatus fails with a conflict if the job has changed since it was read or
	// last written through this Store. It returns the status as it was stored.
	WriteStatus(ctx context.Context, s status.Job) (status.Job, error)
	Create(ctx context.Context, object jobs.Object) error
	Update(ctx context.Context, update jobs.Update) error
	Delete(ctx context.Context, deletion jobs.Deletion) error
	// DeleteJob is locked as WriteStatus is.
	DeleteJob(ctx context.Context) error
	Emit(event jobs.Event)
}

// Options configure an Engine.
type Options struct {
	Clock clock.PassiveClock
	// Random feeds jobs.Resource.Generate.
	Random io.Reader
	// Parallel makes the calls of a batch at once, rather than in order.
	Parallel bool
	// HoldBack is how long to delay a status write that changes only replica counts, so
	// that several changes share one write.
	HoldBack time.Duration
}

// An Engine is safe for concurrent passes over different jobs. Its memory only
// saves calls: a new Engine reaches the same results.
type Engine struct {
	opts     Options
	inFlight *expectations.Tracker

	mu    sync.Mutex
	memos map[types.UID]*memo
}

// A memo is what the Engine remembers of a job between passes.
type memo struct {
	// inFlight are the writes that the last snapshot may not show.
	inFlight expectations.Writes
	// unwatched is set if a kind was not installed at that snapshot, so that no
	// event would follow the making of one.
	unwatched bool
	// heldSince is when a status write was first held back, or zero.
	heldSince time.Time
	// refusals counts the passes in a row that were refused.
	refusals int
	// events are the pods' as they were last read, while a slow start has a use for them.
	events     []corev1.Event
	eventsRead time.Time
	// pace is guarded by the Engine's lock.
	pace *pace
}

// patience is how long a write is awaited in the cache before it is made again.
const patience = 30 * time.Second

// New returns an Engine that remembers nothing.
func New(opts Options) *Engine {
	return &Engine{opts: opts, inFlight: expectations.New(opts.Clock, patience), memos: map[types.UID]*memo{}}
}

// Reconcile makes one pass over a job, and returns when to make the next, or zero
// for when something changes.
func (e *Engine) Reconcile(ctx context.Context, store Store, job jobs.Job) (time.Duration, error) {
	if !job.Managed() {
		return 0, nil
	}
	plan := jobs.Plan{NeedLive: true}
	for _, live := range [...]bool{false, true} {
		if !plan.NeedLive {
			break
		}
		snapshot, err := e.Observe(ctx, store, job, live)
		if err != nil {
			return e.reportRefusal(ctx, store, job, job.Status, err)
		}
		// A plugin's error is in the plan's status, and the plan has a timer to try again.
		plan, err = jobs.Decide(job, snapshot)
		if err != nil && plan.Status.Condition(status.Stalled).Reason != status.ReasonPluginFailed {
			return 0, err
		}
	}
	return e.Apply(ctx, store, job, plan)
}

// Saw tells the Engine that its cache has taken in a change to one of an owner's
// objects. It returns how long the pass for that change may be put off.
func (e *Engine) Saw(owner types.UID, object jobs.Object, gone bool) time.Duration {
	e.inFlight.Release(owner, creationOf(object))
	if gone || object.GetDeletionTimestamp() != nil {
		e.inFlight.Release(owner, expectations.Delete(object.GetUID()))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if memo := e.memos[owner]; memo != nil && memo.pace != nil {
		return memo.pace.wait(object, gone)
	}
	return 0
}

// Forget drops the memory of a job that has been deleted.
func (e *Engine) Forget(owner types.UID) {
	e.inFlight.Forget(owner)
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.memos, owner)
}

// memo may be used without the lock, but for its pace, since a job has one pass at a time.
func (e *Engine) memo(owner types.UID) *memo {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.memos[owner] == nil {
		e.memos[owner] = &memo{}
	}
	return e.memos[owner]
}

func creationOf(object jobs.Object) expectations.Write {
	return expectations.Create(object.GetObjectKind().GroupVersionKind().Kind, object.GetName())
}

// sooner is the shorter of two waits, where zero means none.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || (b > 0 && b < a) {
		return b
	}
	return a
}
