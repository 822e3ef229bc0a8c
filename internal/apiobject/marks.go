package apiobject

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
)

// HasLabels reports whether an object has all of some labels.
func HasLabels(object metav1.Object, wanted map[string]string) bool {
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
	return metav1.GetControllerOfNoCopy(object) == nil && HasLabels(object, selector)
}

// RestoreMarks gives an object a job's labels, and makes the job its controller if it has none.
func RestoreMarks(object metav1.Object, selector map[string]string, owner metav1.OwnerReference) {
	object.SetLabels(labels.Merge(object.GetLabels(), selector))
	if metav1.GetControllerOfNoCopy(object) == nil {
		others := slices.DeleteFunc(slices.Clone(object.GetOwnerReferences()), func(ref metav1.OwnerReference) bool { return ref.UID == owner.UID })
		object.SetOwnerReferences(append(others, owner))
	}
}

// MadeFor is the annotation of a volume claim or a retained object that holds the UID of the
// job that made it. Labels cannot say that, because a later job of the same name has the same ones.
const MadeFor = "jobkit/made-for"

// Usable reports whether a job may use an object that has no controller: the object has the
// job's labels, or this very job made it.
func Usable(object metav1.Object, selector map[string]string, job types.UID) bool {
	maker, known := object.GetAnnotations()[MadeFor]
	return metav1.GetControllerOfNoCopy(object) == nil && (HasLabels(object, selector) || (known && maker == string(job)))
}

// MayOwn reports whether a job may become the controller of an object of some kind, which is then
// deleted with the job. Only the job that made a claim or a retained object may.
func MayOwn(object metav1.Object, kind string, job types.UID) bool {
	if maker, known := object.GetAnnotations()[MadeFor]; known {
		return maker == string(job)
	}
	return kind != "PersistentVolumeClaim"
}

// PlainOwner is the annotation of an object that has no controller by design. It holds the UID of the job that keeps it.
const PlainOwner = "jobkit/plain-owner"

// HasPlainOwner reports whether a job has made an object that way.
func HasPlainOwner(object metav1.Object, job types.UID) bool {
	owner, known := object.GetAnnotations()[PlainOwner]
	return known && owner == string(job) && metav1.GetControllerOfNoCopy(object) == nil
}
