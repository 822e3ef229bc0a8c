package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/xgboost"
	"github.com/jobkit/jobkit/status"
)

// XGBoostJob is a distributed XGBoost job.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.summary.ready`
// +kubebuilder:printcolumn:name=Restarts,type=integer,JSONPath=`.status.summary.restarts`
// +kubebuilder:printcolumn:name=Progress,type=string,JSONPath=`.status.summary.progress`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.summary.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.summary.message`
type XGBoostJob struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="has(oldSelf.runPolicy) && has(oldSelf.runPolicy.managedBy) ? has(self.runPolicy) && has(self.runPolicy.managedBy) && self.runPolicy.managedBy == oldSelf.runPolicy.managedBy : !(has(self.runPolicy) && has(self.runPolicy.managedBy))",message="spec.runPolicy.managedBy cannot change: make a new job"
	// +kubebuilder:validation:XValidation:rule="!(has(oldSelf.runPolicy) && has(oldSelf.runPolicy.schedulingPolicy) && has(oldSelf.runPolicy.schedulingPolicy.queue)) || (has(self.runPolicy) && has(self.runPolicy.schedulingPolicy) && has(self.runPolicy.schedulingPolicy.queue) && self.runPolicy.schedulingPolicy.queue == oldSelf.runPolicy.schedulingPolicy.queue)",message="spec.runPolicy.schedulingPolicy.queue cannot change: make a new job"
	// Spec is what the job runs.
	Spec   xgboost.Spec `json:"spec"`
	Status status.Job   `json:"status,omitempty"`
}

// XGBoostJobList is a list of XGBoostJobs.
// +kubebuilder:object:root=true
type XGBoostJobList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []XGBoostJob `json:"items"`
}

// Describe returns the job's view.
func (j *XGBoostJob) Describe(s *settings.Settings) jobs.Job {
	job := jobs.WithPolicyAnnotation(j, j.Spec.RunPolicy, func(policy jobs.RunPolicy) jobs.Job {
		spec := j.Spec
		spec.RunPolicy = policy
		return spec.Job()
	})
	job.Status = j.Status
	return s.Apply(job)
}

// SetStatus stores a status.
func (j *XGBoostJob) SetStatus(s status.Job) { j.Status = s }
