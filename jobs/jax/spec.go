package jax

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
)

// Worker is the one role of a JAX job.
const Worker = "Worker"

// Spec is the spec of a kubeflow.org/v1 JAXJob.
// +kubebuilder:object:generate=true
type Spec struct {
	// ReplicaSpecs has the Workers.
	ReplicaSpecs map[string]jobs.ReplicaSpec `json:"jaxReplicaSpecs"`
	// RunPolicy is how the job runs.
	// +kubebuilder:default={}
	RunPolicy jobs.RunPolicy `json:"runPolicy,omitempty"`
}

var specsPath = field.NewPath("spec", "jaxReplicaSpecs")

// Job describes the spec to package jobs, which leaves its Owner and Status to fill in. The job
// succeeds when all of its workers do.
func (s *Spec) Job() jobs.Job {
	job := jobs.Job{Policy: s.RunPolicy, Plugins: []jobs.Plugin{Plugin()}}
	job.Roles, job.Errors = jobs.Roles(specsPath, s.ReplicaSpecs,
		jobs.Role{Name: Worker, MainContainer: "jax", RestartPolicy: jobs.RestartNever, Leader: true, Coupled: true, MayHaveSpares: true})
	job.Errors = append(job.Errors, framework.FixedRankErrors(job.Role(Worker), "PROCESS_ID", "COORDINATOR_ADDRESS")...)
	return job
}

// Plugin wires the role Worker of any job. For a role with another name, see [jobs.ForRoles].
func Plugin() jobs.Plugin { return jobs.ByRank(jobs.PluginFunc(wire)) }

func wire(t jobs.Topology) (jobs.Wiring, error) {
	workers := t.Job.Role(Worker)
	if workers.Name == "" {
		return jobs.Wiring{}, framework.NeedsRole("JAX", Worker)
	}
	replica := Replica{World: World{Host: t.Job.Address(Worker, 0), Port: podspec.Port(workers.Main(), portName, defaultPort), Size: workers.Replicas}}
	_, replica.Peer = t.Peer(Worker)
	warnings := framework.ResizeWarnings(t, "NUM_PROCESSES", workers.Replicas, workers)
	return jobs.Wiring{Warnings: warnings, Edit: func(d jobs.Draft) {
		if d.Role != workers.Name {
			return
		}
		own := replica
		own.Rank = framework.RankOf(workers, d.Index)
		own.MainContainer = d.Main().Name
		_ = Wire(&d.Pod.Spec, own) // validation has made the same checks
	}}, nil
}
