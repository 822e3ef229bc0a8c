package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

// MPIJob is an MPI job.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.summary.ready`
// +kubebuilder:printcolumn:name=Restarts,type=integer,JSONPath=`.status.summary.restarts`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.summary.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.summary.message`
type MPIJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   mpi.Spec   `json:"spec"`
	Status status.Job `json:"status,omitempty"`
}

// MPIJobList is a list of MPIJobs.
// +kubebuilder:object:root=true
type MPIJobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []MPIJob `json:"items"`
}

// Describe returns the job's view.
func (j *MPIJob) Describe(s *settings.Settings) jobs.Job {
	opts := s.MPI
	opts.V2beta1 = j.APIVersion == "kubeflow.org/v2beta1" // only the simulator reads those
	job := j.Spec.Job(opts)
	job.Status = j.Status
	return s.Apply(job)
}

// SetStatus stores a status.
func (j *MPIJob) SetStatus(s status.Job) { j.Status = s }
