package main

import (
	"fmt"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
)

// objects are what a job has had: each supporting object as it last was while the
// job ran, and each child as it was first made.
type objects struct {
	supporting, children []jobs.Object
	positions            map[jobs.Ref]int
}

func (o *objects) collect(run *jobstest.Run) {
	if run.Status().Finished() {
		return
	}
	if o.positions == nil {
		o.positions = map[jobs.Ref]int{}
	}
	// add reports where in a list an object already is, or appends it.
	add := func(list *[]jobs.Object, object jobs.Object) int {
		ref := jobs.Ref{Kind: object.GetObjectKind().GroupVersionKind(), Name: object.GetName()}
		if _, known := o.positions[ref]; !known {
			o.positions[ref], *list = len(*list), append(*list, object)
		}
		return o.positions[ref]
	}
	for _, object := range run.Objects() {
		position := add(&o.supporting, object)
		o.supporting[position] = object
	}
	for _, child := range run.Children() {
		add(&o.children, child.Object)
	}
}

func (s *simulation) printObjects(w io.Writer) error {
	for _, p := range s.players {
		for _, object := range slices.Concat(p.objects.supporting, p.objects.children) {
			text, err := render(object)
			if err != nil {
				return fmt.Errorf("printing %s: %w", object.GetName(), err)
			}
			if _, err := fmt.Fprintf(w, "---\n%s", text); err != nil {
				return err
			}
		}
	}
	return nil
}

// render leaves out what the cluster adds, and a Secret's keys, which a simulation does not make secret.
func render(object jobs.Object) ([]byte, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject())
	if err != nil {
		return nil, err
	}
	delete(content, "status")
	for _, name := range []string{"uid", "resourceVersion", "creationTimestamp"} {
		unstructured.RemoveNestedField(content, "metadata", name)
	}
	if secret, ok := object.(*corev1.Secret); ok {
		blank := map[string]string{}
		for key := range secret.Data {
			blank[key] = ""
		}
		content["data"] = blank
	}
	return yaml.Marshal(content)
}
