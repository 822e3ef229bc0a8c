package ownpods

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// Reports is the source of the passes that the supervisors' reports call for. Give it to your
// controller's WatchesRawSource.
func (r *Runner) Reports() source.Source {
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		wake := queue.Add
		r.wake.Store(&wake)
		return nil
	})
}

// Forget has the hub drop what it knows of a job. Call it when the job has been deleted.
func (r *Runner) Forget(job types.NamespacedName) {
	if r.Hub != nil {
		r.Hub.Direct(supervisor.Job{Secret: secretOf(job)})
	}
}

func secretOf(job types.NamespacedName) types.NamespacedName {
	return types.NamespacedName{Namespace: job.Namespace, Name: job.Name + "-supervisor"}
}

// supervised describes a job to the hub, and makes the Secret with its key if there is none.
func (r *Runner) supervised(ctx context.Context, job client.Object) (supervisor.Job, error) {
	request := reconcile.Request{NamespacedName: client.ObjectKeyFromObject(job)}
	id := secretOf(request.NamespacedName)
	secret := &corev1.Secret{}
	err := r.Live.Get(ctx, id, secret)
	if apierrors.IsNotFound(err) {
		secret, err = r.createSecret(ctx, job, id.Name)
	}
	if err != nil {
		return supervisor.Job{}, fmt.Errorf("getting the supervisors' key from the Secret %s: %w", id, err)
	}
	if !metav1.IsControlledBy(secret, job) {
		return supervisor.Job{}, fmt.Errorf("the Secret %s is not this job's: remove it, or give the job another name", id)
	}
	changed := func() {
		if wake := r.wake.Load(); wake != nil {
			(*wake)(request)
		}
	}
	return supervisor.Job{Secret: id, Key: secret.Data, Changed: changed}, nil
}

func (r *Runner) createSecret(ctx context.Context, job client.Object, name string) (*corev1.Secret, error) {
	key, err := supervisor.NewKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: key}
	if err := r.own(job, secret); err != nil {
		return nil, err
	}
	return secret, r.Client.Create(ctx, secret)
}

// withUnheard adds a wait for each ready pod whose supervisor has long failed to reach the hub.
func withUnheard(out lifecycle.Output, now time.Time) lifecycle.Output {
	const patience = time.Minute
	for member := range out.Members() {
		if !member.InPlay() || !member.Replica.Ready || member.Replica.Process == nil || member.Replica.Process.Heard {
			continue
		}
		if left := member.Replica.Process.Since.Add(patience).Sub(now); left > 0 {
			out.After = limits.Sooner(out.After, left)
		} else {
			out.Waits = append(out.Waits, lifecycle.Wait{For: lifecycle.Supervisor, Member: member})
		}
	}
	return out
}
