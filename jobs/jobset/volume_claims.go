package jobset

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/decode"
	"github.com/jobkit/jobkit/jobs"
)

// volumeClaimPolicy is the content of an item of Spec.VolumeClaimPolicies.
// +kubebuilder:object:generate=false
type volumeClaimPolicy struct {
	Templates       []corev1.PersistentVolumeClaim `json:"templates"`
	RetentionPolicy struct {
		WhenDeleted string `json:"whenDeleted"`
	} `json:"retentionPolicy"`
}

// volumeClaims reads the set's policies as the claims of a run policy.
func (s *Spec) volumeClaims(roles []jobs.Role) (claims []jobs.VolumeClaim, errs field.ErrorList) {
	for i, raw := range s.VolumeClaimPolicies {
		path := specPath.Child("volumeClaimPolicies").Index(i)
		var policy volumeClaimPolicy
		if err := decode.Strictly(raw.Raw, &policy); err != nil {
			errs = append(errs, field.Invalid(path, field.OmitValueType{}, "must have templates, and perhaps a retentionPolicy: "+err.Error()))
			continue
		}
		whenDeleted := policy.RetentionPolicy.WhenDeleted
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
