package main

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

func describe(run *TrainRun) jobs.Job {
	workers := run.Spec.Workers.Role("Worker", field.NewPath("spec", "workers"))
	workers.Leader = true
	policy := run.Spec.RunPolicy
	policy.OnFailure = cmp.Or(policy.OnFailure, jobs.RestartJob) // JAX cannot take one process back
	return jobs.Job{
		Roles: []jobs.Role{workers}, Policy: policy, Status: run.Status,
		LabelPrefix: "ml.example.com", Plugins: []jobs.Plugin{jobs.PluginFunc(wireJAX)},
	}
}

// wireJAX tells each process of the others. JAX reads the first variable itself,
// and the program passes the other two to jax.distributed.initialize.
func wireJAX(t jobs.Topology) (jobs.Wiring, error) {
	coordinator := jobs.Env("JAX_COORDINATOR_ADDRESS", t.Job.Address("Worker", 0)+":6666")
	processes := jobs.Env("NUM_PROCESSES", fmt.Sprint(t.Job.Role("Worker").Replicas))
	_, peer := t.Peer()
	return jobs.Wiring{Edit: func(d jobs.Draft) {
		jobs.AddEnv(d.Main(), coordinator, processes, jobs.Env("PROCESS_ID", fmt.Sprint(d.Index)))
		pods.CopyEnv(d.Main(), peer, coordinator.Name, processes.Name) // an edit must not split a running job
	}}, nil
}
