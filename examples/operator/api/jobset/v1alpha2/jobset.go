// Package v1alpha2 has the JobSet kind, made of jobkit's spec and status types.
//
// +kubebuilder:object:generate=true
// +groupName=jobset.x-k8s.io
package v1alpha2

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/status"
)

// Controller is the value of managedBy that means this operator.
const Controller = "jobset.sigs.k8s.io/jobset-controller"

// AddToScheme adds the kind to a scheme.
func AddToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "jobset.x-k8s.io", Version: "v1alpha2"}
	scheme.AddKnownTypes(version, &JobSet{}, &JobSetList{})
	metav1.AddToGroupVersion(scheme, version)
}

// JobSet is a group of batch Jobs.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=TerminalState,type=string,JSONPath=`.status.terminalState`
// +kubebuilder:printcolumn:name=Restarts,type=string,JSONPath=`.status.restarts`
// +kubebuilder:printcolumn:name=Completed,type=string,JSONPath=`.status.conditions[?(@.type=="Completed")].status`
// +kubebuilder:printcolumn:name=Suspended,type=string,JSONPath=`.spec.suspend`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.lifecycle.summary.ready`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.lifecycle.summary.reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name=Message,type=string,priority=1,JSONPath=`.status.lifecycle.summary.message`
type JobSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="has(oldSelf.network) ? has(self.network) && self.network == oldSelf.network : !(has(self.network))",message="spec.network cannot change: make a new job"
	// +kubebuilder:validation:XValidation:rule="has(oldSelf.successPolicy) ? has(self.successPolicy) && self.successPolicy == oldSelf.successPolicy : !(has(self.successPolicy))",message="spec.successPolicy cannot change: make a new job"
	// +kubebuilder:validation:XValidation:rule="has(oldSelf.failurePolicy) ? has(self.failurePolicy) && self.failurePolicy == oldSelf.failurePolicy : !(has(self.failurePolicy))",message="spec.failurePolicy cannot change: make a new job"
	// +kubebuilder:validation:XValidation:rule="has(oldSelf.startupPolicy) ? has(self.startupPolicy) && self.startupPolicy == oldSelf.startupPolicy : !(has(self.startupPolicy))",message="spec.startupPolicy cannot change: make a new job"
	// +kubebuilder:validation:XValidation:rule="has(oldSelf.coordinator) ? has(self.coordinator) && self.coordinator == oldSelf.coordinator : !(has(self.coordinator))",message="spec.coordinator cannot change: make a new job"
	// +kubebuilder:validation:XValidation:rule="has(oldSelf.managedBy) ? has(self.managedBy) && self.managedBy == oldSelf.managedBy : !(has(self.managedBy))",message="spec.managedBy cannot change: make a new job"
	// +kubebuilder:validation:XValidation:rule="(has(self.suspend) && self.suspend) || (has(oldSelf.suspend) && oldSelf.suspend) || !has(self.replicatedJobs) || !has(oldSelf.replicatedJobs) || self.replicatedJobs.all(r, !has(r.template.spec) || (r.template.spec.?completionMode.orValue('Indexed') == 'Indexed' && r.template.spec.?completions.orValue(1) == r.template.spec.?parallelism.orValue(1)) || oldSelf.replicatedJobs.all(o, o.name != r.name || o.template.?spec.?completions.orValue(1) == r.template.spec.?completions.orValue(1)))",message="the completions of a running set can change only for Indexed Jobs, and only to their parallelism: suspend the set first"
	// Spec is what the set runs.
	Spec   jobset.Spec   `json:"spec"`
	Status jobset.Status `json:"status,omitempty"`
}

// JobSetList is a list of JobSets.
// +kubebuilder:object:root=true
type JobSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []JobSet `json:"items"`
}

// Describe returns the set's view.
func (j *JobSet) Describe(s *settings.Settings) jobs.Job { return s.Apply(j.Spec.Job(j, j.Status)) }

// SetStatus stores a status.
func (j *JobSet) SetStatus(s status.Job) { j.Status = j.Status.With(&j.Spec, s) }
