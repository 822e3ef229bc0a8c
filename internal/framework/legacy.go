package framework

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs"
)

// MergeOlderPolicy fills a run policy from the older fields, and refuses those that contradict it.
func MergeOlderPolicy(policy, older jobs.RunPolicy) (jobs.RunPolicy, field.ErrorList) {
	var errs field.ErrorList
	if clean := older.CleanPodPolicy; clean != "" {
		if policy.CleanPodPolicy != "" && policy.CleanPodPolicy != clean {
			errs = append(errs, contradiction("cleanPodPolicy", clean))
		} else if invalid := check.OneOf(field.NewPath("spec", "cleanPodPolicy"), clean, jobs.CleanNone, jobs.CleanRunning, jobs.CleanAll); invalid != nil {
			errs = append(errs, invalid...)
		} else {
			policy.CleanPodPolicy = clean
		}
	}
	policy.TTLSecondsAfterFinished, errs = merge("ttlSecondsAfterFinished", policy.TTLSecondsAfterFinished, older.TTLSecondsAfterFinished, 0, errs)
	policy.ActiveDeadlineSeconds, errs = merge("activeDeadlineSeconds", policy.ActiveDeadlineSeconds, older.ActiveDeadlineSeconds, 1, errs)
	policy.BackoffLimit, errs = merge("backoffLimit", policy.BackoffLimit, older.BackoffLimit, 0, errs)
	return policy, errs
}

func merge[T int32 | int64](name string, current, older *T, least T, errs field.ErrorList) (*T, field.ErrorList) {
	switch {
	case older == nil:
		return current, errs
	case current != nil && *current != *older:
		return current, append(errs, contradiction(name, *older))
	}
	if invalid := check.AtLeast(field.NewPath("spec", name), older, least); invalid != nil {
		return current, append(errs, invalid...)
	}
	return older, errs
}

func contradiction[T int32 | int64 | jobs.CleanPodPolicy](name string, value T) *field.Error {
	return field.Invalid(field.NewPath("spec", name), value, "contradicts spec.runPolicy."+name+": keep only that")
}
