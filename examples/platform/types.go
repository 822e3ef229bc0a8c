// +groupName=rl.example.com
// +versionName=v1
// +kubebuilder:object:generate=true

package main

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// Experiment is a reinforcement-learning run: a Ray head, rollout workers and PyTorch trainers.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Step,type=integer,JSONPath=`.status.step`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.summary.reason`
type Experiment struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ExperimentSpec   `json:"spec"`
	Status ExperimentStatus `json:"status,omitempty"`
}

// ExperimentSpec is what a researcher writes.
type ExperimentSpec struct {
	// Runtime names the Runtime that has the pods' templates.
	Runtime string `json:"runtime"`
	// Trainers is how many trainers there are. They start and restart together.
	Trainers int32 `json:"trainers"`
	// Rollouts is how many rollout workers are wanted. Training goes on with fewer.
	Rollouts  int32          `json:"rollouts,omitempty"`
	RunPolicy jobs.RunPolicy `json:"runPolicy,omitempty"`
}

// ExperimentStatus is jobkit's status, and a field of our own.
type ExperimentStatus struct {
	status.Job `json:",inline"`
	// Step is the furthest that the trainers have reported.
	Step int64 `json:"step,omitempty"`
}

// Runtime is what a platform's administrators share between experiments.
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster
type Runtime struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Templates has a pod for each of Head, Rollout and Trainer.
	Templates map[string]corev1.PodTemplateSpec `json:"templates"`
	// Checkpoints is the claim that templates may mount under that name.
	Checkpoints corev1.PersistentVolumeClaimSpec `json:"checkpoints"`
	// DeviceClass, if set, gives each trainer one device of that class.
	DeviceClass string `json:"deviceClass,omitempty"`
}

// ExperimentList is a list of Experiments.
// +kubebuilder:object:root=true
type ExperimentList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Experiment `json:"items"`
}

func addToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "rl.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Experiment{}, &ExperimentList{}, &Runtime{})
	metav1.AddToGroupVersion(scheme, version)
}
