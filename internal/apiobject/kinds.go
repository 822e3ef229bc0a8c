package apiobject

import (
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// FormatKind is the kind's apiVersion, a slash and its name.
func FormatKind(kind schema.GroupVersionKind) string {
	return kind.GroupVersion().String() + "/" + kind.Kind
}

// ParseKind undoes Format.
func ParseKind(text string) (schema.GroupVersionKind, bool) {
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
