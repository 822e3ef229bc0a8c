// Package v2beta1 has mpi-operator's version of MPIJob. It is only a schema: the operator
// reads every MPIJob as v1, which has the same fields.
//
// +kubebuilder:object:generate=true
// +groupName=kubeflow.org
package v2beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

// MPIJob is an MPI job.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.summary.ready`
// +kubebuilder:printcolumn:name=Restarts,type=integer,JSONPath=`.status.summary.restarts`
// +kubebuilder:printcolumn:name=Progress,type=string,JSONPath=`.status.summary.progress`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.summary.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.summary.message`
// +kubebuilder:validation:XValidation:rule="self.?defaults.orValue('v1') == 'v2beta1' || !oldSelf.spec.?runPolicy.?schedulingPolicy.?queue.hasValue() || (self.spec.?runPolicy.?schedulingPolicy.?queue.hasValue() && self.spec.runPolicy.schedulingPolicy.queue == oldSelf.spec.runPolicy.schedulingPolicy.queue)",message="spec.runPolicy.schedulingPolicy.queue cannot change: make a new job"
type MPIJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Defaults is the version through which the job was made, whose defaults it keeps. The API
	// server fills it in, so both versions can be served with no webhook.
	// +kubebuilder:default=v2beta1
	// +kubebuilder:validation:Enum=v1;v2beta1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="defaults cannot change: replace a job only through the version that made it"
	Defaults string `json:"defaults,omitempty"`

	// +kubebuilder:validation:XValidation:rule="has(oldSelf.runPolicy) && has(oldSelf.runPolicy.managedBy) ? has(self.runPolicy) && has(self.runPolicy.managedBy) && self.runPolicy.managedBy == oldSelf.runPolicy.managedBy : !(has(self.runPolicy) && has(self.runPolicy.managedBy))",message="spec.runPolicy.managedBy cannot change: make a new job"
	// Spec is what the job runs.
	Spec   Spec       `json:"spec"`
	Status status.Job `json:"status,omitempty"`
}

// Spec is an MPI job's, with the defaults that mpi-operator's CRD has.
type Spec struct {
	mpi.Spec `json:",inline"`

	// +kubebuilder:default=1
	SlotsPerWorker *int32 `json:"slotsPerWorker,omitempty"`
	// +kubebuilder:default=false
	RunLauncherAsWorker bool `json:"runLauncherAsWorker,omitempty"`
	// +kubebuilder:default="/root/.ssh"
	SSHAuthMountPath string `json:"sshAuthMountPath,omitempty"`
	// +kubebuilder:default=AtStartup
	LauncherCreationPolicy mpi.LauncherCreationPolicy `json:"launcherCreationPolicy,omitempty"`
	// +kubebuilder:default=OpenMPI
	Implementation mpi.Implementation `json:"mpiImplementation,omitempty"`
}

// MPIJobList is a list of MPIJobs.
// +kubebuilder:object:root=true
type MPIJobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MPIJob `json:"items"`
}
