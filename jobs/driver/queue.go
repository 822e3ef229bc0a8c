package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	ctrlhandler "sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// A Queue is the one controller that runs [queue.Decide] for a cluster. It watches
// every node and pod. Give it to each kind's [Config] before the manager starts.
type Queue struct {
	opts       queue.Options
	controller controller.Controller
	watches    *watches
	kinds      []queuedKind
	// sharePodsMissing is when KubeShare was last found not to be installed.
	sharePodsMissing time.Time
}

// A queuedKind is a Driver of any type.
type queuedKind interface {
	prototype() *unstructured.Unstructured
	queued(ctx context.Context, live bool) ([]queuedJob, error)
}

type queuedJob struct {
	jobs.Job
	write func(context.Context, *status.Grant) error
}

// gathering lets a burst of pod events bring one decision.
const gathering = 200 * time.Millisecond

// NewQueue adds a Queue to a manager.
func NewQueue(mgr manager.Manager, opts queue.Options) (*Queue, error) {
	api, err := newAPI(mgr)
	if err != nil {
		return nil, err
	}
	q := &Queue{opts: opts, watches: &watches{api: api}}
	q.controller, err = controller.New("job-queue", mgr, controller.Options{Reconciler: reconcile.Func(q.reconcile), RateLimiter: retries()})
	if err != nil {
		return nil, fmt.Errorf("registering the queue: %w", err)
	}
	return q, q.controller.Watch(source.Func(func(ctx context.Context, requests workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		q.watches.begin(ctx, func(string, jobs.Object, bool) { requests.AddAfter(reconcile.Request{}, gathering) })
		return nil
	}))
}

func (q *Queue) add(mgr manager.Manager, kind queuedKind) error {
	if q.controller == nil {
		return errors.New("driver.Config.Queue must come from driver.NewQueue")
	}
	q.kinds = append(q.kinds, kind)
	always := ctrlhandler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request { return []reconcile.Request{{}} })
	return q.controller.Watch(source.Kind[client.Object](mgr.GetCache(), kind.prototype(), always))
}

// reconcile decides on cached jobs, and again on live ones if that would change a
// grant: the lock on one job says nothing of the room that the others hold.
func (q *Queue) reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	plan, _, err := q.decide(ctx, false)
	if err != nil || (len(plan.Update) == 0 && !slices.ContainsFunc(plan.Decisions, func(d queue.Decision) bool { return d.Changed })) {
		return reconcile.Result{RequeueAfter: plan.RequeueAfter}, err
	}
	plan, all, err := q.decide(ctx, true)
	if err == nil {
		err = q.apply(ctx, plan, all)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return reconcile.Result{RequeueAfter: gathering}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: plan.RequeueAfter}, nil
}

func (q *Queue) apply(ctx context.Context, plan queue.Plan, all map[types.UID]queuedJob) error {
	for _, decision := range plan.Decisions {
		if !decision.Changed {
			continue
		}
		if err := all[decision.Owner.UID].write(ctx, decision.Grant); err != nil {
			return fmt.Errorf("writing the grant of %s/%s: %w", decision.Owner.Namespace, decision.Owner.Name, err)
		}
	}
	for _, update := range plan.Update {
		if err := q.watches.api.update(ctx, update); err != nil {
			return fmt.Errorf("placing SharePod %s/%s: %w", update.Old.GetNamespace(), update.Old.GetName(), err)
		}
	}
	return nil
}

func (q *Queue) decide(ctx context.Context, live bool) (queue.Plan, map[types.UID]queuedJob, error) {
	var snapshot queue.Snapshot
	all := map[types.UID]queuedJob{}
	for _, kind := range q.kinds {
		queued, err := kind.queued(ctx, live)
		if err != nil {
			return queue.Plan{}, nil, err
		}
		for _, job := range queued {
			all[job.Owner.UID], snapshot.Jobs = job, append(snapshot.Jobs, job.Job)
		}
	}
	var err error
	if snapshot.Nodes, err = everything[*corev1.Node](ctx, q.watches, corev1.SchemeGroupVersion.WithKind("Node")); err != nil {
		return queue.Plan{}, nil, err
	}
	if snapshot.Pods, err = everything[*corev1.Pod](ctx, q.watches, corev1.SchemeGroupVersion.WithKind("Pod")); err != nil {
		return queue.Plan{}, nil, err
	}
	if time.Since(q.sharePodsMissing) > time.Minute {
		snapshot.SharePods, err = everything[*unstructured.Unstructured](ctx, q.watches, queue.AsSharePods(jobs.Job{}).ChildKind().Kind)
		if meta.IsNoMatchError(err) {
			q.sharePodsMissing = time.Now()
		} else if err != nil {
			return queue.Plan{}, nil, err
		}
	}
	snapshot.Now = time.Now()
	return queue.Decide(snapshot, q.opts), all, nil
}

func everything[T jobs.Object](ctx context.Context, w *watches, kind schema.GroupVersionKind) ([]T, error) {
	cache, err := w.store(ctx, kind, "")
	if err != nil {
		return nil, fmt.Errorf("listing every %s: %w", kind.Kind, err)
	}
	return itemsAs[T](cache.List()), nil
}

// queued lists the driver's jobs. One that cannot be decoded or described is left out, and its pods count as anybody's.
func (d *Driver[T]) queued(ctx context.Context, live bool) ([]queuedJob, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(d.kind.GroupVersion().WithKind(d.kind.Kind + "List"))
	var reader client.Reader = d.manager.GetCache()
	if live {
		reader = d.api
	}
	if err := reader.List(ctx, list, client.InNamespace(d.config.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing every %s: %w", d.kind.Kind, err)
	}
	var queued []queuedJob
	for i := range list.Items {
		version, err := d.decode(&list.Items[i])
		if err != nil || len(version.mistakes) > 0 {
			continue
		}
		job, err := d.describe(ctx, version.object)
		if err != nil || job.Unresolved != nil {
			continue
		}
		queued = append(queued, queuedJob{job, func(ctx context.Context, grant *status.Grant) error {
			next := job.Status
			next.Grant = grant
			_, err := d.writeStatus(ctx, version, version.object, next)
			return err
		}})
	}
	return queued, nil
}
