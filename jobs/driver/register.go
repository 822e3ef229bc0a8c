package driver

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
	// Jobs are watched unstructured and decoded one by one: a typed watch would stop
	// for all of them at the first that cannot be decoded.
	watching := builder.ControllerManagedBy(mgr).
		Named(strings.ToLower(d.kind.Kind + "." + d.kind.Group)).
		For(d.prototype()).
		WithOptions(controller.Options{MaxConcurrentReconciles: cmp.Or(config.Workers, 40), RateLimiter: retries()}).
		WatchesRawSource(d.Source())
	for _, source := range config.Watches {
		watching = watching.WatchesRawSource(source)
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

func (d *Driver[T]) reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	raw := d.prototype()
	if err := d.manager.GetCache().Get(ctx, request.NamespacedName, raw, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) {
		d.Forget(request.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, fmt.Errorf("reading %s %s: %w", d.kind.Kind, request.NamespacedName, err)
	}
	version, err := d.decode(raw)
	if err != nil {
		// It is remembered all the same, so that its deletion is told.
		version.object = empty[T]()
		version.object.SetNamespace(raw.GetNamespace())
		version.object.SetName(raw.GetName())
		version.object.SetUID(raw.GetUID())
		d.latest.put(version)
		return reconcile.Result{}, d.stallUndescribed(ctx, raw, status.ReasonDamagedStatus, fmt.Errorf("the job cannot be decoded: %w", err))
	}
	s := d.storeForDecoded(ctx, version, version.object)
	if raw.GetDeletionTimestamp() != nil {
		return s.finalize(ctx)
	}
	if s.fault != nil {
		return reconcile.Result{}, d.stallUndescribed(ctx, raw, status.ReasonPluginFailed, fmt.Errorf("describing the job: %w", s.fault))
	}
	defer s.reportPass()
	if added, err := s.addFinalizer(ctx); added || err != nil {
		return reconcile.Result{}, err // the change brings the next pass
	}
	wait, err := d.engine.Reconcile(ctx, s, s.job)
	return reconcile.Result{RequeueAfter: wait}, err
}
