package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/podspec"
)

// maxRules bounds each list of rules, which a pass walks for every role.
const maxRules = maxRoles * maxRoles

// PolicyField is PolicyPath, or its default.
func (j Job) PolicyField() *field.Path { return cmp.Or(j.PolicyPath, defaultPolicyPath) }

var defaultPolicyPath = field.NewPath("spec", "runPolicy")

func validatePolicy(job Job) field.ErrorList {
	policy, path := job.Policy, job.PolicyField()
	if n := max(len(policy.FailureRules), len(policy.SuccessRules), len(policy.StartOrder)); n > maxRules {
		return field.ErrorList{field.TooMany(path, n, maxRules)}
	}
	errs := slices.Concat(
		check.UnsetOrOneOf(path.Child("cleanPodPolicy"), policy.CleanPodPolicy, CleanNone, CleanRunning, CleanAll),
		check.UnsetOrOneOf(path.Child("onFailure"), policy.OnFailure, FailJob, RestartReplica, RestartRole, RestartJob),
		check.AtLeast(path.Child("ttlSecondsAfterFinished"), policy.TTLSecondsAfterFinished, 0),
		check.AtLeast(path.Child("activeDeadlineSeconds"), policy.ActiveDeadlineSeconds, 1),
		check.AtLeast(path.Child("startupDeadlineSeconds"), policy.StartupDeadlineSeconds, 1),
		check.AtLeast(path.Child("forceDeleteAfterSeconds"), policy.ForceDeleteAfterSeconds, 0),
		check.AtLeast(path.Child("sidecarGraceSeconds"), policy.SidecarGraceSeconds, 0),
		check.AtLeast(path.Child("backoffLimit"), policy.BackoffLimit, 0),
		check.AtLeast(path.Child("disruptionLimit"), policy.DisruptionLimit, 0),
		validateScheduling(job, path.Child("schedulingPolicy")),
		validateStartOrder(job, path.Child("startOrder")),
		validateVolumeClaims(job, path.Child("volumeClaims")),
		validateSupervision(job),
		validateSpares(job),
		validateNodePolicy(job),
	)
	if policy.ManagedBy != "" {
		errs = append(errs, validation.IsDomainPrefixedPath(path.Child("managedBy"), policy.ManagedBy)...)
	}
	var budget check.PatternBudget
	for i, rule := range policy.FailureRules {
		path := path.Child("failureRules").Index(i)
		errs = append(errs, validateFailureRule(job, path, rule)...)
		errs = append(errs, budget.Validate(path.Child("messagePatterns"), rule.MessagePatterns)...)
	}
	for i, rule := range policy.SuccessRules {
		errs = append(errs, validateSuccessRule(job, path.Child("successRules").Index(i), rule)...)
	}
	return errs
}

func validateScheduling(job Job, path *field.Path) field.ErrorList {
	policy := job.Policy.SchedulingPolicy
	if policy == nil {
		return nil
	}
	errs := slices.Concat(
		check.AtLeast(path.Child("minAvailable"), policy.MinAvailable, 0),
		check.AtLeast(path.Child("scheduleTimeoutSeconds"), policy.ScheduleTimeoutSeconds, 0),
		podspec.ValidateQuantities(path.Child("minResources"), policy.MinResources),
		check.UnsetOrOneOf(path.Child("disruptionMode"), policy.DisruptionMode, DisruptSingle, DisruptAll),
	)
	if policy.TopologyKey != "" {
		errs = append(errs, check.Form(path.Child("topologyKey"), policy.TopologyKey, validation.IsQualifiedName)...)
	}
	var pods int64
	for _, role := range job.Roles {
		pods += int64(role.Replicas) * int64(max(role.PodsPerReplica, 1))
	}
	if policy.MinAvailable != nil && int64(*policy.MinAvailable) > pods {
		errs = append(errs, field.Invalid(path.Child("minAvailable"), *policy.MinAvailable, fmt.Sprintf("must be at most the job's %d pods", pods)))
	}
	if policy.PriorityClass != "" {
		errs = append(errs, check.Form(path.Child("priorityClass"), policy.PriorityClass, validation.IsDNS1123Subdomain)...)
	}
	if policy.Queue != "" {
		errs = append(errs, check.Form(path.Child("queue"), policy.Queue, validation.IsDNS1123Subdomain)...)
	}
	return errs
}

