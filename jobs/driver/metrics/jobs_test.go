package metrics_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/driver/metrics"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

func TestJobsFollowsEachPass(t *testing.T) {
	health, registry := metrics.NewJobs(), prometheus.NewPedanticRegistry()
	registry.MustRegister(health)
	owner := jobstest.Owner()
	at := func(seconds int) time.Time { return jobstest.Epoch().Add(time.Duration(seconds) * time.Second) }
	var stored status.Job
	// pass returns every sample that is not zero. A histogram's is its sum.
	pass := func(p driver.Pass) string {
		p.Owner, p.Before, stored = owner, stored, p.After
		health.Observe(p)
		families, err := registry.Gather()
		testcluster.Must(t, err)
		var samples []string
		for _, family := range families {
			for _, m := range family.GetMetric() {
				if value := m.GetGauge().GetValue() + m.GetCounter().GetValue() + m.GetHistogram().GetSampleSum(); value != 0 {
					samples = append(samples, fmt.Sprint(strings.TrimPrefix(family.GetName(), "jobkit_"), "/", m.GetLabel()[len(m.GetLabel())-1].GetValue(), "=", value))
				}
			}
		}
		return strings.Join(samples, " ")
	}
	want := func(got, want string) {
		t.Helper()
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	created := status.Job{}.Enter(status.Created, "", "", at(0)).Start(at(0))
	want(pass(driver.Pass{After: created.Enter(status.Stalled, "NameTaken", "", at(0)), Faults: []string{"NameTaken"}}), "faults_total/NameTaken=1 jobs/Created=1 jobs_stalled/NameTaken=1")
	running := created.Enter(status.Running, "", "", at(7))
	want(pass(driver.Pass{After: running}), "faults_total/NameTaken=1 jobs/Running=1 time_to_running_seconds/TestJob=7")
	restarting := running.Enter(status.Restarting, "", "", at(10))
	pass(driver.Pass{After: restarting, Incidents: []policy.Incident{
		{Result: pods.Result{Outcome: pods.Failure, Reason: "OOMKilled"}}, {Result: pods.Result{Outcome: pods.Disruption, Reason: "Evicted"}}, {Excused: true},
	}})
	pass(driver.Pass{After: restarting.Enter(status.Running, "", "", at(13))})
	pass(driver.Pass{After: running.Enter(status.Failed, "DeadlineExceeded", "", at(20))})
	want(pass(driver.Pass{Released: true}), "disruptions_total/Evicted=1 failures_total/OOMKilled=1 faults_total/NameTaken=1 jobs_failed_total/DeadlineExceeded=1 "+
		"time_to_recovery_seconds/TestJob=3 time_to_running_seconds/TestJob=7")
}

func TestEachLostSecondIsCountedOnce(t *testing.T) {
	health := metrics.NewJobs()
	hang := status.Incident{Reason: "NoProgress"}
	over := hang
	over.LostSeconds = ptr.To[int64](600)
	crash := status.Incident{Reason: "Error", LostSeconds: ptr.To[int64](5)}
	var before status.Job
	for _, incidents := range [][]status.Incident{{hang}, {over}, {over}, {over, crash}, {crash, crash}} {
		after := status.Job{Incidents: incidents}
		health.Observe(driver.Pass{Owner: jobstest.Owner(), Before: before, After: after})
		before = after
	}
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(health)
	families, err := registry.Gather()
	testcluster.Must(t, err)
	lost := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if family.GetName() == "jobkit_lost_seconds_total" {
				lost[m.GetLabel()[2].GetValue()] = m.GetCounter().GetValue()
			}
		}
	}
	if lost["Error"] != 10 || lost["NoProgress"] != 600 {
		t.Errorf("got %v", lost)
	}
}
