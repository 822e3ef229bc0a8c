package metrics_test

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/driver/metrics"
	"github.com/jobkit/jobkit/status"
)

func Example() {
	registry, training, sets := prometheus.NewRegistry(), metrics.NewTraining(), metrics.NewJobSet()
	registry.MustRegister(training, sets)

	// A driver makes these calls, once it has them as OnTransition.
	for _, state := range []status.State{status.Created, status.Running, status.Restarting, status.Restarting, status.Failed, status.Succeeded} {
		training.Count("pytorch")(driver.Transition{State: state})
		sets.Count(driver.Transition{State: state})
	}
	training.Count("pytorch")(driver.Transition{Deleted: true})

	families, _ := registry.Gather()
	for _, family := range families {
		fmt.Println(family.GetName(), family.GetMetric()[0].GetCounter().GetValue())
	}
	// Output:
	// jobset_completed_total 1
	// jobset_failed_total 1
	// training_operator_jobs_created_total 1
	// training_operator_jobs_deleted_total 1
	// training_operator_jobs_failed_total 1
	// training_operator_jobs_restarted_total 2
	// training_operator_jobs_successful_total 1
}
