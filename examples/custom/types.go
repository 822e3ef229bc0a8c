// +groupName=ml.example.com
// +versionName=v1
// +kubebuilder:object:generate=true
package main

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// TrainRun is a JAX program that runs once in each of its workers.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=State,type=string,JSONPath=`.status.conditions[-1:].type`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.summary.ready`
// +kubebuilder:printcolumn:name=Restarts,type=integer,JSONPath=`.status.summary.restarts`
// +kubebuilder:printcolumn:name=Progress,type=string,JSONPath=`.status.summary.progress`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.summary.reason`
type TrainRun struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   TrainRunSpec `json:"spec"`
	Status status.Job   `json:"status,omitempty"`
}

// TrainRunSpec is what a user writes.
type TrainRunSpec struct {
	Workers   jobs.ReplicaSpec `json:"workers"`
	RunPolicy jobs.RunPolicy   `json:"runPolicy,omitempty"`
}

// TrainRunList is a list of TrainRuns.
// +kubebuilder:object:root=true
type TrainRunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []TrainRun `json:"items"`
}

func addToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "ml.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &TrainRun{}, &TrainRunList{})
	metav1.AddToGroupVersion(scheme, version)
}
