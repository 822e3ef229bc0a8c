// Package engine observes a job, has jobs.Decide plan for it, and carries the plan
// out. The real driver and the in-memory cluster both run this code, each through
// its own Store.
package engine

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"

	"github.com/jobkit/jobkit/expectations"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/status"
)

// A Store is the API server and its caches, as seen by one pass over one version
// of one job. Its errors are the API server's.
type Store interface {
	// List returns the objects of a kind that have the job's labels, and that the job controls
	// or nobody does. They must not be changed.
	List(ctx context.Context, kind schema.GroupVersionKind, live bool) ([]jobs.Object, error)
	// Get reads an object live, from the job's namespace if its kind has namespaces.
	Get(ctx context.Context, ref jobs.Ref) (jobs.Object, error)
	// Read is Get for an object that the job only reads, which may come from a cache.
	Read(ctx context.Context, ref jobs.Ref, live bool) (jobs.Object, error)
	// Names reads, live, the names of all objects of a kind in the job's namespace.
	Names(ctx context.Context, kind schema.GroupVersionKind) (sets.Set[string], error)
	// Priorities returns the value of each priority class, and the default under "".
	Priorities(ctx context.Context) (map[string]int32, error)
	// PodEvents reads, live, the events that jobs.Snapshot.Events describes.
	PodEvents(ctx context.Context) ([]corev1.Event, error)

	// PodsOf reads the pods of a batch Job. A live read of a large one may give only some. They must not be changed.
	PodsOf(ctx context.Context, job *batchv1.Job, live bool) ([]*corev1.Pod, error)
	// TerminatingPods reads, live, the pods that have the job's labels and are being deleted.
	TerminatingPods(ctx context.Context) ([]*corev1.Pod, error)
	// Warnings reads, live, the warning events of one object.
	Warnings(ctx context.Context, object jobs.Object) ([]corev1.Event, error)

	// Report lets the owner of the CRD set status fields of its own, for the next WriteStatus.
	Report(ctx context.Context, t jobs.Topology)
	// HasOwnChanges reports whether such fields differ from what is stored.
	HasOwnChanges() bool
	// WriteStatus fails with a conflict if the job has changed since it was read or
	// last written through this Store. It returns the status as it was stored.
	WriteStatus(ctx context.Context, s status.Job) (status.Job, error)
	Create(ctx context.Context, object jobs.Object) error
	Update(ctx context.Context, update jobs.Update) error
	Delete(ctx context.Context, deletion jobs.Deletion) error
	// DeleteJob is locked as WriteStatus is.
	DeleteJob(ctx context.Context) error
	Emit(event jobs.Event)
	// Entered hears of each state that a status write has entered.
	Entered(state status.State)
	// Counted hears of the incidents that a status write has counted.
	Counted(incidents []policy.Incident)
	// Fault hears of each thing that went wrong in a pass, under the reason that status gives it.
	Fault(ctx context.Context, reason string, err error)
}

// Options configure an Engine.
type Options struct {
	Clock clock.PassiveClock
	// Random feeds jobs.Resource.Generate.
	Random io.Reader
	// Parallel makes the calls of a batch at once, rather than in order.
	Parallel bool
	// HoldBack is how long to delay a status write that changes only replica counts, so
	// that several changes share one write. For a large job it is longer.
	HoldBack time.Duration
	// Routine, if set, rations the writes of all jobs that only keep people informed. Without its leave a change
	// of counts waits, for mostRationed at most, and the event of a job's creation or start is left out.
	Routine *rate.Limiter
	// Hub, if set, hears the jobs' supervisors. Wake then asks for a pass over a job, from any goroutine.
	Hub  *supervisor.Hub
	Wake func(jobs.Owner)
}

