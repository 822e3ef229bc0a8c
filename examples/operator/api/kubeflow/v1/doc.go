// Package v1 has the job kinds of kubeflow.org/v1, made of jobkit's spec and status types.
//
// +kubebuilder:object:generate=true
// +groupName=kubeflow.org
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Controller is the value of managedBy that means this operator.
const Controller = "kubeflow.org/training-operator"

// AddToScheme adds the kinds to a scheme.
func AddToScheme(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "kubeflow.org", Version: "v1"}
	scheme.AddKnownTypes(version, &PyTorchJob{}, &PyTorchJobList{}, &TFJob{}, &TFJobList{}, &MPIJob{}, &MPIJobList{})
	scheme.AddKnownTypes(version, &XGBoostJob{}, &XGBoostJobList{}, &PaddleJob{}, &PaddleJobList{}, &JAXJob{}, &JAXJobList{})
	metav1.AddToGroupVersion(scheme, version)
}
