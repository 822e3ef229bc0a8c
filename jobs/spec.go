package jobs

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/policy"
)

// ReplicaSpec is the spec of one role.
// +kubebuilder:object:generate=true
type ReplicaSpec struct {
	// Replicas is 1 if unset. A role with 0 is left out.
	Replicas *int32 `json:"replicas,omitempty"`
	// Spares is how many of Replicas wait in reserve, to take the rank of one that is lost. It needs restartInPlace.
	Spares int32 `json:"spares,omitempty"`
	// RestartPolicy overrides the template's. Each kind of job has its own default.
	RestartPolicy RestartPolicy `json:"restartPolicy,omitempty"`
	// Template is the pod that each replica runs.
	Template corev1.PodTemplateSpec `json:"template,omitempty"`
}

// RestartPolicy says what a replica's failure means when no failure rule matches.
type RestartPolicy = policy.RestartPolicy

const (
	// RestartNever makes a failure fatal.
	RestartNever = policy.RestartNever
	// RestartOnFailure has the kubelet restart a failed container. A failed pod is replaced.
	RestartOnFailure = policy.RestartOnFailure
	// RestartAlways has the kubelet restart any container. A failed pod is replaced.
	RestartAlways = policy.RestartAlways
	// RestartExitCode replaces a pod that exits with 128 or more. Less is fatal.
	RestartExitCode = policy.RestartExitCode
)

// StartCheck is a command that tests a pod's node.
type StartCheck = policy.StartCheck

// CleanPodPolicy says which children of a finished job are deleted.
type CleanPodPolicy = policy.CleanPodPolicy

const (
	// CleanNone deletes no child. It is the default.
	CleanNone = policy.CleanNone
	// CleanRunning deletes the children that have not ended.
	CleanRunning = policy.CleanRunning
	// CleanAll deletes every child.
	CleanAll = policy.CleanAll
)

