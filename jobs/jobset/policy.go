package jobset

import (
	"cmp"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
)

var annotationPath = field.NewPath("metadata", "annotations").Key(jobs.PolicyAnnotation)

// actions are the restarts and failures that JobSet's actions stand for.
var actions = map[Action]jobs.FailureRule{
	FailJobSet:                        {Action: jobs.FailJob},
	RestartJobSet:                     {Action: jobs.RestartJob},
	RestartJobSetAndIgnoreMaxRestarts: {Action: jobs.RestartJob, Counted: ptr.To(false)},
	RestartJob:                        {Action: jobs.RestartReplica},
	RestartJobAndIgnoreMaxRestarts:    {Action: jobs.RestartReplica, Counted: ptr.To(false)},
}

// ownPolicy has only what the spec says, since the annotation must agree with that, and may replace a default.
func (s *Spec) ownPolicy() jobs.RunPolicy {
	policy := jobs.RunPolicy{Suspend: s.Suspend, ManagedBy: s.ManagedBy, TTLSecondsAfterFinished: s.TTLSecondsAfterFinished}
	if failure := s.FailurePolicy; failure != nil {
		policy.OnFailure = jobs.RestartJob
		policy.BackoffLimit = &failure.MaxRestarts
		policy.RestartInPlace = failure.RestartStrategy == InPlaceRestart
		for i, own := range failure.Rules {
			rule := actions[own.Action]
			rule.Name, rule.Roles = cmp.Or(own.Name, "failurePolicyRule"+strconv.Itoa(i)), own.TargetReplicatedJobs
			rule.Reasons, rule.MessagePatterns = own.OnJobFailureReasons, own.OnJobFailureMessagePatterns
			policy.FailureRules = append(policy.FailureRules, rule)
		}
	}
	// The CRD's default, that all Jobs complete, is that of package jobs too.
	if success := s.SuccessPolicy; success != nil && (success.Operator == Any || len(success.TargetReplicatedJobs) > 0) {
		rule := jobs.SuccessRule{Roles: success.TargetReplicatedJobs}
		if success.Operator == Any {
			rule.AtLeast = ptr.To[int32](1)
		}
		policy.SuccessRules = []jobs.SuccessRule{rule}
	}
	for i, replicated := range s.ReplicatedJobs {
		if s.inOrder() && i > 0 {
			policy.StartOrder = append(policy.StartOrder, jobs.Dependency{Role: replicated.Name, After: s.ReplicatedJobs[i-1].Name})
		}
		for _, d := range replicated.DependsOn {
			policy.StartOrder = append(policy.StartOrder, jobs.Dependency{Role: replicated.Name, After: d.Name, Until: d.Status})
		}
	}
	return policy
}

// addsFailureHandling reports whether the annotation says anything of what a failure leads to.
func addsFailureHandling(own, annotated jobs.RunPolicy) bool {
	addsLimit := annotated.BackoffLimit != nil && own.BackoffLimit == nil
	return addsLimit || annotated.OnFailure != own.OnFailure || len(annotated.FailureRules) > len(own.FailureRules)
}

// withDefaults adds what JobSet does unless it is told otherwise.
func (s set) withDefaults(policy jobs.RunPolicy) jobs.RunPolicy {
	policy.CleanPodPolicy = cmp.Or(policy.CleanPodPolicy, jobs.CleanRunning)
	if policy.OnFailure == "" && (policy.RestartInPlace || policy.BackoffLimit != nil) {
		// Both mean restarts. These take the place of a Job's own retries, and so are as many.
		policy.OnFailure = jobs.RestartJob
		policy.BackoffLimit = cmp.Or(policy.BackoffLimit, ptr.To[int32](6))
	}
	policy.OnFailure = cmp.Or(policy.OnFailure, jobs.FailJob)
	if s.FailurePolicy == nil {
		return policy
	}
	policy.OverlapAttempts = policy.OverlapAttempts || (s.FailurePolicy.RestartStrategy != BlockingRecreate && !policy.RestartInPlace)
	if s.judgesPods {
		lost := jobs.FailureRule{Name: "podLost", Disruption: true, Reasons: []string{lifecycle.ReasonPodLost, pods.ReasonNodeLost}, Action: jobs.RestartJob, Counted: ptr.To(true)}
		policy.FailureRules = append(policy.FailureRules, lost)
	}
	policy.FailureRules = append(policy.FailureRules, jobs.FailureRule{Name: "deleted", Disruption: true, Action: jobs.RestartReplica})
	return policy
}

func (s set) isAnnotated() bool {
	_, annotated := s.annotations[jobs.PolicyAnnotation]
	return annotated
}

// validateAnnotated refuses the fields of a run policy that a set has in another form, or has no use for.
func (s set) validateAnnotated() field.ErrorList {
	var errs field.ErrorList
	refuse := func(name string, set bool, why string) {
		if set {
			errs = append(errs, field.Forbidden(annotationPath.Child(name), why))
		}
	}
	refuse("subdomain", s.policy.Subdomain != "", "write spec.network.subdomain")
	refuse("servicePerReplica", s.policy.ServicePerReplica, "a set has one Service: remove this")
	refuse("volumeClaims", len(s.policy.VolumeClaims) > 0, "write spec.volumeClaimPolicies")
	refuse("sidecarGraceSeconds", s.policy.SidecarGraceSeconds != nil, "a Job ends only when all of its containers have: remove this")
	// Package jobs would take these for the annotation's.
	errs = append(errs, check.AtLeast(specPath.Child("ttlSecondsAfterFinished"), s.TTLSecondsAfterFinished, 0)...)
	if s.ManagedBy != "" {
		errs = append(errs, validation.IsDomainPrefixedPath(specPath.Child("managedBy"), s.ManagedBy)...)
	}
	return errs
}
