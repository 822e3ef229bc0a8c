// Package kinds is the form in which status names an API kind, such as "batch/v1/Job".
package kinds

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// Format is the kind's apiVersion, a slash and its name.
func Format(kind schema.GroupVersionKind) string {
	return kind.GroupVersion().String() + "/" + kind.Kind
}

// Parse undoes Format.
func Parse(text string) (schema.GroupVersionKind, bool) {
	slash := strings.LastIndexByte(text, '/')
	if slash < 0 {
		return schema.GroupVersionKind{}, false
	}
	kind := schema.FromAPIVersionAndKind(text[:slash], text[slash+1:])
	return kind, kind.Version != "" && kind.Kind != ""
}

// HasTerminatingPods reports whether an object is a batch Job that waits for some of its pods to go.
func HasTerminatingPods(object metav1.Object) bool {
	job, isJob := object.(*batchv1.Job)
	return isJob && (job.DeletionTimestamp != nil || ptr.Deref(job.Status.Terminating, 0) > 0)
}
