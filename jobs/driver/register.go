package driver

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jobkit/jobkit/status"
)

// Register adds a controller for a CRD to a manager.
func Register[T client.Object](mgr manager.Manager, config Config[T]) error {
	d, err := New(mgr, config)
	if err != nil {
		return err
	}
	// The manager's cache says which jobs are ours to see, as its options have it. Their content is in a cache
	// of our own, which brings the pass for each change. An update that changes nothing is a resync.
	resyncs := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return e.ObjectOld.GetResourceVersion() == e.ObjectNew.GetResourceVersion()
	}}
	changes := source.Func(func(ctx context.Context, requests workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		d.jobs.listen(ctx, func(job types.NamespacedName) { requests.Add(reconcile.Request{NamespacedName: job}) })
		return nil
	})
	watching := builder.ControllerManagedBy(mgr).
		Named(strings.ToLower(d.kind.Kind+"."+d.kind.Group)).
		For(stub(d.kind, "", ""), builder.WithPredicates(resyncs)).
		WatchesRawSource(changes).
		WithOptions(controller.Options{MaxConcurrentReconciles: cmp.Or(config.Workers, 64), RateLimiter: retries()}).
		WatchesRawSource(d.Source())
	for _, further := range config.Watches {
		watching = watching.WatchesRawSource(further)
	}
	err = watching.Complete(reconcile.Func(d.reconcile))
	if err != nil {
		return fmt.Errorf("registering a controller for %s: %w", d.kind.Kind, err)
	}
	return nil
}

// retries stops doubling early, since a job's timers wait on its next pass.
func retries() workqueue.TypedRateLimiter[reconcile.Request] {
	return workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](20*time.Millisecond, 30*time.Second)
}

func (d *Driver[T]) prototype() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(d.kind)
	return u
}

// read is nil for a job that has gone, or that only one of the caches has. The other's event brings another pass.
func (d *Driver[T]) read(ctx context.Context, key types.NamespacedName) (*packedJob, error) {
	err := d.manager.GetCache().Get(ctx, key, stub(d.kind, "", ""), client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return d.jobs.get(ctx, key)
}

func (d *Driver[T]) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	packed, err := d.read(ctx, request.NamespacedName)
	if err != nil {
		return reconcile.Result{}, fmt.Errorf("reading %s %s: %w", d.kind.Kind, request.NamespacedName, err)
	}
	if packed == nil {
		d.Forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	version, err := d.decode(packed)
	if err != nil {
		d.latest.putName(packed)
		return reconcile.Result{}, d.stallUndescribed(ctx, packed, status.ReasonDamagedStatus, fmt.Errorf("the job cannot be decoded: %w", err))
	}
	s := d.storeForDecoded(ctx, version, version.object)
	if version.object.GetDeletionTimestamp() != nil {
		return s.finalize(ctx)
	}
	if s.fault != nil {
		return reconcile.Result{}, d.stallUndescribed(ctx, packed, status.ReasonPluginFailed, fmt.Errorf("describing the job: %w", s.fault))
	}
	defer s.reportPass()
	if added, err := s.addFinalizer(ctx); added || err != nil {
		return reconcile.Result{}, err // the change brings the next pass
	}
	wait, err := d.engine.Reconcile(ctx, s, s.job)
	if s.job.Status.Finished() && s.object.GetResourceVersion() == packed.ResourceVersion {
		d.latest.putName(s.object) // finished jobs are many, and seldom have a pass
	}
	return reconcile.Result{RequeueAfter: wait}, err
}
