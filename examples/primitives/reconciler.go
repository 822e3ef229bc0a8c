package primitives

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs/ownpods"
)

// Reconciler reconciles MPIRuns.
type Reconciler struct {
	// Runner runs the pods. Give it a Hub and a Supervisor to have a restart keep them.
	Runner ownpods.Runner
}

// NewReconciler returns a reconciler that writes with one client, and reads past its cache with another.
func NewReconciler(writer client.Client, live client.Reader) *Reconciler {
	return &Reconciler{Runner: ownpods.Runner{Client: writer, Live: live, Keys: keys, MainContainer: mainContainer, Clock: clock.RealClock{}}}
}

// Register adds the reconciler to a manager, whose scheme must have the type.
func (r *Reconciler) Register(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).For(&MPIRun{}).Owns(&corev1.Pod{}).Owns(podGroupOf(&MPIRun{})).WatchesRawSource(r.Runner.Reports()).Complete(r)
}

// Reconcile makes one pass over a run.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	run := &MPIRun{}
	if err := r.Runner.Client.Get(ctx, request.NamespacedName, run); err != nil || run.DeletionTimestamp != nil {
		r.Runner.Forget(request.NamespacedName)
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if admitted, err := r.prepare(ctx, run); err != nil || !admitted {
		return ctrl.Result{}, err
	}
	out, err := r.Runner.Step(ctx, jobOf(run))
	if out.State.Phase != "" {
		err = errors.Join(err, r.report(ctx, run, statusOf(run, out, r.Runner.Clock.Now())))
	}
	if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: out.After}, nil
}

// report writes the status if it has changed, and gives up a finished run's gang.
func (r *Reconciler) report(ctx context.Context, run *MPIRun, next MPIRunStatus) error {
	if !equality.Semantic.DeepEqual(run.Status, next) {
		run.Status = next
		if err := r.Runner.Client.Status().Update(ctx, run); err != nil {
			return err
		}
	}
	if states.Finished(next.Conditions) {
		return client.IgnoreNotFound(r.Runner.Client.Delete(ctx, podGroupOf(run)))
	}
	return nil
}
