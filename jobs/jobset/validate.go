package jobset

import (
	"fmt"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs"
)

// validate checks what package jobs cannot, or could not name by JobSet's paths.
func (s set) validate() field.ErrorList {
	path := specPath.Child("replicatedJobs")
	const maxReplicated = 64
	if n := len(s.ReplicatedJobs); n == 0 {
		return field.ErrorList{field.Required(path, "add at least one")}
	} else if n > maxReplicated {
		return field.ErrorList{field.TooMany(path, n, maxReplicated)}
	}
	errs := slices.Concat(s.validateSuccess(), s.validateFailure(), s.validateCoordinator())
	for i := range s.ReplicatedJobs {
		errs = slices.Concat(errs, s.validateReplicated(path.Index(i), i), validateJobSpec(path.Index(i).Child("template", "spec"), &s.ReplicatedJobs[i]))
		if feature := s.supervisedBy(); feature != "" && !s.leavesUnsupervised(&s.ReplicatedJobs[i]) {
			errs = append(errs, validateSupervised(path.Index(i).Child("template", "spec"), &s.ReplicatedJobs[i], feature, s.judgesPods)...)
		}
	}
	if s.isAnnotated() {
		errs = append(errs, s.validateAnnotated()...)
	}
	if s.StartupPolicy != nil {
		errs = append(errs, check.OneOf(specPath.Child("startupPolicy", "startupPolicyOrder"), s.StartupPolicy.Order, AnyOrder, InOrder)...)
	}
	if subdomain := s.subdomain(); subdomain != "" {
		errs = append(errs, check.Form(specPath.Child("network", "subdomain"), subdomain, validation.IsDNS1035Label)...)
	}
	return errs
}

func (s set) validateReplicated(path *field.Path, position int) field.ErrorList {
	r := &s.ReplicatedJobs[position]
	errs := slices.Concat(check.Form(path.Child("name"), r.Name, validation.IsDNS1123Label), check.Form(path.Child("groupName"), r.group(), validation.IsDNS1035Label))
	errs = append(errs, check.Sorted(metavalidation.ValidateLabels(r.Template.Labels, path.Child("template", "metadata", "labels")))...)
	host := fmt.Sprintf("%s-%s-%d-%d", s.name, r.Name, max(r.replicas()-1, 0), max(ptr.Deref(r.Template.Spec.Completions, 1)-1, 0))
	if len(errs) == 0 && r.indexed() && len(validation.IsDNS1123Label(host)) > 0 {
		errs = append(errs, field.Invalid(path.Child("name"), r.Name, fmt.Sprintf("gives the host name %q, which must have no dot and at most 63 characters", host)))
	}
	placement := s.placement(&r.Template)
	value := nodeLabelValue(s.namespace, fmt.Sprintf("%s-%s-%d", s.name, r.Name, max(r.replicas()-1, 0)))
	if placement.Has(keyPrepared) && len(value) > validation.LabelValueMaxLength {
		errs = append(errs, field.Invalid(path.Child("name"), r.Name, fmt.Sprintf("gives the node selector %q, which must have at most 63 characters: shorten a name", value)))
	}
	if placement.Has(keyTopology) {
		errs = append(errs, check.Form(field.NewPath("metadata", "annotations").Key(keyTopology), placement[keyTopology], validation.IsQualifiedName)...)
	}
	if s.inOrder() && len(r.DependsOn) > 0 {
		errs = append(errs, field.Forbidden(path.Child("dependsOn"), "cannot go with the InOrder startup policy: keep one of them"))
	}
	for i, d := range r.DependsOn {
		path := path.Child("dependsOn").Index(i)
		if !slices.Contains(s.names()[:position], d.Name) {
			errs = append(errs, field.Invalid(path.Child("name"), d.Name, "must name a replicated job that is listed before this one"))
		}
		errs = append(errs, check.OneOf(path.Child("status"), d.Status, jobs.Ready, jobs.Complete)...)
	}
	return errs
}

