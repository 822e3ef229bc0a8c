package paddle

import (
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
)

// The roles of a Paddle job.
const (
	Master = "Master"
	Worker = "Worker"
)

// Spec is the spec of a kubeflow.org/v1 PaddleJob.
// +kubebuilder:object:generate=true
type Spec struct {
	// ReplicaSpecs has the Workers, and for parameter servers, Masters.
	ReplicaSpecs map[string]jobs.ReplicaSpec `json:"paddleReplicaSpecs"`
	// RunPolicy is how the job runs.
	// +kubebuilder:default={}
	RunPolicy jobs.RunPolicy `json:"runPolicy,omitempty"`
	// ElasticPolicy has no effect, here as in Kubeflow. A job that sets it gets a warning.
	ElasticPolicy *ElasticPolicy `json:"elasticPolicy,omitempty"`
}

var specsPath = field.NewPath("spec", "paddleReplicaSpecs")

// ElasticPolicy is accepted so that Kubeflow's manifests are.
// +kubebuilder:object:generate=true
type ElasticPolicy struct {
	// MinReplicas has no effect.
	MinReplicas *int32 `json:"minReplicas,omitempty"`
	// MaxReplicas has no effect.
	MaxReplicas *int32 `json:"maxReplicas,omitempty"`
	// MaxRestarts has no effect.
	MaxRestarts *int32 `json:"maxRestarts,omitempty"`
	// Metrics have no effect.
	// +listType=atomic
	Metrics []autoscalingv2.MetricSpec `json:"metrics,omitempty"`
}

// Job describes the spec to package jobs, which leaves its Owner and Status to fill in. The job
// succeeds when its masters do, and with none when all of its workers do.
func (s *Spec) Job() jobs.Job {
	job := jobs.Job{Policy: s.RunPolicy, Plugins: []jobs.Plugin{Plugin()}}
	job.Roles, job.Errors = jobs.Roles(specsPath, s.ReplicaSpecs,
		jobs.Role{Name: Master, MainContainer: "paddle", RestartPolicy: jobs.RestartOnFailure, Leader: true, Coupled: true},
		jobs.Role{Name: Worker, MainContainer: "paddle", RestartPolicy: jobs.RestartOnFailure, Coupled: true})
	if len(job.Policy.SuccessRules) == 0 && job.Role(Master).Replicas > 0 {
		job.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{Master}}}
	}
	if s.ElasticPolicy != nil {
		job.Plugins = append(job.Plugins, jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
			return jobs.Wiring{Warnings: []string{"spec.elasticPolicy has no effect on a PaddleJob"}}, nil
		}))
	}
	return job
}

// Plugin wires the roles Master and Worker of any job. For roles with other names, see [jobs.ForRoles].
func Plugin() jobs.Plugin { return jobs.PluginFunc(wire) }

func wire(t jobs.Topology) (jobs.Wiring, error) {
	masters, workers := t.Job.Role(Master), t.Job.Role(Worker)
	first := workers
	if masters.Replicas > 0 {
		first = masters
	}
	if first.Name == "" {
		return jobs.Wiring{}, framework.NeedsRole("Paddle", Worker)
	}
	replica := Replica{World: World{
		ID:      t.Job.Owner.Name,
		Host:    t.Job.Address(first.Name, 0),
		Port:    podspec.Port(first.Main(), portName, defaultPort),
		Size:    masters.Replicas + workers.Replicas,
		Servers: masters.Replicas,
	}}
	_, replica.Peer = t.Peer(Master, Worker)
	warnings := framework.ResizeWarnings(t, "PADDLE_NNODES", replica.World.Size, masters, workers)
	return jobs.Wiring{Warnings: warnings, Edit: func(d jobs.Draft) {
		own := replica
		own.Rank = framework.RankOf(t.Job.Role(d.Role), d.Index)
		if d.Role == workers.Name {
			own.Rank += masters.Replicas
		} else if d.Role != masters.Name {
			return
		}
		own.MainContainer = d.Main().Name
		_ = Wire(&d.Pod.Spec, own) // validation has made the same checks
	}}, nil
}
