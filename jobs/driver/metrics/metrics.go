// Package metrics has Prometheus collectors for a driver.
//
// [Jobs] says how jobs of any kind are doing. Register it with a registry, and give each
// driver its Observe method as OnPass. [Training] and [JobSet] are the counters of Kubeflow's
// training operator and of JobSet, whose Count is a driver's OnTransition.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/status"
)

// deleted is the key of the counter of deletions.
const deleted status.State = "Deleted"

// counters has a counter for each state that is counted.
type counters map[status.State]*prometheus.CounterVec

// Describe is part of [prometheus.Collector].
func (c counters) Describe(to chan<- *prometheus.Desc) {
	for _, counter := range c {
		counter.Describe(to)
	}
}

// Collect is part of [prometheus.Collector].
func (c counters) Collect(to chan<- prometheus.Metric) {
	for _, counter := range c {
		counter.Collect(to)
	}
}

func (c counters) count(transition driver.Transition, labels ...string) {
	if transition.Deleted {
		transition.State = deleted
	}
	if counter := c[transition.State]; counter != nil {
		counter.WithLabelValues(labels...).Inc()
	}
}

// Training is training_operator_jobs_{created,deleted,successful,failed,restarted}_total,
// labelled job_namespace and framework. It is a [prometheus.Collector].
type Training struct{ counters }

// NewTraining returns the counters at zero.
func NewTraining() *Training {
	counter := func(name, help string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "training_operator_jobs_" + name + "_total", Help: help},
			[]string{"job_namespace", "framework"})
	}
	return &Training{counters{
		status.Created:    counter("created", "Jobs that were accepted."),
		deleted:           counter("deleted", "Jobs that were deleted."),
		status.Succeeded:  counter("successful", "Jobs that succeeded."),
		status.Failed:     counter("failed", "Jobs that failed."),
		status.Restarting: counter("restarted", "Times that a job began to restart."),
	}}
}

// Count returns the OnTransition function for one framework's driver.
func (t *Training) Count(framework string) func(driver.Transition) {
	return func(transition driver.Transition) { t.count(transition, transition.Owner.Namespace, framework) }
}

// JobSet is jobset_completed_total and jobset_failed_total, labelled jobset_name and
// namespace. It is a [prometheus.Collector].
type JobSet struct{ counters }

// NewJobSet returns the counters at zero.
func NewJobSet() *JobSet {
	counter := func(name, help string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "jobset_" + name + "_total", Help: help}, []string{"jobset_name", "namespace"})
	}
	return &JobSet{counters{
		status.Succeeded: counter("completed", "JobSets that completed."),
		status.Failed:    counter("failed", "JobSets that failed."),
	}}
}

// Count is the OnTransition function for the driver of JobSets.
func (j *JobSet) Count(transition driver.Transition) {
	j.count(transition, transition.Owner.Name, transition.Owner.Namespace)
}