func validateFailureRule(job Job, path *field.Path, rule FailureRule) field.ErrorList {
	errs := validateRoleNames(job, path.Child("roles"), rule.Roles)
	errs = append(errs, check.OneOf(path.Child("action"), rule.Action, FailJob, RestartReplica, RestartRole, RestartJob)...)
	looksAtExits := rule.Container != "" || len(rule.ExitCodes) > 0 || rule.OutOfMemory
	if rule.Disruption && looksAtExits {
		errs = append(errs, field.Forbidden(path.Child("disruption"), "cannot go with container, exitCodes or outOfMemory: a disrupted pod's exit means nothing"))
	}
	if i := slices.Index(rule.ExitCodes, 0); i >= 0 {
		errs = append(errs, field.Invalid(path.Child("exitCodes").Index(i), 0, "is not a failure"))
	}

	hasContainer := func(role Role) bool {
		named := func(c corev1.Container) bool { return c.Name == rule.Container }
		spec := &role.Template.Spec
		return check.SelectsRole(rule.Roles, role.Name) && (slices.ContainsFunc(spec.Containers, named) || slices.ContainsFunc(spec.InitContainers, named))
	}
	if rule.Container != "" && !slices.ContainsFunc(job.Roles, hasContainer) {
		errs = append(errs, field.Invalid(path.Child("container"), rule.Container, "must name a container in a template of the rule's roles"))
	}
	return errs
}

func validateSuccessRule(job Job, path *field.Path, rule SuccessRule) field.ErrorList {
	errs := slices.Concat(validateRoleNames(job, path.Child("roles"), rule.Roles),
		check.AtLeast(path.Child("index"), rule.Index, 0), check.AtLeast(path.Child("atLeast"), rule.AtLeast, 1))
	for i, name := range rule.Roles {
		if job.Role(name).LongRunning {
			errs = append(errs, field.Invalid(path.Child("roles").Index(i), name, "is long-running, and never succeeds"))
		}
	}
	var counted int32
	for _, role := range job.Roles {
		switch {
		case !check.SelectsRole(rule.Roles, role.Name) || role.LongRunning || (role.Optional && len(rule.Roles) == 0):
		case rule.Index == nil:
			counted += role.Replicas
		case *rule.Index < role.Replicas:
			counted++
		}
	}
	if len(errs) == 0 && (counted == 0 || (rule.AtLeast != nil && *rule.AtLeast > counted)) {
		errs = append(errs, field.Forbidden(path, fmt.Sprintf("can never hold, since it counts %d replicas", counted)))
	}
	return errs
}

func validateStartOrder(job Job, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	// awaits[a] has bit b set if role a waits for role b, directly or not.
	var awaits [maxRoles]uint64
	position := func(name string) int {
		return slices.IndexFunc(job.Roles, func(r Role) bool { return strings.EqualFold(r.Name, name) })
	}
	for i, d := range job.Policy.StartOrder {
		path := path.Index(i)
		errs = append(errs, check.UnsetOrOneOf(path.Child("until"), d.Until, Ready, Complete)...)
		role, after := position(d.Role), position(d.After)
		switch {
		case role < 0:
			errs = append(errs, field.NotSupported(path.Child("role"), d.Role, roleNames(job.Roles)))
		case after < 0:
			errs = append(errs, field.NotSupported(path.Child("after"), d.After, roleNames(job.Roles)))
		case d.Until == Complete && job.Roles[after].LongRunning:
			errs = append(errs, field.Invalid(path.Child("until"), d.Until, d.After+" is long-running and never completes: wait until it is Ready"))
		case role == after || awaits[after]&(1<<role) != 0:
			errs = append(errs, field.Forbidden(path, fmt.Sprintf("%s waiting for %s closes a cycle: remove one of its steps", d.Role, d.After)))
		default:
			for other := range job.Roles {
				if other == role || awaits[other]&(1<<role) != 0 {
					awaits[other] |= awaits[after] | 1<<after
				}
			}
		}
	}
	return errs
}

func validateRoleNames(job Job, path *field.Path, list []string) field.ErrorList {
	var errs field.ErrorList
	for i, name := range list {
		if job.Role(name).Name == "" {
			errs = append(errs, field.NotSupported(path.Index(i), name, roleNames(job.Roles)))
		}
	}
	return errs
}