// RunPolicy is how a job runs, whatever its framework. Every field is optional.
// +kubebuilder:object:generate=true
type RunPolicy struct {
	// CleanPodPolicy is None if unset.
	CleanPodPolicy CleanPodPolicy `json:"cleanPodPolicy,omitempty"`
	// TTLSecondsAfterFinished deletes the job this long after it finishes.
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`
	// ActiveDeadlineSeconds fails the job this long after its start time.
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
	// BackoffLimit fails the job when its counted failures exceed it, or its
	// container restarts reach it. Unset is unlimited.
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
	// SchedulingPolicy is read by gang schedulers.
	SchedulingPolicy *SchedulingPolicy `json:"schedulingPolicy,omitempty"`
	// Suspend stops the job's children until it is cleared.
	// +kubebuilder:default=false
	Suspend bool `json:"suspend,omitempty"`
	// ManagedBy names the controller in charge. Every other one leaves the job alone.
	ManagedBy string `json:"managedBy,omitempty"`

	// Subdomain names the job's headless Service. It is the job's name if unset.
	Subdomain string `json:"subdomain,omitempty"`
	// ServicePerReplica gives each replica a Service of its own name instead.
	ServicePerReplica bool `json:"servicePerReplica,omitempty"`

	// FailureRules are tried in order on each failed or disrupted replica.
	// +listType=atomic
	FailureRules []FailureRule `json:"failureRules,omitempty"`
	// OnFailure is the action for a failure that no rule matches, in place of the
	// role's restart policy. RestartRole and RestartJob apply to disruptions too.
	OnFailure Action `json:"onFailure,omitempty"`
	// OverlapAttempts lets a restarted role or job start before all of the old
	// attempt has gone. Each index still waits for its own old child.
	OverlapAttempts bool `json:"overlapAttempts,omitempty"`
	// RestartInPlace has a restart of a role or the job run new processes in the pods that are
	// still sound, and replace only the others. Each main container needs a command.
	RestartInPlace bool `json:"restartInPlace,omitempty"`
	// WarmStart has the next attempt's Python start with its libraries imported. It needs RestartInPlace.
	WarmStart bool `json:"warmStart,omitempty"`
	// StartCheck must pass in each pod before an attempt starts. Each main container needs a command.
	StartCheck *StartCheck `json:"startCheck,omitempty"`
	// ProgressDeadlineSeconds makes it a failure, with the reason NoProgress, if no replica shows
	// progress for this long. That is any output, or a new step in the file that
	// JOB_PROGRESS_FILE names. Each main container needs a command.
	ProgressDeadlineSeconds *int64 `json:"progressDeadlineSeconds,omitempty"`
	// ProgressPattern is an RE2 expression for the lines of output that are progress. Its groups
	// named step and total, if it has them, give those numbers.
	ProgressPattern string `json:"progressPattern,omitempty"`
	// ProgressWarmupSeconds is a time after each start in which there is no hang. If it is unset,
	// the first progress may take ten times the deadline.
	ProgressWarmupSeconds *int64 `json:"progressWarmupSeconds,omitempty"`
	// AvoidNodes, even if empty, has replacements keep away from the nodes of the job's incidents.
	AvoidNodes *NodePolicy `json:"avoidNodes,omitempty"`
	// SuccessRules must all hold for the job to succeed. If there are none, the
	// kind of job decides, and failing that every replica must succeed.
	// +listType=atomic
	SuccessRules []SuccessRule `json:"successRules,omitempty"`
	// StartOrder makes roles wait for others.
	// +listType=atomic
	StartOrder []Dependency `json:"startOrder,omitempty"`
	// StartupDeadlineSeconds fails a job that has not been Running this long after
	// its start time.
	StartupDeadlineSeconds *int64 `json:"startupDeadlineSeconds,omitempty"`
	// DisruptionLimit fails the job when its disruptions exceed it. Unset is unlimited.
	DisruptionLimit *int32 `json:"disruptionLimit,omitempty"`
	// ForceDeleteAfterSeconds removes a pod that is still terminating this long
	// after its grace period, if its node is gone or has stopped reporting. It is 5 if unset.
	ForceDeleteAfterSeconds *int64 `json:"forceDeleteAfterSeconds,omitempty"`
	// SidecarGraceSeconds is how long clean-up and the TTL let a pod run on after its main container
	// has ended. It is 60 if unset.
	SidecarGraceSeconds *int64 `json:"sidecarGraceSeconds,omitempty"`
	// VolumeClaims are made before the pods that mount them, and stay through restarts and suspension.
	// +listType=atomic
	VolumeClaims []VolumeClaim `json:"volumeClaims,omitempty"`
}

// SchedulingPolicy describes a job to a gang scheduler or a queue.
// +kubebuilder:object:generate=true
type SchedulingPolicy struct {
	// MinAvailable is how many pods must be placed together. If unset, it is all
	// of the job's, also if the job is elastic.
	MinAvailable *int32 `json:"minAvailable,omitempty"`
	// MinResources is what those pods need. If unset, it is the sum of their requests.
	MinResources corev1.ResourceList `json:"minResources,omitempty"`
	// Queue is the scheduler's queue.
	Queue string `json:"queue,omitempty"`
	// PriorityClass is the priority class of the group.
	PriorityClass string `json:"priorityClass,omitempty"`
	// Preemptible lets package queue stop the job for a while, for one that it ranks higher. That
	// is no incident, and the job resumes from its own checkpoint.
	Preemptible bool `json:"preemptible,omitempty"`
	// TopologyKey is a node label of which all of a gang's nodes must have one value, such as a rack's.
	// kube-scheduler and KAI take it.
	TopologyKey string `json:"topologyKey,omitempty"`
	// DisruptionMode says whether kube-scheduler may preempt a Single pod of a gang, or only All. It is Single if unset.
	DisruptionMode DisruptionMode `json:"disruptionMode,omitempty"`
	// ScheduleTimeoutSeconds is how long placed pods wait for the rest of the group.
	ScheduleTimeoutSeconds *int32 `json:"scheduleTimeoutSeconds,omitempty"`
}

// DisruptionMode says which pods of a gang its scheduler may preempt.
type DisruptionMode string

const (
	// DisruptSingle lets it preempt any pod alone.
	DisruptSingle DisruptionMode = "Single"
	// DisruptAll has it preempt all of them or none.
	DisruptAll DisruptionMode = "All"
)

// Dependency makes one role wait for another.
type Dependency struct {
	// Role is the role that waits.
	Role string `json:"role"`
	// After is the role that it waits for.
	After string `json:"after"`
	// Until is Ready if unset.
	Until Milestone `json:"until,omitempty"`
}

// Milestone is a point in a role's life that others can wait for.
type Milestone string

const (
	// Ready is reached when the role's required replicas are ready or done.
	Ready Milestone = "Ready"
	// Complete is reached when all of its replicas have succeeded.
	Complete Milestone = "Complete"
)
