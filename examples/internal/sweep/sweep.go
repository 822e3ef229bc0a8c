// Package sweep holds the deprecated types that package primitives exports. It is a
// hand-written reconciler on the single functions of package jobs.
//
// It runs a Sweep: workers in a gang, each with a hostfile of all of them. A failed
// worker stays failed, and the sweep tolerates as many of those as its backoff limit.
// Since it never replaces a pod, it needs none of the driver's rules of counting.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jobkit/jobkit/expectations"
	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

// Sweep stands for a platform's existing CRD.
type Sweep struct {
	Owner   jobs.Owner
	Workers jobs.ReplicaSpec
	Policy  jobs.RunPolicy
	Status  status.Job
}

// Reconciler reconciles Sweeps.
type Reconciler struct {
	Client   client.Client
	Clock    clock.PassiveClock
	InFlight *expectations.Tracker
}

// Reconcile makes one pass, and leaves the new status in the sweep for the caller to store.
func (r *Reconciler) Reconcile(ctx context.Context, sweep *Sweep) (reconcile.Result, error) {
	job := jobs.Job{Owner: sweep.Owner, Roles: []jobs.Role{sweep.Workers.Role("Worker", nil)}, Policy: sweep.Policy, Status: sweep.Status}
	if errs := jobs.Validate(job); len(errs) > 0 {
		sweep.Status = sweep.Status.Enter(status.Stalled, status.ReasonInvalidSpec, errs.ToAggregate().Error(), r.Clock.Now())
		return reconcile.Result{}, nil
	}
	now, inFlight := r.Clock.Now(), r.InFlight.Pending(job.Owner.UID)
	var pods corev1.PodList
	if err := r.Client.List(ctx, &pods, client.InNamespace(job.Owner.Namespace), client.MatchingLabels(job.Selector())); err != nil {
		return reconcile.Result{}, fmt.Errorf("listing pods: %w", err)
	}
	children := jobs.ReadPods(job, pods.Items)

	s := sweep.Status.Proceed()
	if s.StartTime == nil {
		s = s.Enter(status.Created, "Accepted", "", now).Start(now)
	}
	s.ReplicaStatuses = jobs.Count(job, children)
	failed := int32(0)
	for _, child := range children {
		r.InFlight.Release(job.Owner.UID, expectations.Create("Pod", child.Object.GetName()))
		if child.Result != nil && child.Result.Outcome != jobs.Success {
			failed++
		}
	}
	late, wait := jobs.PastDeadline(sweep.Policy, s, now)
	switch workers := job.Roles[0].Replicas; {
	case jobs.PastBackoffLimit(sweep.Policy, failed, children):
		s = s.Enter(status.Failed, status.ReasonBackoffLimitExceeded, fmt.Sprint(failed, " workers failed"), now)
	case s.Total().Succeeded+failed == workers:
		s = s.Enter(status.Succeeded, "Swept", "", now)
	case late:
		s = s.Enter(status.Failed, status.ReasonDeadlineExceeded, "", now)
	case s.Total().Ready == workers:
		s = s.Enter(status.Running, "AllReady", "", now)
	}
	sweep.Status = s

	if s.Finished() {
		var errs []error
		for _, child := range jobs.CleanUp(sweep.Policy, s, children) {
			errs = append(errs, client.IgnoreNotFound(r.Client.Delete(ctx, child.Object)))
		}
		return reconcile.Result{}, errors.Join(errs...)
	}
	if err := r.ensureSupport(ctx, job); err != nil {
		return reconcile.Result{}, err
	}
	for index := range job.Roles[0].Members() {
		exists := slices.ContainsFunc(children, func(c jobs.Child) bool { return c.Index == index })
		done := s.ReplicaStatuses["Worker"].SucceededIndexes.Has(index)
		if !exists && !done && !inFlight.Has(expectations.Create("Pod", job.ChildName("Worker", index))) {
			if err := r.createPod(ctx, job, index); err != nil {
				return reconcile.Result{}, err
			}
		}
	}
	return reconcile.Result{RequeueAfter: wait}, nil
}

func (r *Reconciler) ensureSupport(ctx context.Context, job jobs.Job) error {
	scheduler, podGroup := gang.SchedulerPlugins(), &unstructured.Unstructured{}
	podGroup.SetGroupVersionKind(scheduler.Kind)
	podGroup.SetNamespace(job.Owner.Namespace)
	podGroup.SetName(job.Owner.Name)
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, podGroup, func() error {
		podGroup.SetOwnerReferences([]metav1.OwnerReference{job.Owner.Reference()})
		scheduler.Fill(podGroup, gang.Groups(job, nil)[0])
		return nil
	})
	return errors.Join(err, client.IgnoreAlreadyExists(r.Client.Create(ctx, jobs.NewService(job))))
}

func (r *Reconciler) createPod(ctx context.Context, job jobs.Job, index int32) error {
	var hosts []mpi.Host
	for peer := range job.Roles[0].Members() {
		hosts = append(hosts, mpi.Host{Name: job.Address("Worker", peer), Slots: 1})
	}
	hostfile, err := mpi.Hostfile(mpi.OpenMPI, hosts)
	if err != nil {
		return err
	}
	pod := jobs.NewPod(job, jobs.Replica{Role: "Worker", Index: index})
	jobs.AddEnv(&pod.Spec.Containers[0], jobs.Env("HOSTFILE", hostfile))
	scheduler := gang.SchedulerPlugins()
	scheduler.Join(pod, job.Owner.Name, "Worker")
	pod.Spec.SchedulerName = scheduler.Name

	write := expectations.Create("Pod", pod.Name)
	r.InFlight.Expect(job.Owner.UID, write)
	if err := r.Client.Create(ctx, pod); err != nil {
		r.InFlight.Release(job.Owner.UID, write)
		return client.IgnoreAlreadyExists(err)
	}
	return nil
}
