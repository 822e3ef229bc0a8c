package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/admission"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/driver/metrics"
)

func (o *options) enable(list string) error {
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		if _, known := kinds.Find(name); !known {
			return fmt.Errorf("choose from %s", strings.ToLower(kinds.Names()))
		}
		o.schemes = append(o.schemes, name)
	}
	return nil
}

// A registrar adds kinds to a manager.
type registrar struct {
	*options
	manager manager.Manager
	health  *metrics.Jobs
	// hub is nil without --supervisor-image.
	hub    *driver.Supervisors
	served int
}

func registerAll(mgr manager.Manager, o *options) (err error) {
	var queue *driver.Queue
	if o.Queued {
		if queue, err = driver.NewQueue(mgr, o.Queue); err != nil {
			return err
		}
	}
	training, sets := metrics.NewTraining(), metrics.NewJobSet()
	r := &registrar{options: o, manager: mgr, health: metrics.NewJobs()}
	if r.hub, err = newSupervisors(mgr, o); err != nil {
		return err
	}
	err = errors.Join(ctrlmetrics.Registry.Register(training), ctrlmetrics.Registry.Register(sets), ctrlmetrics.Registry.Register(r.health))
	for _, kind := range kinds.All() {
		count := sets.Count
		if kind.Framework != "" {
			count = training.Count(kind.Framework)
		}
		err = errors.Join(err, r.register(kind, queue, count))
	}
	if err == nil && r.served == 0 {
		return errors.New("no job CRD is installed: apply examples/operator/config/crd")
	}
	return err
}

func (r *registrar) register(row kinds.Kind, queue *driver.Queue, count func(driver.Transition)) error {
	kind := row.Stored()
	if len(r.schemes) > 0 && !slices.Contains(r.schemes, strings.ToLower(kind.Kind)) {
		return nil
	}
	if _, err := r.manager.GetRESTMapper().RESTMapping(kind.GroupKind(), kind.Version); meta.IsNoMatchError(err) && len(r.schemes) == 0 {
		r.manager.GetLogger().Info("not serving a kind whose CRD is not installed", "kind", kind.Kind)
		return nil
	} else if err != nil {
		return fmt.Errorf("looking for the CRD of %s: %w", kind.Kind, err)
	}
	r.served++
	config := driver.Config[kinds.Job]{
		Empty: row.Empty,
		Name:  row.Controller,
		Describe: func(job kinds.Job) jobs.Job {
			return r.underTrainer(job, r.withinKueue(job, job.Describe(&r.Settings)))
		},
		SetStatus:    kinds.Job.SetStatus,
		Namespace:    r.namespace,
		Workers:      r.threads,
		Queue:        queue,
		Supervisors:  r.hub,
		OnTransition: count,
		OnPass:       r.health.Observe,
	}
	ready := driver.Ready(r.manager, config, row.Empty.Describe(&r.Settings).ChildKind().Kind, corev1.SchemeGroupVersion.WithKind("Service"))
	return errors.Join(driver.Register(r.manager, config), r.manager.AddReadyzCheck(strings.ToLower(kind.Kind), ready))
}

// withinKueue keeps a job that Kueue manages from running outside its quota, and an invalid one
// from holding that quota for ever.
func (o *options) withinKueue(object client.Object, job jobs.Job) jobs.Job {
	if admission.ByKueue(object, job) {
		job.Errors = slices.Concat(job.Errors, admission.ValidateRoleKeys(job))
		job.InvalidLimit = o.invalidLimit
	}
	return job
}

// underTrainer fails a TrainJob's set that is invalid. Trainer never mends a set that it has started, and shows only its end.
func (o *options) underTrainer(object client.Object, job jobs.Job) jobs.Job {
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil && owner.Kind == "TrainJob" {
		job.InvalidLimit = o.invalidLimit
	}
	return job
}
