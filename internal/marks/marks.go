// Package marks reads and restores what ties an object to a job: its owner reference and its labels.
package marks

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Has reports whether an object has all of some labels.
func Has(object metav1.Object, wanted map[string]string) bool {
	has := object.GetLabels()
	for key, value := range wanted {
		if has[key] != value {
			return false
		}
	}
	return true
}

// Adoptable reports whether an object has a job's labels and no controller.
func Adoptable(object metav1.Object, selector map[string]string) bool {
	return metav1.GetControllerOfNoCopy(object) == nil && Has(object, selector)
}

// Restore gives an object a job's labels, and makes the job its controller if it has none.
func Restore(object metav1.Object, selector map[string]string, owner metav1.OwnerReference) {
	object.SetLabels(labels.Merge(object.GetLabels(), selector))
	if metav1.GetControllerOfNoCopy(object) == nil {
		others := slices.DeleteFunc(slices.Clone(object.GetOwnerReferences()), func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID })
		object.SetOwnerReferences(append(others, owner))
	}
}
