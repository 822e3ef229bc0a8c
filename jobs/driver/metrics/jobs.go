package metrics

import (
	"cmp"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// Jobs is a [prometheus.Collector] of these, each labelled kind and job_namespace:
//
//	jobkit_jobs{state}                      jobs in each state
//	jobkit_jobs_stalled{reason}             jobs that somebody must attend to
//	jobkit_jobs_waiting{reason}             jobs in a wait that should end by itself
//	jobkit_jobs_failed_total{reason}        jobs that have failed
//	jobkit_failures_total{reason}           failures of replicas, such as OOMKilled
//	jobkit_disruptions_total{reason}        disruptions of replicas, such as Evicted
//	jobkit_lost_seconds_total{reason}       time from an incident until work went on
//	jobkit_faults_total{reason}             refused writes, failed reads and plugins' errors
//	jobkit_time_to_running_seconds          from a job's start time until it is first Running
//	jobkit_time_to_recovery_seconds         from Restarting until it is Running again
type Jobs struct {
	states, stalled, waiting              *prometheus.GaugeVec
	failed, failures, disruptions, faults *prometheus.CounterVec
	lost                                  *prometheus.CounterVec
	toRunning, toRecovery                 *prometheus.HistogramVec

	mu sync.Mutex
	// standings has what each job adds to the gauges.
	standings map[types.UID]standing
}

// A standing is a job's labels in the gauges. A reason is empty if it does not apply.
type standing struct{ kind, namespace, state, stalled, waiting string }

// NewJobs returns a Jobs that knows of no job.
func NewJobs() *Jobs {
	labels := func(more ...string) []string { return append([]string{"kind", "job_namespace"}, more...) }
	gauge := func(name, help, label string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels(label))
	}
	counter := func(name, help string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels("reason"))
	}
	histogram := func(name, help string) *prometheus.HistogramVec {
		buckets := []float64{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600}
		return prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels())
	}
	return &Jobs{
		states:      gauge("jobkit_jobs", "Jobs in each state. One that has never been valid is in the state None.", "state"),
		stalled:     gauge("jobkit_jobs_stalled", "Jobs in a wait that somebody must end.", "reason"),
		waiting:     gauge("jobkit_jobs_waiting", "Jobs in a wait that should end by itself.", "reason"),
		failed:      counter("jobkit_jobs_failed_total", "Jobs that have failed."),
		failures:    counter("jobkit_failures_total", "Failures of replicas, less those that follow from another incident."),
		disruptions: counter("jobkit_disruptions_total", "Disruptions of replicas, less those that follow from another incident."),
		lost:        counter("jobkit_lost_seconds_total", "Time from an incident until its job worked again, by the incident's reason."),
		faults:      counter("jobkit_faults_total", "Refused writes, failed reads and errors of plugins."),
		toRunning:   histogram("jobkit_time_to_running_seconds", "Time from a job's start, or resumption, until it is first Running."),
		toRecovery:  histogram("jobkit_time_to_recovery_seconds", "Time from the beginning of a restart until the job is Running again."),
		standings:   map[types.UID]standing{},
	}
}

func (j *Jobs) collectors() []prometheus.Collector {
	return []prometheus.Collector{j.states, j.stalled, j.waiting, j.failed, j.failures, j.disruptions, j.lost, j.faults, j.toRunning, j.toRecovery}
}

// Describe is part of [prometheus.Collector].
func (j *Jobs) Describe(to chan<- *prometheus.Desc) {
	for _, collector := range j.collectors() {
		collector.Describe(to)
	}
}

// Collect is part of [prometheus.Collector].
func (j *Jobs) Collect(to chan<- prometheus.Metric) {
	for _, collector := range j.collectors() {
		collector.Collect(to)
	}
}

// Observe is the OnPass function for any number of drivers.
func (j *Jobs) Observe(pass driver.Pass) {
	j.move(pass)
	kind, namespace := pass.Owner.Kind.Kind, pass.Owner.Namespace
	for _, reason := range pass.Faults {
		j.faults.WithLabelValues(kind, namespace, reason).Inc()
	}
	for _, incident := range pass.Incidents {
		reason := text.Reason(incident.Result.Reason)
		switch {
		case incident.Excused:
		case incident.Result.Outcome == pods.Disruption:
			j.disruptions.WithLabelValues(kind, namespace, reason).Inc()
		default:
			j.failures.WithLabelValues(kind, namespace, reason).Inc()
		}
	}

	before, after := pass.Before, pass.After
	for reason, seconds := range newlyLost(before.Incidents, after.Incidents) {
		j.lost.WithLabelValues(kind, namespace, reason).Add(float64(seconds))
	}
	if after.Is(status.Failed) && !before.Finished() {
		j.failed.WithLabelValues(kind, namespace, after.Condition(status.Failed).Reason).Inc()
	}
	if !after.Is(status.Running) || before.Is(status.Running) {
		return
	}
	running := after.Condition(status.Running).LastTransitionTime
	if before.RunningTime == nil && after.StartTime != nil {
		j.toRunning.WithLabelValues(kind, namespace).Observe(running.Sub(after.StartTime.Time).Seconds())
	}
	if before.Is(status.Restarting) {
		j.toRecovery.WithLabelValues(kind, namespace).Observe(running.Sub(before.Condition(status.Restarting).LastTransitionTime.Time).Seconds())
	}
}

// newlyLost is the lost time that one history has and an earlier one has not, by reason.
func newlyLost(before, after []status.Incident) map[string]int64 {
	type identity struct {
		second       int64
		role, reason string
		index        int32
	}
	growth := map[identity]int64{}
	for sign, history := range map[int64][]status.Incident{-1: before, 1: after} {
		for _, i := range history {
			growth[identity{i.Time.Unix(), i.Role, i.Reason, i.Index}] += sign * ptr.Deref(i.LostSeconds, 0)
		}
	}
	lost := map[string]int64{}
	for incident, seconds := range growth {
		if seconds > 0 {
			lost[incident.reason] += seconds
		}
	}
	return lost
}

// move takes a job out of the gauges as it stood, and puts it in as it stands now.
func (j *Jobs) move(pass driver.Pass) {
	now := standing{
		kind:      pass.Owner.Kind.Kind,
		namespace: pass.Owner.Namespace,
		state:     cmp.Or(string(pass.After.State()), "None"),
		stalled:   pass.After.Condition(status.Stalled).Reason,
		waiting:   pass.After.Condition(status.Reconciling).Reason,
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	before, known := j.standings[pass.Owner.UID]
	if known && before == now && !pass.Released {
		return
	}
	if known {
		j.add(before, -1)
		delete(j.standings, pass.Owner.UID)
	}
	if !pass.Released {
		j.add(now, 1)
		j.standings[pass.Owner.UID] = now
	}
}

func (j *Jobs) add(s standing, n float64) {
	j.states.WithLabelValues(s.kind, s.namespace, s.state).Add(n)
	if s.stalled != "" {
		j.stalled.WithLabelValues(s.kind, s.namespace, s.stalled).Add(n)
	}
	if s.waiting != "" {
		j.waiting.WithLabelValues(s.kind, s.namespace, s.waiting).Add(n)
	}
}
