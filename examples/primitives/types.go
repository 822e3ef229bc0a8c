// Package primitives is an operator for a CRD that cannot change. It borrows the lifecycle and single
// functions from jobkit, and keeps its own status, pod names and reconciler.
//
// An MPIRun is an MPI program that runs over ssh in a Volcano gang. If a pod is killed or lost, the whole
// run restarts, in place if it can. That is counted once, whenever the operator crashes.
//
// +groupName=hpc.example.com
// +versionName=v1
package primitives

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// MPIRun stands for a platform's existing CRD. It has none of jobkit's types.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Failures,type=integer,JSONPath=`.status.failures`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z]([-a-z0-9]{0,43}[a-z0-9])?$')",message="the name must be a host name of at most 45 characters"
type MPIRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="the spec cannot change: make a new MPIRun"
	Spec   MPIRunSpec   `json:"spec"`
	Status MPIRunStatus `json:"status,omitempty"`
}

// MPIRunSpec is what a user writes.
// +kubebuilder:object:generate=true
type MPIRunSpec struct {
	// Image has MPI, sshd and the program.
	// +kubebuilder:validation:MinLength=1
	Image string `json:"image"`
	// Command is the launcher's, such as mpirun and the program.
	// +kubebuilder:validation:MinItems=1
	Command []string `json:"command"`
	// Workers is how many pods run ranks.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000
	Workers int32 `json:"workers"`
	// WorkerLimits are each worker's resources.
	WorkerLimits corev1.ResourceList `json:"workerLimits,omitempty"`
	// BackoffLimit is how many failures the run survives. Unset is unlimited.
	// +kubebuilder:validation:Minimum=0
	BackoffLimit *int32 `json:"backoffLimit,omitempty"`
	// ActiveDeadlineSeconds fails the run this long after its start time.
	// +kubebuilder:validation:Minimum=1
	ActiveDeadlineSeconds *int64 `json:"activeDeadlineSeconds,omitempty"`
}

// MPIRunStatus is all that the operator can remember.
// +kubebuilder:object:generate=true
type MPIRunStatus struct {
	// Conditions are Pending, Running, Restarting, Complete and Failed.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// StartTime is when the gang was admitted.
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// Failures counts the pods that have failed.
	Failures int32 `json:"failures,omitempty"`
}

// MPIRunList is a list of MPIRuns.
// +kubebuilder:object:root=true
type MPIRunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MPIRun `json:"items"`
}

var runKind = schema.GroupVersionKind{Group: "hpc.example.com", Version: "v1", Kind: "MPIRun"}

// AddToScheme adds MPIRun to a scheme.
func AddToScheme(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(runKind.GroupVersion(), &MPIRun{}, &MPIRunList{})
	metav1.AddToGroupVersion(scheme, runKind.GroupVersion())
}
