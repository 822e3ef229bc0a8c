package primitives

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/gang"
)

type reconciler struct {
	client.Client
	// live reads past the cache.
	live client.Reader
}

// Register adds the controller of MPIRuns to a manager, whose scheme must have the type.
func Register(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&MPIRun{}).Owns(&corev1.Pod{}).Owns(podGroupOf(&MPIRun{})).
		Complete(reconciler{Client: mgr.GetClient(), live: mgr.GetAPIReader()})
}

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	run := &MPIRun{}
	if err := r.Get(ctx, request.NamespacedName, run); err != nil || run.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	next, err := r.decide(ctx, r.Client, run)
	if err == nil && len(next.create) > 0 {
		// Names are random, so the API server would not refuse a pod that the cache has missed.
		next, err = r.decide(ctx, r.live, run)
	}
	if err == nil {
		err = r.apply(ctx, run, next)
	}
	if err != nil {
		return ctrl.Result{}, fmt.Errorf("reconciling %s: %w", request.NamespacedName, err)
	}
	return ctrl.Result{RequeueAfter: next.wait}, nil
}

func (r reconciler) decide(ctx context.Context, reader client.Reader, run *MPIRun) (step, error) {
	if run.Status.StartTime == nil {
		admitted, why, err := r.prepare(ctx, run)
		if err != nil || !admitted {
			return waitForGang(run, why, time.Now()), err
		}
	}
	var list corev1.PodList
	if err := reader.List(ctx, &list, client.InNamespace(run.Namespace), client.MatchingLabels{runLabel: run.Name}); err != nil {
		return step{}, err
	}
	owned := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, run) })
	return nextStep(run, owned, time.Now())
}

// prepare makes the objects that the pods need, and reports whether Volcano has admitted the gang.
func (r reconciler) prepare(ctx context.Context, run *MPIRun) (admitted bool, why string, err error) {
	objects, err := supportingObjects(run)
	if err != nil {
		return false, "", err
	}
	for _, object := range objects {
		if err := client.IgnoreAlreadyExists(r.Create(ctx, object)); err != nil {
			return false, "", err
		}
	}
	podGroup := podGroupOf(run)
	err = r.live.Get(ctx, client.ObjectKeyFromObject(podGroup), podGroup)
	admitted, why = gang.Volcano().Admits(podGroup)
	return admitted, why, err
}

// apply makes a step's writes in order, and stops at the first that fails.
func (r reconciler) apply(ctx context.Context, run *MPIRun, next step) error {
	for _, pod := range next.number {
		if err := r.Update(ctx, pod); err != nil {
			return err
		}
	}
	// The update is locked. Before a create it is made even if nothing has changed, to prove
	// that the cached run is current, and so has not finished.
	if len(next.create) > 0 || !equality.Semantic.DeepEqual(run.Status, next.status) {
		run.Status = next.status
		if err := r.Status().Update(ctx, run); err != nil {
			return err
		}
	}
	for _, pod := range next.delete {
		if err := client.IgnoreNotFound(r.Delete(ctx, pod)); err != nil {
			return err
		}
	}
	if states.Finished(run.Status.Conditions) {
		return client.IgnoreNotFound(r.Delete(ctx, podGroupOf(run)))
	}
	specs, err := podSpecs(run)
	if err != nil {
		return err
	}
	for _, missing := range next.create {
		pod, err := newPod(run, missing, specs[missing.role])
		if err == nil {
			err = r.Create(ctx, pod)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
