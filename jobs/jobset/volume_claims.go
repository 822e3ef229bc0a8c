package jobset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs"
)

// VolumeClaimPolicy describes claims that all of a set's pods share.
type VolumeClaimPolicy struct {
	// Templates are the claims. Each is named TEMPLATE-SET, and pods that mount the template's name get it.
	// +listType=atomic
	Templates []corev1.PersistentVolumeClaim `json:"templates,omitempty"`
	// RetentionPolicy says what becomes of them.
	RetentionPolicy *RetentionPolicy `json:"retentionPolicy,omitempty"`
}

// RetentionPolicy says whether claims outlive their set.
type RetentionPolicy struct {
	// WhenDeleted is Delete, the default, or Retain.
	WhenDeleted string `json:"whenDeleted,omitempty"`
}

// volumeClaims reads the set's policies as the claims of a run policy.
func (s *Spec) volumeClaims(roles []jobs.Role) (claims []jobs.VolumeClaim, errs field.ErrorList) {
	for i, policy := range s.VolumeClaimPolicies {
		path := specPath.Child("volumeClaimPolicies").Index(i)
		if len(policy.Templates) == 0 {
			errs = append(errs, field.Required(path.Child("templates"), "add at least one claim"))
		}
		whenDeleted := ptr.Deref(policy.RetentionPolicy, RetentionPolicy{}).WhenDeleted
		errs = append(errs, check.UnsetOrOneOf(path.Child("retentionPolicy", "whenDeleted"), whenDeleted, "Delete", "Retain")...)

		for j, template := range policy.Templates {
			path := path.Child("templates").Index(j)
			claim := jobs.VolumeClaim{Name: template.Name, Labels: template.Labels, Annotations: template.Annotations, Spec: template.Spec, Retain: whenDeleted == "Retain"}
			errs = append(errs, claim.Validate(roles, path.Child("metadata"), path)...)
			if template.Namespace != "" {
				errs = append(errs, field.Forbidden(path.Child("metadata", "namespace"), "a claim is in the set's namespace: remove this"))
			}
			if slices.ContainsFunc(claims, func(other jobs.VolumeClaim) bool { return other.Name == claim.Name }) {
				errs = append(errs, field.Duplicate(path.Child("metadata", "name"), claim.Name))
			}
			claims = append(claims, claim)
		}
	}
	return claims, errs
}
