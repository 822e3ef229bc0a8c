// Package driver runs jobs of any CRD on controller-runtime.
//
// [Register] is a whole controller. For a reconciler of your own, [New] gives the
// halves that stand on either side of [jobs.Decide]: [Driver.Observe] and [Driver.Apply].
//
// A driver keeps caches of its own, which hold only the objects that have its jobs'
// labels. It starts one for each kind when a job first needs it, so it needs no
// permission for, and no CRD of, a kind that no job uses.
package driver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
)

// A Driver observes jobs of one kind and carries out plans for them. Make only one
// pass over a job at a time, as a controller-runtime controller does.
type Driver[T client.Object] struct {
	config   Config[T]
	kind     schema.GroupVersionKind
	manager  manager.Manager
	recorder events.EventRecorder
	engine   *engine.Engine
	api      *api
	watches  *watches
	reads    *reads
	jobs     *jobCache
	latest   latest[T]
	// checked has a checkedSpec for each job of a reconciler of the caller's own.
	checked sync.Map
}

// The jobs of one kind together may write their counts and their routine events this often a second, and this many at once.
const (
	routineRate  = 3
	routineBurst = 20
)

// New returns a Driver for a reconciler of your own, whose controller must watch [Driver.Source].
// The Config's Report, Finalize and Watches are for [Register], and are not used.
func New[T client.Object](mgr manager.Manager, config Config[T]) (*Driver[T], error) {
	if config.Describe == nil || config.SetStatus == nil || reflect.ValueOf(config.Empty).Kind() != reflect.Pointer {
		return nil, errors.New("driver.Config needs Describe and SetStatus, and a pointer to a struct as its type or as its Empty")
	}
	if problems := validation.IsQualifiedName(config.Name); len(problems) > 0 {
		return nil, fmt.Errorf(`driver.Config.Name %q must be like "example.com/trainrun": %s`, config.Name, problems[0])
	}
	kind, err := apiutil.GVKForObject(config.empty(), mgr.GetScheme())
	if err != nil {
		return nil, fmt.Errorf("finding the kind of %v in the manager's scheme: %w", reflect.TypeOf(config.Empty), err)
	}
	api, err := newAPI(mgr)
	if err != nil {
		return nil, err
	}
	d := &Driver[T]{
		config: config, kind: kind, manager: mgr, api: api, recorder: mgr.GetEventRecorder(config.Name),
		watches: &watches{api: api, namespace: config.Namespace},
		reads:   newReads(api, config.Namespace),
		jobs:    newJobCache(api, kind, config.Namespace),
		latest:  latest[T]{kind: kind},
	}
	options := engine.Options{Clock: clock.RealClock{}, Random: rand.Reader, Parallel: true, HoldBack: time.Second, Routine: rate.NewLimiter(routineRate, routineBurst)}
	if config.Supervisors != nil {
		options.Hub = config.Supervisors.hub
		options.Wake = func(job jobs.Owner) {
			d.reads.wakeAfter(types.NamespacedName{Namespace: job.Namespace, Name: job.Name}, 0)
		}
	}
	d.engine = engine.New(options)
	if config.Queue != nil {
		err = config.Queue.add(&queuedJobs[T]{jobCache: d.jobs, driver: d, settled: map[types.UID]string{}})
	}
	return d, err
}

// Source asks for a pass over a job when one of its children or supporting objects changes.
func (d *Driver[T]) Source() source.Source {
	return source.Func(func(ctx context.Context, requests workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		d.reads.begin(ctx, func(job types.NamespacedName, after time.Duration) {
			requests.AddAfter(reconcile.Request{NamespacedName: job}, after)
		})
		d.watches.begin(ctx, func(selector string, object jobs.Object, gone bool) {
			if job, uid, found := d.jobOf(selector, object); found {
				requests.AddAfter(reconcile.Request{NamespacedName: job}, d.engine.Saw(uid, object, gone))
			}
		})
		return nil
	})
}

// jobOf finds the job of an object that a selector has matched. One with no controller, such as a
// retained claim, belongs to the job that its label names. So does the pod of a batch Job.
func (d *Driver[T]) jobOf(selector string, object jobs.Object) (job types.NamespacedName, uid types.UID, found bool) {
	job.Namespace = object.GetNamespace()
	if owner := controllerOf(object); owner.UID != "" && (owner.Kind != "Job" || owner.APIVersion != "batch/v1") {
		job.Name = owner.Name
		return job, owner.UID, schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == d.kind.GroupKind()
	}
	for term := range strings.SplitSeq(selector, ",") {
		job.Name = cmp.Or(job.Name, object.GetLabels()[term]) // only the job's name is selected by its key alone
	}
	known, found := d.latest.get(job)
	return job, known.owner.UID, found
}

