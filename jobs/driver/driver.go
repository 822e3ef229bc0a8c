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
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"reflect"
	"time"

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

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// Config describes a CRD to a driver. T is a pointer to its type, which must be in
// the manager's scheme and have the status subresource.
type Config[T client.Object] struct {
	// Name is the controller's, in managedBy and in events: "example.com/trainrun".
	Name string
	// Describe returns the view of an object, with its stored status. It must not
	// change the object. The driver fills in Owner and Controller.
	Describe func(T) jobs.Job
	// SetStatus puts a status in an object, where Describe finds it.
	SetStatus func(T, status.Job)

	// Namespace limits the driver's caches. Set it if the manager's cache has one.
	Namespace string
	// Workers is how many jobs are reconciled at once. The default is 40.
	Workers int
	// Queue, if set, admits and places the jobs, together with those of its other drivers.
	Queue *Queue
	// OnTransition, if set, hears of each transition after it has been stored, so at
	// most once. It is called from many goroutines. Package metrics has some.
	OnTransition func(Transition)
	// OnPass, if set, hears of each pass over a job, and of the job's deletion. It is called
	// from many goroutines. Package metrics has one.
	OnPass func(Pass)
}

// Transition is a job entering a state, or being deleted.
type Transition struct {
	// Owner is the job.
	Owner jobs.Owner
	// State is the state that it entered, unless Deleted is set.
	State status.State
	// Deleted is set once the job is gone.
	Deleted bool
}

// Pass is what one pass over a job found and did. It must not be changed.
type Pass struct {
	// Owner is the job.
	Owner jobs.Owner
	// Before and After are its stored status when the pass began and ended.
	Before, After status.Job
	// Incidents are the failures and disruptions that the pass has counted. Each is told at most once.
	Incidents []policy.Incident
	// Faults has the reason of each thing that went wrong, such as "Refused". Each is logged too.
	Faults []string
	// Released is set, with only Owner beside it, if the job has gone or is another controller's.
	Released bool
}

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
	latest   latest[T]
}

// New returns a Driver for a reconciler of your own, whose controller must watch [Driver.Source].
func New[T client.Object](mgr manager.Manager, config Config[T]) (*Driver[T], error) {
	if config.Describe == nil || config.SetStatus == nil || reflect.TypeFor[T]().Kind() != reflect.Pointer {
		return nil, errors.New("driver.Config needs Describe and SetStatus, and a pointer to a struct as its type")
	}
	if problems := validation.IsQualifiedName(config.Name); len(problems) > 0 {
		return nil, fmt.Errorf(`driver.Config.Name %q must be like "example.com/trainrun": %s`, config.Name, problems[0])
	}
	kind, err := apiutil.GVKForObject(empty[T](), mgr.GetScheme())
	if err != nil {
		return nil, fmt.Errorf("finding the kind of %v in the manager's scheme: %w", reflect.TypeFor[T](), err)
	}
	api, err := newAPI(mgr)
	if err != nil {
		return nil, err
	}
	d := &Driver[T]{
		config: config, kind: kind, manager: mgr, api: api, recorder: mgr.GetEventRecorder(config.Name),
		engine:  engine.New(engine.Options{Clock: clock.RealClock{}, Random: rand.Reader, Parallel: true, HoldBack: time.Second}),
		watches: &watches{api: api, namespace: config.Namespace},
	}
	if config.Queue != nil {
		err = config.Queue.add(mgr, d)
	}
	return d, err
}

// Source asks for a pass over a job when one of its children or supporting objects changes.
func (d *Driver[T]) Source() source.Source {
	return source.Func(func(ctx context.Context, requests workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		d.watches.begin(ctx, func(object jobs.Object, gone bool) {
			owner := controllerOf(object)
			if schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind() == d.kind.GroupKind() {
				job := types.NamespacedName{Namespace: object.GetNamespace(), Name: owner.Name}
				requests.AddAfter(reconcile.Request{NamespacedName: job}, d.engine.Saw(owner.UID, object, gone))
			}
		})
		return nil
	})
}

// Observe describes an object and takes a snapshot of it, from the caches or, after
// a plan that says NeedLive, from the API server.
func (d *Driver[T]) Observe(ctx context.Context, object T, live bool) (jobs.Job, jobs.Snapshot, error) {
	s := d.storeFor(object)
	if s.fault != nil {
		return s.job, jobs.Snapshot{}, s.fault
	}
	defer s.reportPass()
	snapshot, err := d.engine.Observe(ctx, s, s.job, live)
	return s.job, snapshot, err
}

// Apply carries out a plan that was decided on the last snapshot of the object. If
// the object has changed since it was read, it does nothing and asks to be called
// again. A refusal by the API server goes into the job's status, and is no error.
func (d *Driver[T]) Apply(ctx context.Context, object T, plan jobs.Plan) (reconcile.Result, error) {
	s := d.storeFor(object)
	if s.fault != nil {
		return reconcile.Result{}, s.fault
	}
	defer s.reportPass()
	wait, err := d.engine.Apply(ctx, s, s.job, plan)
	return reconcile.Result{RequeueAfter: wait}, err
}

// Forget frees what the driver remembers of a job. Call it once the job is gone.
func (d *Driver[T]) Forget(job types.NamespacedName) {
	if gone, known := d.latest.remove(job); known {
		owner := jobs.OwnerOf(d.kind, gone.object)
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

// describe is the job as the queue sees it. The error is a panic in the Config's function.
func (d *Driver[T]) describe(object T) (job jobs.Job, err error) {
	err = guard.Do(func() { job = d.config.Describe(object) })
	job.Owner = jobs.OwnerOf(d.kind, object)
	job.Controller = d.config.Name
	return job, err
}

func (d *Driver[T]) storeFor(object T) *store[T] {
	return d.storeForDecoded(decoded[T]{object: object})
}

func (d *Driver[T]) storeForDecoded(version decoded[T]) *store[T] {
	if d.latest.succeeds(version.object) {
		d.Forget(client.ObjectKeyFromObject(version.object))
	}
	d.latest.put(version)
	job, fault := d.describe(version.object)
	if len(version.mistakes) > 0 {
		job.Errors = version.mistakes // any others may only follow from the fields that were left out
	}
	if d.config.Queue != nil {
		job = queue.Granted(job)
	}
	return &store[T]{Driver: d, decoded: version, job: job, fault: fault, pass: Pass{Owner: job.Owner, Before: job.Status, After: job.Status}}
}

func empty[T client.Object]() T { return reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T) }