func validateJobSpec(path *field.Path, r *ReplicatedJob) field.ErrorList {
	spec := &r.Template.Spec
	errs := slices.Concat(check.AtLeast(path.Child("parallelism"), spec.Parallelism, 0),
		check.AtLeast(path.Child("completions"), spec.Completions, 0), check.AtLeast(path.Child("backoffLimit"), spec.BackoffLimit, 0))
	if spec.CompletionMode != nil {
		errs = append(errs, check.OneOf(path.Child("completionMode"), *spec.CompletionMode, batchv1.IndexedCompletion, batchv1.NonIndexedCompletion)...)
	}
	const maxIndexedParallelism = 100_000
	if r.indexed() && spec.Parallelism != nil && spec.Completions == nil {
		errs = append(errs, field.Required(path.Child("completions"), "an Indexed Job that sets parallelism needs it"))
	} else if r.indexed() && ptr.Deref(spec.Parallelism, 1) > maxIndexedParallelism {
		errs = append(errs, field.Invalid(path.Child("parallelism"), *spec.Parallelism, fmt.Sprintf("must be at most %d", maxIndexedParallelism)))
	}
	if policy := spec.Template.Spec.RestartPolicy; policy != "" {
		errs = append(errs, check.OneOf(path.Child("template", "spec", "restartPolicy"), policy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)...)
	}
	return errs
}

func (s set) validateSuccess() field.ErrorList {
	policy, path := s.SuccessPolicy, specPath.Child("successPolicy")
	if policy == nil {
		return nil
	}
	targets := path.Child("targetReplicatedJobs")
	errs := slices.Concat(check.OneOf(path.Child("operator"), policy.Operator, All, Any), s.validateTargets(targets, policy.TargetReplicatedJobs))
	runs := func(r ReplicatedJob) bool {
		return r.replicas() > 0 && slices.Contains(policy.TargetReplicatedJobs, r.Name)
	}
	if len(errs) == 0 && len(policy.TargetReplicatedJobs) > 0 && !slices.ContainsFunc(s.ReplicatedJobs, runs) {
		errs = append(errs, field.Forbidden(targets, "must name a replicated job that has replicas"))
	}
	return errs
}

func (s set) validateFailure() field.ErrorList {
	policy, path := s.FailurePolicy, specPath.Child("failurePolicy")
	if policy == nil {
		return nil
	}
	errs := slices.Concat(check.UnsetOrOneOf(path.Child("restartStrategy"), policy.RestartStrategy, Recreate, BlockingRecreate, InPlaceRestart),
		check.AtLeast(path.Child("maxRestarts"), &policy.MaxRestarts, 0))
	var budget check.PatternBudget
	for i, rule := range policy.Rules {
		path := path.Child("rules").Index(i)
		errs = append(errs, check.OneOf(path.Child("action"), rule.Action, slices.Sorted(maps.Keys(actions))...)...)
		errs = append(errs, s.validateTargets(path.Child("targetReplicatedJobs"), rule.TargetReplicatedJobs)...)
		for i, reason := range rule.OnJobFailureReasons {
			errs = append(errs, check.OneOf(path.Child("onJobFailureReasons").Index(i), reason, batchv1.JobReasonBackoffLimitExceeded,
				batchv1.JobReasonDeadlineExceeded, batchv1.JobReasonFailedIndexes, batchv1.JobReasonMaxFailedIndexesExceeded, batchv1.JobReasonPodFailurePolicy)...)
		}
		errs = append(errs, budget.Validate(path.Child("onJobFailureMessagePatterns"), rule.OnJobFailureMessagePatterns)...)
	}
	return errs
}

func (s set) validateCoordinator() field.ErrorList {
	c, path := s.Coordinator, specPath.Child("coordinator")
	if c == nil {
		return nil
	}
	i := slices.Index(s.names(), c.ReplicatedJob)
	if i < 0 {
		return check.OneOf(path.Child("replicatedJob"), c.ReplicatedJob, s.names()...)
	}
	r := &s.ReplicatedJobs[i]
	switch completions := ptr.Deref(r.Template.Spec.Completions, 1); {
	case !r.indexed():
		return field.ErrorList{field.Invalid(path.Child("replicatedJob"), c.ReplicatedJob, "must have completionMode Indexed")}
	case c.JobIndex < 0 || c.JobIndex >= r.replicas():
		return field.ErrorList{field.Invalid(path.Child("jobIndex"), c.JobIndex, fmt.Sprintf("must be at least 0 and below the %d replicas", r.replicas()))}
	case c.PodIndex < 0 || c.PodIndex >= completions:
		return field.ErrorList{field.Invalid(path.Child("podIndex"), c.PodIndex, fmt.Sprintf("must be at least 0 and below the %d completions", completions))}
	}
	return check.Form(path, s.coordinatorAddress(), validation.IsValidLabelValue)
}

func (s set) validateTargets(path *field.Path, targets []string) field.ErrorList {
	var errs field.ErrorList
	for i, target := range targets {
		errs = append(errs, check.OneOf(path.Index(i), target, s.names()...)...)
	}
	return errs
}

func (s *Spec) names() []string {
	names := make([]string, len(s.ReplicatedJobs))
	for i := range names {
		names[i] = s.ReplicatedJobs[i].Name
	}
	return names
}
