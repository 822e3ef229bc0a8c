package primitives

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// Reconciler reconciles MPIRuns.
type Reconciler struct {
	Client client.Client
	// Live reads past the cache.
	Live  client.Reader
	Clock clock.PassiveClock
	// Hub and Supervisor, if set, have a restart keep the pods.
	Hub        *supervisor.Hub
	Supervisor supervisor.Options

	// wake asks for a pass over a run, from any goroutine.
	wake func(ctrl.Request)
}

// Register adds the reconciler to a manager, whose scheme must have the type.
func (r *Reconciler) Register(mgr ctrl.Manager) error {
	reports := source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		r.wake = queue.Add
		return nil
	})
	return ctrl.NewControllerManagedBy(mgr).For(&MPIRun{}).Owns(&corev1.Pod{}).Owns(podGroupOf(&MPIRun{})).WatchesRawSource(reports).Complete(r)
}

// Reconcile makes one pass over a run.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	run := &MPIRun{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace, Name: request.Name}}
	if err := r.Client.Get(ctx, request.NamespacedName, run); err != nil || run.DeletionTimestamp != nil {
		if r.Hub != nil {
			r.Hub.Direct(supervisor.Job{Secret: supervisorSecret(run)}) // with no children, it forgets the run
		}
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if admitted, err := r.prepare(ctx, run); err != nil || !admitted {
		return ctrl.Result{}, err
	}

	out, all, err := r.step(ctx, r.Client, run)
	// Names are random, so the API server would not refuse a pod that the cache has missed.
	if err == nil && (out.Need != nil || len(out.Create) > 0) {
		out, all, err = r.step(ctx, r.Live, run)
	}
	if err == nil {
		err = r.apply(ctx, run, all, out)
	}
	if err != nil {
		return ctrl.Result{}, fmt.Errorf("reconciling %s: %w", request.NamespacedName, err)
	}
	return ctrl.Result{RequeueAfter: out.After}, nil // a step that asks for another has changed the run, which brings a pass
}

// step reads a run's pods, gives their supervisors the orders of the stored state, and has the lifecycle decide.
func (r *Reconciler) step(ctx context.Context, reader client.Reader, run *MPIRun) (out lifecycle.Output, all []corev1.Pod, err error) {
	var list corev1.PodList
	listErr := reader.List(ctx, &list, client.InNamespace(run.Namespace), client.MatchingLabels{runLabel: run.Name})
	job, keyErr := r.supervised(ctx, run)
	state, found, stateErr := stateOf(run)
	if err := errors.Join(listErr, keyErr, stateErr); err != nil {
		return out, nil, err
	}
	all = slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, run) })
	replicas := replicasOf(all)
	if !found {
		withoutCountedFailures(run, all, replicas)
	}
	if r.Hub != nil {
		replicas = r.Hub.DirectPods(job, state, all, replicas)
	}
	out, err = lifecycle.Step(specOf(run, r.Hub != nil), state, replicas, r.Clock.Now())
	return out, all, err
}

// apply makes a step's writes in order, and stops at the first that fails.
func (r *Reconciler) apply(ctx context.Context, run *MPIRun, all []corev1.Pod, out lifecycle.Output) error {
	// This is the write that counts. It is locked, and so also proves that the cached run is current.
	if setState(run, out.State) || len(out.Delete)+len(out.Start)+len(out.Create) > 0 {
		if err := r.Client.Update(ctx, run); err != nil {
			return err
		}
	}
	for _, member := range out.Delete {
		if err := client.IgnoreNotFound(r.Client.Delete(ctx, &all[member.Position])); err != nil {
			return err
		}
	}
	for _, member := range out.Start {
		all[member.Position].Labels[attemptLabel] = fmt.Sprint(member.Attempt)
		if err := r.Client.Update(ctx, &all[member.Position]); err != nil {
			return err
		}
	}
	return errors.Join(r.create(ctx, run, out), r.report(ctx, run, statusOf(run, out, r.Clock.Now())))
}

func (r *Reconciler) create(ctx context.Context, run *MPIRun, out lifecycle.Output) error {
	specs, err := podSpecs(run)
	if err != nil {
		return err
	}
	for _, member := range out.Create {
		pod, err := newPod(run, member, specs[member.Role], r.Supervisor, out.State.OrderToStart(member.Attempt))
		if err == nil {
			err = r.Client.Create(ctx, pod)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// report writes the status if it has changed, and gives up a finished run's gang.
func (r *Reconciler) report(ctx context.Context, run *MPIRun, next MPIRunStatus) error {
	if !equality.Semantic.DeepEqual(run.Status, next) {
		run.Status = next
		if err := r.Client.Status().Update(ctx, run); err != nil {
			return err
		}
	}
	if states.Finished(next.Conditions) {
		return client.IgnoreNotFound(r.Client.Delete(ctx, podGroupOf(run)))
	}
	return nil
}
