package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/admission"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

// MPIJob is an MPI job.
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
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
	// +kubebuilder:default=v1
	// +kubebuilder:validation:Enum=v1;v2beta1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="defaults cannot change: replace a job only through the version that made it"
	Defaults string `json:"defaults,omitempty"`

	// +kubebuilder:validation:XValidation:rule="has(oldSelf.runPolicy) && has(oldSelf.runPolicy.managedBy) ? has(self.runPolicy) && has(self.runPolicy.managedBy) && self.runPolicy.managedBy == oldSelf.runPolicy.managedBy : !(has(self.runPolicy) && has(self.runPolicy.managedBy))",message="spec.runPolicy.managedBy cannot change: make a new job"
	// Spec is what the job runs.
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
	// Only a file that has not been through the API server lacks Defaults.
	opts.V2beta1 = j.Defaults == "v2beta1" || (j.Defaults == "" && j.APIVersion == "kubeflow.org/v2beta1")
	opts.LikeMPIOperator = opts.V2beta1
	job := jobs.WithPolicyAnnotation(j, j.Spec.RunPolicy, func(policy jobs.RunPolicy) jobs.Job {
		spec := j.Spec
		spec.RunPolicy = policy
		return spec.Job(opts)
	})
	// Kueue knows only v2beta1, through which it sees every MPIJob. It would queue the pods of any other owner again.
	if opts.V2beta1 || admission.ByKueue(j, job) {
		job.Owner.Kind.Version = "v2beta1"
	}
	if job.Policy.ManagedBy == "kubeflow.org/mpi-operator" {
		job.Policy.ManagedBy = Controller // this operator stands in for that one too
	}
	job.Status = j.Status
	return s.Apply(job)
}

// SetStatus stores a status.
func (j *MPIJob) SetStatus(s status.Job) { j.Status = s }
