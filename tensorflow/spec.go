// Package tensorflow wires a job for tf.distribute.
//
// A [Wirer] does the whole wiring of plain pod specs, and an [Encoder] makes each task's
// TF_CONFIG. [Spec] is the spec of a kubeflow.org/v1 TFJob, and [Spec.Job] describes one to
// package jobs, with a plugin that uses a Wirer.
package tensorflow

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/jobs"
)

// The roles of a TensorFlow job.
const (
	Chief     = "Chief"
	Master    = "Master"
	PS        = "PS"
	Worker    = "Worker"
	Evaluator = "Evaluator"
)

// SuccessPolicy says which workers must succeed in a job that has no chief. If it
// is unset, worker 0 must.
type SuccessPolicy string

// AllWorkers waits for every worker.
const AllWorkers SuccessPolicy = "AllWorkers"

// Spec is the spec of a TensorFlow job.
// +kubebuilder:object:generate=true
type Spec struct {
	// ReplicaSpecs has at most one Chief or Master, and any of PS, Worker and Evaluator.
	ReplicaSpecs map[string]jobs.ReplicaSpec `json:"tfReplicaSpecs"`
	// RunPolicy is how the job runs.
	// +kubebuilder:default={}
	RunPolicy jobs.RunPolicy `json:"runPolicy,omitempty"`
	// SuccessPolicy applies if there is no chief.
	SuccessPolicy SuccessPolicy `json:"successPolicy,omitempty"`
	// EnableDynamicWorker gives workers and parameter servers the sparse TF_CONFIG.
	EnableDynamicWorker bool `json:"enableDynamicWorker,omitempty"`

	// MinInstances is the fewest workers that a queue may grant. It is their replicas if unset.
	MinInstances *int32 `json:"min-instances,omitempty"`
	// MaxInstances is the most workers that a queue may grant. It is their replicas if unset.
	MaxInstances *int32 `json:"max-instances,omitempty"`

	// CleanPodPolicy is the older place of the run policy's field, which it must not contradict.
	CleanPodPolicy jobs.CleanPodPolicy `json:"cleanPodPolicy,omitempty"`
	// TTLSecondsAfterFinished is the older place of the run policy's field, which it must not contradict.
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`
	// ActiveDeadlineSeconds is the older place of the run policy's field, which it must not contradict.
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
	// BackoffLimit is the older place of the run policy's field, which it must not contradict.
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
}

var (
	specPath  = field.NewPath("spec")
	specsPath = specPath.Child("tfReplicaSpecs")
)

// Job describes the spec to package jobs, which leaves its Owner and Status to fill in.
// The job succeeds when its chief does, and with none as its SuccessPolicy says.
func (s *Spec) Job() jobs.Job {
	job := jobs.Job{Plugins: []jobs.Plugin{s.Plugin()}}
	known := make([]jobs.Role, 0, 5)
	for _, name := range roleNames {
		known = append(known, jobs.Role{Name: name, MainContainer: "tensorflow", RestartPolicy: jobs.RestartNever})
	}
	var roleErrs, policyErrs field.ErrorList
	job.Roles, roleErrs = jobs.Roles(specsPath, s.ReplicaSpecs, known...)
	job.Policy, policyErrs = framework.MergeOlderPolicy(s.RunPolicy, jobs.RunPolicy{
		CleanPodPolicy: s.CleanPodPolicy, TTLSecondsAfterFinished: s.TTLSecondsAfterFinished,
		ActiveDeadlineSeconds: s.ActiveDeadlineSeconds, BackoffLimit: s.BackoffLimit,
	})
	job.Errors = slices.Concat(roleErrs, policyErrs, s.validate(job))

	leader := ""
	var span int64
	for i := range job.Roles {
		role := &job.Roles[i]
		if role.Name == Worker && len(job.Errors) == 0 {
			role.MinReplicas, role.MaxReplicas = s.instances(role.Replicas)
		}
		if leader == "" && role.Replicas > 0 && role.Name != PS && role.Name != Evaluator {
			leader, role.Leader = role.Name, true
		}
		// With parameter servers, training goes on without a worker. Nothing waits for an evaluator.
		role.Coupled = role.Name != Evaluator && (role.Name != Worker || (job.Role(PS).Replicas == 0 && !s.EnableDynamicWorker))
		span += int64(role.Span())
	}
	job.NoDNS = span == 1 && !s.EnableDynamicWorker
	if len(job.Policy.SuccessRules) == 0 && leader != "" {
		rule := jobs.SuccessRule{Roles: []string{leader}}
		if leader == Worker && s.SuccessPolicy != AllWorkers {
			rule.Index = ptr.To[int32](0)
		}
		job.Policy.SuccessRules = []jobs.SuccessRule{rule}
	}
	return job
}

func (s *Spec) instances(workers int32) (least, most int32) {
	least, most = workers, workers
	if s.MinInstances != nil {
		least = *s.MinInstances
	}
	if s.MaxInstances != nil {
		most = *s.MaxInstances
	}
	return least, most
}

func (s *Spec) validate(job jobs.Job) field.ErrorList {
	var errs field.ErrorList
	if chiefs := int64(job.Role(Chief).Replicas) + int64(job.Role(Master).Replicas); chiefs > 1 {
		errs = append(errs, field.Invalid(specsPath, chiefs, "Chief and Master may have one replica between them"))
	}
	if s.SuccessPolicy != "" && s.SuccessPolicy != AllWorkers {
		errs = append(errs, field.NotSupported(specPath.Child("successPolicy"), string(s.SuccessPolicy), []SuccessPolicy{"", AllWorkers}))
	}
	workers := job.Role(Worker).Replicas
	least, most := s.instances(workers)
	if s.MinInstances != nil && (least < 1 || least > workers) {
		errs = append(errs, field.Invalid(specPath.Child("min-instances"), least, fmt.Sprintf("must be between 1 and the workers' %d replicas", workers)))
	}
	if s.MaxInstances != nil && (most < workers || workers == 0) {
		errs = append(errs, field.Invalid(specPath.Child("max-instances"), most, fmt.Sprintf("needs workers, and must be at least their %d replicas", workers)))
	}
	return errs
}