// Observe describes an object and takes a snapshot of it, from the caches or, after
// a plan that says NeedLive, from the API server.
func (d *Driver[T]) Observe(ctx context.Context, object T, live bool) (jobs.Job, jobs.Snapshot, error) {
	s := d.storeFor(ctx, object)
	if s.fault != nil {
		return s.job, jobs.Snapshot{}, s.fault
	}
	defer s.reportPass()
	snapshot, err := d.engine.Observe(ctx, s, s.job, live)
	return s.job, snapshot, err
}

// Apply carries out a plan that was decided on the last snapshot of the object. If
// the object has changed since it was read, it does nothing and asks to be called
// again. A refusal by the API server goes into the job's status, and is no error. Status
// fields of your own that you have set in the object are stored in the same write.
func (d *Driver[T]) Apply(ctx context.Context, object T, plan jobs.Plan) (reconcile.Result, error) {
	s := d.storeFor(ctx, object)
	if s.fault != nil {
		return reconcile.Result{}, s.fault
	}
	defer s.reportPass()
	wait, err := d.engine.Apply(ctx, s, s.job, plan)
	return reconcile.Result{RequeueAfter: wait}, err
}

// Forget frees what the driver remembers of a job. Call it once the job is gone.
func (d *Driver[T]) Forget(job types.NamespacedName) {
	d.reads.forget(job)
	d.checked.Delete(job)
	if owner, known := d.latest.remove(job); known {
		d.engine.Forget(owner.UID)
		d.report(Transition{Owner: owner, Deleted: true})
		d.reportPass(Pass{Owner: owner, Released: true})
	}
}

func (d *Driver[T]) report(transition Transition) {
	if d.config.OnTransition != nil {
		d.config.OnTransition(transition)
	}
}

func (d *Driver[T]) reportPass(pass Pass) {
	if d.config.OnPass != nil {
		d.config.OnPass(pass)
	}
}

// describe is the job as the queue sees it. The error is a panic in the Config's Describe.
func (d *Driver[T]) describe(ctx context.Context, object T) (job jobs.Job, err error) {
	err = guard.Do(func() { job = d.config.View(object, jobs.OwnerOf(d.kind, object), d.getFor(ctx, object)) })
	if err != nil {
		job.Owner = jobs.OwnerOf(d.kind, object)
	}
	job.Controller = d.config.Name
	if d.config.Supervisors != nil {
		job.Supervisor = d.config.Supervisors.options
	}
	return job, err
}

func (d *Driver[T]) getFor(ctx context.Context, object T) Get {
	return func(key types.NamespacedName, into jobs.Object) error {
		kind, err := apiutil.GVKForObject(into, d.manager.GetScheme())
		if err != nil {
			return err
		}
		read, err := d.reads.get(ctx, client.ObjectKeyFromObject(object), readKey{kind, key}, false)
		if err != nil {
			return err
		}
		return apiobject.CopyInto(into, read)
	}
}

// storeFor is for an object of the caller's, whose status may have changes of the caller's own.
func (d *Driver[T]) storeFor(ctx context.Context, object T) *store[T] {
	unheld, err := d.unheldIn(ctx, object)
	s := d.storeForDecoded(ctx, decoded[T]{object: d.asStored(ctx, object), mistakes: unheld}, object)
	s.fault = errors.Join(s.fault, err)
	s.draft = object
	return s
}

// asStored returns the caller's version of a job as the API server has it. If no cache has that
// version, it is taken to be the object as it is now.
func (d *Driver[T]) asStored(ctx context.Context, object T) T {
	key := client.ObjectKeyFromObject(object)
	if known, ok := d.latest.atLeast(object); ok && known.object.GetResourceVersion() == object.GetResourceVersion() {
		return known.object
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	cached := d.config.empty()
	if err := d.manager.GetCache().Get(ctx, key, cached); err == nil && cached.GetResourceVersion() == object.GetResourceVersion() {
		return cached
	}
	return object.DeepCopyObject().(T)
}

func (d *Driver[T]) storeForDecoded(ctx context.Context, version decoded[T], described T) *store[T] {
	if d.latest.succeeds(version.object) {
		d.Forget(client.ObjectKeyFromObject(version.object))
	}
	d.latest.put(version)
	job, fault := d.describe(ctx, described)
	if len(version.mistakes) > 0 {
		// Any other errors may only follow from the fields that were left out.
		job.Errors = version.mistakes
		job.Unresolved = nil
	}
	if d.config.Queue != nil {
		job = queue.Granted(job)
	}
	return &store[T]{Driver: d, decoded: version, draft: version.object, unreported: version.object, job: job, fault: fault, pass: Pass{Owner: job.Owner, Before: job.Status, After: job.Status}}
}

// empty returns a new object of the kind.
func (c Config[T]) empty() T { return reflect.New(reflect.TypeOf(c.Empty).Elem()).Interface().(T) }