// An Engine is safe for concurrent passes over different jobs. Its memory saves calls, and
// keeps the results of children that went before a pass could see them. No count rests on it.
type Engine struct {
	opts      Options
	inFlight  *expectations.Tracker
	sightings *sightings
	// creating counts the passes that are creating children.
	creating atomic.Int32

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
	// held is the status write that is being held back.
	held heldWrite
	// refusals counts the passes in a row in which a write failed, and failedReads those in which a read did.
	refusals, failedReads int
	// searched is unset while the children of a job that was taken up unsettled are still to be looked for by name.
	searched bool
	// unwritable is set once the user has been told that the status cannot be written.
	unwritable bool
	// refused has, for each object whose create has failed, the pass in which it last did.
	refused map[string]int
	// updated has the version of each child that the latest passes have updated.
	updated map[types.UID]string
	// supervised is the job's owner once the hub has been told of it.
	supervised *jobs.Owner
	// inquiry is what has been found out about a batch Job that does not become ready.
	inquiry inquiry
	// terminating are the pods of its batch Jobs that were being deleted when last read, and
	// terminatingDue is when to read them again. That is zero while no Job waits for a pod to go.
	terminating    []*corev1.Pod
	terminatingDue time.Time
	// events are the pods' as they were last read, while a slow start has a use for them.
	events     []corev1.Event
	eventsRead time.Time
	// postponed is since when the job's optional objects have been put off, or zero.
	postponed time.Time
	// flow is the last long run of calls that all went well.
	flow flow
	// readings are nil for a small job.
	readings *readings
	// pace is guarded by the Engine's lock.
	pace *pace
}

// patience is how long a write is awaited in the cache before it is made again.
const patience = 30 * time.Second

// New returns an Engine that remembers nothing.
func New(opts Options) *Engine {
	return &Engine{opts: opts, inFlight: expectations.New(opts.Clock, patience), sightings: newSightings(opts.Clock), memos: map[types.UID]*memo{}}
}

// Reconcile makes one pass over a job, and returns when to make the next, or zero
// for when something changes.
func (e *Engine) Reconcile(ctx context.Context, store Store, job jobs.Job) (time.Duration, error) {
	if !job.Managed() {
		return 0, nil
	}
	plan := jobs.Plan{NeedLive: true}
	var snapshot jobs.Snapshot
	for _, live := range [...]bool{false, true} {
		if !plan.NeedLive {
			break
		}
		var err error
		snapshot, err = e.Observe(ctx, store, job, live)
		if err != nil {
			return 0, err
		}
		// The plan that comes with an error is safe, shows that error and has a timer to try again.
		if plan, err = jobs.Decide(job, snapshot); err != nil {
			store.Fault(ctx, status.ReasonPluginFailed, err)
		}
	}
	decided := job
	decided.Status = plan.Status
	store.Report(ctx, jobs.Topology{Job: decided, Children: snapshot.Children, Objects: snapshot.Objects, Now: snapshot.Now, Incidents: plan.Incidents})
	return e.Apply(ctx, store, job, plan)
}

// Saw tells the Engine that its cache has taken in a change to one of an owner's
// objects, or to a pod of one of its batch Jobs. It returns how long the pass for that change may be put off.
func (e *Engine) Saw(owner types.UID, object jobs.Object, gone bool) time.Duration {
	// The result is kept first, so that no pass finds the child neither awaited nor seen.
	wait := e.sight(owner, object, gone)
	e.inFlight.Release(owner, creationOf(object))
	if gone || object.GetDeletionTimestamp() != nil {
		e.inFlight.Release(owner, expectations.Delete(object.GetUID()))
	}
	return wait
}

func (e *Engine) sight(owner types.UID, object jobs.Object, gone bool) time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	memo := e.memos[owner]
	if memo == nil || memo.pace == nil {
		if gone {
			e.sightings.addForUnknownJob(owner, object)
		}
		return 0
	}
	job := memo.pace.job
	if job == nil {
		return memo.pace.gather
	}
	if controller := metav1.GetControllerOfNoCopy(object); controller != nil && controller.UID != owner {
		return memo.pace.waitForPodOf(controller.Name)
	}
	if !job.HasChildKind(refOf(object).Kind) {
		return memo.pace.wait(nil, gone)
	}
	child := readChild(job, object)
	if child.Result != nil {
		e.sightings.addResult(owner, object)
	}
	if gone && object.GetDeletionTimestamp() == nil && !child.Ended {
		e.sightings.addVanished(owner, refOf(object))
	}
	return memo.pace.wait(&child, gone)
}

// Forget drops the memory of a job that has been deleted.
func (e *Engine) Forget(owner types.UID) {
	e.inFlight.Forget(owner)
	e.sightings.forget(owner)
	e.mu.Lock()
	defer e.mu.Unlock()
	if memo := e.memos[owner]; memo != nil && memo.supervised != nil {
		e.opts.Hub.Supervise(jobs.Job{Owner: *memo.supervised}, jobs.Snapshot{}, nil)
	}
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
