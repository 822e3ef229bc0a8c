// Package kinds is the one table of the kinds of job that the example programs serve. A new kind is one row.
package kinds

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// Job is an object of any of the kinds.
type Job interface {
	jobs.Object
	Describe(s *settings.Settings) jobs.Job
	SetStatus(s status.Job)
}

// Kind is one row of the table.
type Kind struct {
	// Name is the kind's, such as "PyTorchJob".
	Name string
	// APIVersions are those that a manifest may have. The first is the one that is stored.
	APIVersions []string
	// Empty and EmptyList must be copied before they are filled.
	Empty     Job
	EmptyList runtime.Object
	// Controller is the value of managedBy that means us.
	Controller string
	// Framework is the label of its jobs in Kubeflow's metrics. It is empty for a kind that has JobSet's.
	Framework string
}

// All returns the table.
func All() []Kind {
	kubeflow := []string{"kubeflow.org/v1"}
	return []Kind{
		{"PyTorchJob", kubeflow, &v1.PyTorchJob{}, &v1.PyTorchJobList{}, v1.Controller, "pytorch"},
		{"TFJob", kubeflow, &v1.TFJob{}, &v1.TFJobList{}, v1.Controller, "tensorflow"},
		{"MPIJob", []string{"kubeflow.org/v1", "kubeflow.org/v2beta1"}, &v1.MPIJob{}, &v1.MPIJobList{}, v1.Controller, "mpi"},
		{"XGBoostJob", kubeflow, &v1.XGBoostJob{}, &v1.XGBoostJobList{}, v1.Controller, "xgboost"},
		{"PaddleJob", kubeflow, &v1.PaddleJob{}, &v1.PaddleJobList{}, v1.Controller, "paddle"},
		{"JAXJob", kubeflow, &v1.JAXJob{}, &v1.JAXJobList{}, v1.Controller, "jax"},
		{"JobSet", []string{"jobset.x-k8s.io/v1alpha2"}, &v1alpha2.JobSet{}, &v1alpha2.JobSetList{}, v1alpha2.Controller, ""},
	}
}

// Find returns the kind of a name in any letter case.
func Find(name string) (kind Kind, found bool) {
	for _, kind := range All() {
		if strings.EqualFold(kind.Name, name) {
			return kind, true
		}
	}
	return Kind{}, false
}

// Names lists the kinds for a message.
func Names() string {
	var names []string
	for _, kind := range All() {
		names = append(names, kind.Name)
	}
	return strings.Join(names, ", ")
}

// New returns an object of the kind to fill.
func (k Kind) New() Job { return k.Empty.DeepCopyObject().(Job) }

// Stored is the version in which the kind is stored.
func (k Kind) Stored() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(k.APIVersions[0], k.Name)
}

// AddToScheme adds every kind to a scheme.
func AddToScheme(scheme *runtime.Scheme) {
	for _, kind := range All() {
		scheme.AddKnownTypes(kind.Stored().GroupVersion(), kind.Empty, kind.EmptyList)
		metav1.AddToGroupVersion(scheme, kind.Stored().GroupVersion())
	}
}
