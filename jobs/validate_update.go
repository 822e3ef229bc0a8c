package jobs

import (
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ValidateUpdate returns the mistakes in an edit. Beyond [Validate], managedBy may
// never change, and scheduling directives may change only while the job is
// suspended, or in the edit that suspends or resumes it.
//
// A mistake that the old job had too is let pass, so that a stored invalid job can
// still be suspended, mended step by step, or rid of a finalizer. So is one that a
// repaired mistake may have hidden from a plugin or from the job's description.
func ValidateUpdate(old, updated Job) field.ErrorList {
	errs := newMistakes(old, updated)
	if old.Policy.ManagedBy != updated.Policy.ManagedBy {
		errs = append(errs, field.Invalid(updated.PolicyField().Child("managedBy"), updated.Policy.ManagedBy, "cannot change: make a new job"))
	}
	if old.Policy.Suspend || updated.Policy.Suspend {
		return errs
	}
	frozen := func(path *field.Path, same bool) {
		if !same {
			errs = append(errs, field.Forbidden(path, "may change only while the job is suspended"))
		}
	}
	same := equality.Semantic.DeepEqual
	frozen(updated.PolicyField().Child("schedulingPolicy", "queue"), updated.Dialect.MovesQueue || old.Policy.queue() == updated.Policy.queue())
	for _, role := range updated.Roles {
		was, is, path := old.Role(role.Name).Template, role.Template, role.TemplateField()
		if was == nil || is == nil {
			continue
		}
		frozen(path.Child("metadata", "labels"), same(was.Labels, is.Labels))
		frozen(path.Child("metadata", "annotations"), same(was.Annotations, is.Annotations))
		frozen(path.Child("spec", "nodeSelector"), same(was.Spec.NodeSelector, is.Spec.NodeSelector))
		frozen(path.Child("spec", "affinity"), same(was.Spec.Affinity, is.Spec.Affinity))
		frozen(path.Child("spec", "tolerations"), same(was.Spec.Tolerations, is.Spec.Tolerations))
		frozen(path.Child("spec", "schedulingGates"), same(was.Spec.SchedulingGates, is.Spec.SchedulingGates))
	}
	return errs
}

func (p RunPolicy) queue() string {
	if p.SchedulingPolicy == nil {
		return ""
	}
	return p.SchedulingPolicy.Queue
}
