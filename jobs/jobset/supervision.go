package jobset

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// supervisedBy names what in the policy cannot do without the supervisor, or is empty.
func (s set) supervisedBy() string {
	switch policy := s.policy; {
	case policy.RestartInPlace && s.FailurePolicy != nil && s.FailurePolicy.RestartStrategy == InPlaceRestart:
		return string(InPlaceRestart)
	case policy.RestartInPlace:
		return "restartInPlace"
	case policy.ProgressDeadlineSeconds != nil:
		return "progressDeadlineSeconds"
	case policy.ProgressPattern != "":
		return "progressPattern"
	case policy.StartCheck != nil:
		return "startCheck"
	}
	return ""
}

// leavesUnsupervised is true of Jobs that only prepare the work, as Trainer's initializers do, and that leave their command
// to their image. Where the supervisor would only name the culprit, it is also true of Jobs that cannot have it.
func (s set) leavesUnsupervised(r *ReplicatedJob) bool {
	if s.supervisedBy() == "" {
		return s.isAnnotated() && len(validateSupervised(specPath, r, "", s.judgesPods)) > 0
	}
	containers := r.Template.Spec.Template.Spec.Containers
	prepares := slices.ContainsFunc(s.policy.StartOrder, func(d jobs.Dependency) bool { return d.After == r.Name && d.Until == jobs.Complete })
	return prepares && len(containers) > 0 && len(containers[0].Command) == 0
}

// judgeHeldFailure gives a failure that a supervisor holds the reason that its Job would have
// failed with, so that the set's rules match it.
func judgeHeldFailure(job jobs.Job, child jobs.Child) jobs.Verdict {
	batch, isJob := child.Object.(*batchv1.Job)
	if _, ended := pods.JobEnding(batch); !isJob || ended || child.Result == nil || len(child.Result.Exits) == 0 {
		return jobs.Verdict{}
	}
	result := *child.Result
	result.Reason = batchv1.JobReasonBackoffLimitExceeded
	action := podFailureAction(batch.Spec.PodFailurePolicy, result.Exits[0])
	if action == batchv1.PodFailurePolicyActionFailJob {
		result.Reason = batchv1.JobReasonPodFailurePolicy
	}
	held := child
	child.Result = &result
	verdict := jobs.Judge(job, child)
	if own := jobs.Judge(job, held); verdict.Rule == "" && own.Rule != "" {
		verdict = own // a rule of the annotation's may name the pod's own reason
	}
	if action == batchv1.PodFailurePolicyActionIgnore {
		verdict = jobs.Verdict{Action: jobs.RestartJob}
	}
	return verdict
}

// podFailureAction is that of the first rule on exit codes that matches, or empty.
func podFailureAction(policy *batchv1.PodFailurePolicy, exit pods.Exit) batchv1.PodFailurePolicyAction {
	for _, rule := range ptr.Deref(policy, batchv1.PodFailurePolicy{}).Rules {
		codes := rule.OnExitCodes
		if codes == nil || ptr.Deref(codes.ContainerName, exit.Container) != exit.Container {
			continue
		}
		if slices.Contains(codes.Values, exit.Code) == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn) {
			return rule.Action
		}
	}
	return ""
}

// validateSupervised wants each Job to run all of its pods at once, so that all can be waited for.
func validateSupervised(path *field.Path, r *ReplicatedJob, feature string, judgesPods bool) field.ErrorList {
	var errs field.ErrorList
	spec := &r.Template.Spec
	if !r.indexed() {
		errs = append(errs, field.Invalid(path.Child("completionMode"), spec.CompletionMode, "must be Indexed for "+feature))
	}
	if parallelism := ptr.Deref(spec.Parallelism, 1); ptr.Deref(spec.Completions, 1) != parallelism {
		errs = append(errs, field.Invalid(path.Child("completions"), spec.Completions, fmt.Sprintf("must equal the parallelism of %d for %s", parallelism, feature)))
	}
	if policy := ptr.Deref(spec.PodReplacementPolicy, batchv1.Failed); judgesPods && policy != batchv1.Failed {
		errs = append(errs, field.Invalid(path.Child("podReplacementPolicy"), policy, "must be Failed for "+feature))
	}
	for container := range podspec.AllContainers(&spec.Template.Spec) {
		if podspec.FindEnv(container, "IN_PLACE_RESTART_EXIT_CODE") != nil || podspec.FindEnv(container, "WORKER_COMMAND") != nil {
			errs = append(errs, field.Invalid(path.Child("template", "spec"), container.Name,
				"runs JobSet's in-place restart agent, and this controller brings its own: remove the agent, and give the worker its own command"))
		}
	}
	return errs
}
