// Package jobset runs groups of batch Jobs as jobset.x-k8s.io/v1alpha2 does.
//
// It has no policy of its own. [Spec.Job] describes a set to package jobs, with each
// replicated job as a role whose children are batch Jobs, and [Status.With] gives
// the result the shape of JobSet's status.
//
// +kubebuilder:object:generate=true
package jobset

import (
	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobkit/jobkit/jobs"
)

// Spec is the spec of a JobSet.
type Spec struct {
	// ReplicatedJobs are the groups of Jobs.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	ReplicatedJobs []ReplicatedJob `json:"replicatedJobs,omitempty"`
	// Network configures the set's headless Service.
	// +kubebuilder:default={}
	Network *Network `json:"network,omitempty"`
	// SuccessPolicy is that all Jobs complete, if unset.
	// +kubebuilder:default={operator: All}
	SuccessPolicy *SuccessPolicy `json:"successPolicy,omitempty"`
	// FailurePolicy is that the first failed Job fails the set, if unset.
	FailurePolicy *FailurePolicy `json:"failurePolicy,omitempty"`
	// StartupPolicy is that all start at once, if unset.
	// +kubebuilder:default={startupPolicyOrder: AnyOrder}
	StartupPolicy *StartupPolicy `json:"startupPolicy,omitempty"`
	// Coordinator picks a pod whose address every Job and pod is labelled with.
	Coordinator *Coordinator `json:"coordinator,omitempty"`
	// Suspend suspends every Job in place.
	// +kubebuilder:default=false
	Suspend bool `json:"suspend,omitempty"`
	// ManagedBy names the controller in charge. Every other one leaves the set alone.
	ManagedBy string `json:"managedBy,omitempty"`
	// TTLSecondsAfterFinished deletes the set this long after it finishes.
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`
	// VolumeClaimPolicies are claims that the set's pods share.
	// +listType=atomic
	VolumeClaimPolicies []VolumeClaimPolicy `json:"volumeClaimPolicies,omitempty"`
}

// ReplicatedJob is a group of Jobs that share a template.
type ReplicatedJob struct {
	// Name is unique in the set.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// GroupName gathers replicated jobs for the group labels. It is "default" if unset.
	// +kubebuilder:default=default
	GroupName string `json:"groupName,omitempty"`
	// Replicas is the number of Jobs. It is 1 if unset.
	// +kubebuilder:default=1
	Replicas *int32 `json:"replicas,omitempty"`
	// Template defaults to completionMode Indexed and restartPolicy OnFailure.
	Template batchv1.JobTemplateSpec `json:"template"`
	// DependsOn lists earlier replicated jobs that this one waits for.
	// +listType=atomic
	DependsOn []DependsOn `json:"dependsOn,omitempty"`
}

// DependsOn is a replicated job to wait for.
type DependsOn struct {
	// Name is the replicated job's.
	Name string `json:"name"`
	// Status is what it must have reached.
	Status jobs.Milestone `json:"status"`
}

// Network configures a set's DNS.
type Network struct {
	// EnableDNSHostnames makes the Service and gives pods its subdomain. It is true if unset.
	// +kubebuilder:default=true
	EnableDNSHostnames *bool `json:"enableDNSHostnames,omitempty"`
	// Subdomain names the Service. It is the set's name if unset.
	Subdomain string `json:"subdomain,omitempty"`
	// PublishNotReadyAddresses is true if unset.
	// +kubebuilder:default=true
	PublishNotReadyAddresses *bool `json:"publishNotReadyAddresses,omitempty"`
}

// SuccessPolicy says which Jobs must complete.
type SuccessPolicy struct {
	// Operator says how many.
	Operator Operator `json:"operator"`
	// TargetReplicatedJobs are those whose Jobs count. None means all.
	// +listType=atomic
	TargetReplicatedJobs []string `json:"targetReplicatedJobs,omitempty"`
}

// Operator says how many of a success policy's Jobs must complete.
type Operator string

// The operators.
const (
	All Operator = "All"
	Any Operator = "Any"
)

// FailurePolicy says what a failed Job leads to. One that no rule matches restarts the set.
type FailurePolicy struct {
	// MaxRestarts is how many counted restarts there may be, of the set and of single Jobs together.
	MaxRestarts int32 `json:"maxRestarts,omitempty"`
	// RestartStrategy is Recreate if unset.
	// +kubebuilder:default=Recreate
	RestartStrategy RestartStrategy `json:"restartStrategy,omitempty"`
	// Rules are tried in order.
	// +listType=atomic
	Rules []FailureRule `json:"rules,omitempty"`
}

// RestartStrategy says when the Jobs of a restarted set are made.
type RestartStrategy string

const (
	// Recreate makes each once its own predecessor has gone.
	Recreate RestartStrategy = "Recreate"
	// BlockingRecreate makes none until all of the old attempt has gone.
	BlockingRecreate RestartStrategy = "BlockingRecreate"
	// InPlaceRestart keeps the Jobs that are sound, and restarts the processes in their pods.
	InPlaceRestart RestartStrategy = "InPlaceRestart"
)

// Action is what a set does about a failed Job.
type Action string

// The actions. RestartJob replaces that Job alone.
const (
	FailJobSet                        Action = "FailJobSet"
	RestartJobSet                     Action = "RestartJobSet"
	RestartJobSetAndIgnoreMaxRestarts Action = "RestartJobSetAndIgnoreMaxRestarts"
	RestartJob                        Action = "RestartJob"
	RestartJobAndIgnoreMaxRestarts    Action = "RestartJobAndIgnoreMaxRestarts"
)

// FailureRule picks an action for the failed Jobs that match all of its lists. An
// empty list matches anything.
type FailureRule struct {
	// Name shows in the set's status when the rule matches.
	Name string `json:"name,omitempty"`
	// Action is what to do.
	Action Action `json:"action"`
	// OnJobFailureReasons matches a Job that failed for any of these reasons.
	// +listType=atomic
	OnJobFailureReasons []string `json:"onJobFailureReasons,omitempty"`
	// OnJobFailureMessagePatterns matches a Job whose message any of these RE2 expressions finds.
	// +listType=atomic
	OnJobFailureMessagePatterns []string `json:"onJobFailureMessagePatterns,omitempty"`
	// TargetReplicatedJobs matches a Job of any of these.
	// +listType=atomic
	TargetReplicatedJobs []string `json:"targetReplicatedJobs,omitempty"`
}

// StartupPolicy says in what order replicated jobs start.
type StartupPolicy struct {
	// Order must be set.
	Order Order `json:"startupPolicyOrder"`
}

// Order is an order of starting.
type Order string

const (
	// AnyOrder starts all at once.
	AnyOrder Order = "AnyOrder"
	// InOrder has each wait until the one before it is ready.
	InOrder Order = "InOrder"
)

// Coordinator identifies one pod of an indexed Job.
type Coordinator struct {
	// ReplicatedJob names the group that the Job is in.
	ReplicatedJob string `json:"replicatedJob"`
	// JobIndex is the Job's index there.
	JobIndex int32 `json:"jobIndex,omitempty"`
	// PodIndex is the pod's completion index.
	PodIndex int32 `json:"podIndex,omitempty"`
}
