package xgboost

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
)

// The roles of an XGBoost job.
const (
	Master = "Master"
	Worker = "Worker"
)

// Spec is the spec of a kubeflow.org/v1 XGBoostJob.
// +kubebuilder:object:generate=true
type Spec struct {
	// ReplicaSpecs has one Master, and any number of Workers.
	ReplicaSpecs map[string]jobs.ReplicaSpec `json:"xgbReplicaSpecs"`
	// RunPolicy is how the job runs.
	// +kubebuilder:default={}
	RunPolicy jobs.RunPolicy `json:"runPolicy,omitempty"`
}

var specsPath = field.NewPath("spec", "xgbReplicaSpecs")

// Job describes the spec to package jobs, which leaves its Owner and Status to fill in. The job
// succeeds when its master does.
func (s *Spec) Job() jobs.Job {
	job := jobs.Job{Policy: s.RunPolicy, Plugins: []jobs.Plugin{Plugin()}}
	job.Roles, job.Errors = jobs.Roles(specsPath, s.ReplicaSpecs,
		jobs.Role{Name: Master, MainContainer: "xgboost", RestartPolicy: jobs.RestartNever, Leader: true, Coupled: true},
		jobs.Role{Name: Worker, MainContainer: "xgboost", RestartPolicy: jobs.RestartNever, Coupled: true})
	if job.Role(Master).Replicas == 0 {
		job.Errors = append(job.Errors, field.Required(specsPath.Key(Master), "a job needs exactly one master"))
	} else if len(job.Policy.SuccessRules) == 0 {
		job.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{Master}}}
	}
	return job
}

// Plugin wires the roles Master and Worker of any job. For roles with other names, see [jobs.ForRoles].
func Plugin() jobs.Plugin { return jobs.PluginFunc(wire) }

func wire(t jobs.Topology) (jobs.Wiring, error) {
	master, workers := t.Job.Role(Master), t.Job.Role(Worker)
	path := cmp.Or(master.Path, specsPath.Key(Master)).Child("replicas")
	switch {
	case master.Name == "":
		return jobs.Wiring{}, framework.NeedsRole("XGBoost", Master)
	case master.Replicas != 1:
		return jobs.Wiring{}, field.Invalid(path, master.Replicas, "a job needs exactly one master")
	}
	longest := len(t.Job.Address(Worker, max(workers.Span()-1, 0))) + len(",")
	if fit := limits.EnvValue("WORKER_ADDRS") / longest; int(workers.Replicas) > fit {
		return jobs.Wiring{}, field.Invalid(cmp.Or(workers.Path, specsPath.Key(Worker)).Child("replicas"), workers.Replicas,
			fmt.Sprintf("WORKER_ADDRS may take 128 KiB, so at most %d workers fit: use fewer, or a shorter job name", fit))
	}

	replica := Replica{World: World{
		Master:     t.Job.Address(Master, 0),
		MasterPort: podspec.Port(master.Main(), portName, defaultPort),
		WorkerPort: podspec.Port(workers.Main(), portName, defaultPort),
	}}
	for index := range workers.Members() {
		replica.World.Workers = append(replica.World.Workers, t.Job.Address(Worker, index))
	}
	_, replica.Peer = t.Peer(Master, Worker)
	warnings := framework.ResizeWarnings(t, "WORLD_SIZE", replica.World.size(), master, workers)
	return jobs.Wiring{Warnings: warnings, Edit: func(d jobs.Draft) {
		own := replica
		if d.Role == workers.Name {
			own.Rank = 1 + framework.RankOf(workers, d.Index)
		} else if d.Role != master.Name {
			return
		}
		own.MainContainer = d.Main().Name
		_ = Wire(&d.Pod.Spec, own) // validation has made the same checks
	}}, nil
}
