package jobs

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jobkit/jobkit/internal/apiobject"
)

// endTransientObjects sorts a finished job's transient objects into those to delete, and the
// updates of those that are to be told of the end instead.
func endTransientObjects(seen *reading, next *stepped) (toDelete []Object, updates []Update) {
	for _, object := range transientObjects(seen, nil) {
		stored, isCustom := object.(*unstructured.Unstructured)
		kind := object.GetAnnotations()[seen.job.label(annotationEnd)]
		if kind == "" || !isCustom {
			toDelete = append(toDelete, object)
			continue
		}
		if !seen.job.owns(object) || apiobject.Condition(stored, kind).Status == metav1.ConditionTrue {
			continue
		}
		outcome := next.out.State.Phase
		ended := apiobject.WithCondition(stored, metav1.Condition{
			Type: kind, Status: metav1.ConditionTrue, Reason: string(outcome), Message: "its job has finished",
			LastTransitionTime: wholeSeconds(next.now),
		})
		updates = append(updates, Update{Old: stored, New: ended, Status: true})
	}
	return toDelete, updates
}
