package primitives

import (
	"context"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// prepare makes the objects that a new run's pods need, and reports whether Volcano has admitted its gang.
func (r *Reconciler) prepare(ctx context.Context, run *MPIRun) (admitted bool, err error) {
	if _, begun, _ := stateOf(run); begun || run.Status.StartTime != nil {
		return true, nil
	}
	objects, err := supportingObjects(run)
	if err != nil {
		return false, err
	}
	for _, object := range objects {
		if err := client.IgnoreAlreadyExists(r.Client.Create(ctx, object)); err != nil {
			return false, err
		}
	}
	podGroup := podGroupOf(run)
	if err := r.Live.Get(ctx, client.ObjectKeyFromObject(podGroup), podGroup); err != nil {
		return false, err
	}
	admitted, why := gang.Volcano().Admits(podGroup)
	if admitted {
		return true, nil
	}
	conditions := states.Enter(run.Status.Conditions, "Pending", gang.ReasonNotAdmitted, why, run.Generation, r.Clock.Now())
	return false, r.report(ctx, run, MPIRunStatus{Conditions: conditions})
}

// supervised describes a run to the hub, and makes the Secret with its key if there is none.
func (r *Reconciler) supervised(ctx context.Context, run *MPIRun) (supervisor.Job, error) {
	job := supervisor.Job{Secret: supervisorSecret(run)}
	if r.Hub == nil {
		return job, nil
	}
	if r.wake != nil {
		request := ctrl.Request{NamespacedName: client.ObjectKeyFromObject(run)}
		job.Changed = func() { r.wake(request) }
	}
	secret := &corev1.Secret{}
	err := r.Live.Get(ctx, job.Secret, secret)
	if apierrors.IsNotFound(err) {
		secret.ObjectMeta = metaOf(run, job.Secret.Name)
		if secret.Data, err = supervisor.NewKey(rand.Reader); err == nil {
			err = r.Client.Create(ctx, secret)
		}
	}
	if err == nil && !metav1.IsControlledBy(secret, run) {
		err = fmt.Errorf("the Secret %s is not this run's: remove it, or give the run another name", job.Secret)
	}
	job.Key = secret.Data
	return job, err
}
