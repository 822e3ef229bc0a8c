package jobs

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/podspec"
)

const (
	maxReplicas = indexset.Limit
	maxRoles    = 64
	// maxChildBytes bounds the templates of all of a job's children, which the operator caches and etcd stores.
	maxChildBytes = 256 << 20
)

// Validate returns the mistakes in a job, its plugins' included. [Decide] finds
// the same ones, so a webhook is optional.
func Validate(job Job) field.ErrorList {
	if job.Unresolved != nil {
		return field.ErrorList{field.InternalError(field.NewPath("spec"), job.Unresolved)}
	}
	if errs := validateJob(job); len(errs) > 0 {
		return job.locate(errs)
	}
	_, errs, err := runPlugins(Topology{Job: job})
	if err != nil {
		errs = append(errs, field.InternalError(field.NewPath("spec"), err))
	}
	return job.locate(errs)
}

// validateJob goes in stages, each of which may rely on those before.
func validateJob(job Job) field.ErrorList {
	if len(job.Errors) > 0 {
		return job.Errors
	}
	if errs := append(check.LabelPrefix(job.LabelPrefix), validateSizes(job)...); len(errs) > 0 {
		return errs
	}
	var errs field.ErrorList
	for i, role := range job.Roles {
		errs = append(errs, validateRole(role, job.Roles[:i])...)
		if len(job.Plugins) == 0 && len(job.Policy.VolumeClaims) == 0 && role.Template != nil && role.Span() > 0 {
			errs = append(errs, validateMounts(role, role.Template.Spec.Volumes)...)
		}
	}
	if len(errs) > 0 {
		return errs
	}
	return slices.Concat(validateNames(job), validatePolicy(job), validateNeededRoles(job), validateChildBytes(job))
}

func validateChildBytes(job Job) field.ErrorList {
	var total int64
	for _, role := range job.Roles {
		total += int64(role.Span()) * int64(role.Template.Size())
		if total > maxChildBytes {
			return field.ErrorList{field.Forbidden(role.TemplateField(), fmt.Sprintf(
				"takes the job's children to %d MiB, and they may take %d: use fewer replicas, or move long text to a ConfigMap", total>>20, maxChildBytes>>20))}
		}
	}
	return nil
}

func validateSizes(job Job) field.ErrorList {
	if len(job.Roles) > maxRoles {
		return field.ErrorList{field.Invalid(job.Roles[maxRoles].path(), len(job.Roles), fmt.Sprintf("a job may have at most %d roles", maxRoles))}
	}
	var errs field.ErrorList
	var span, replicas int64
	for _, role := range job.Roles {
		invalid := func(value int32, detail string) {
			errs = append(errs, field.Invalid(role.path().Child("replicas"), value, detail))
		}
		switch {
		case min(role.Replicas, role.MinReplicas, role.MaxReplicas, role.PodsPerReplica) < 0:
			invalid(role.Replicas, "replicas, and their minimum and maximum, must not be negative")
		case span+int64(role.Span()) > maxReplicas:
			invalid(role.Span(), fmt.Sprintf("a job may have at most %d replicas in all", maxReplicas))
		case role.MaxReplicas > 0 && role.Replicas > role.MaxReplicas:
			invalid(role.Replicas, fmt.Sprintf("must be at most the role's maximum of %d", role.MaxReplicas))
		case role.Unindexed && role.Span() > 1:
			invalid(role.Span(), "must be at most 1")
		case len(role.Indexes) > 0 && (role.Indexes[0] < 0 || role.Indexes[len(role.Indexes)-1] >= maxReplicas || !slices.IsSorted(role.Indexes)):
			invalid(role.Replicas, fmt.Sprintf("the chosen indexes must ascend from 0 and stay below %d", maxReplicas))
		default:
			span += int64(role.Span())
			replicas += int64(role.Replicas)
		}
	}
	if replicas > 0 || len(errs) > 0 {
		return errs
	}
	path := field.NewPath("spec")
	if len(job.Roles) > 0 {
		path = job.Roles[0].path().Child("replicas")
	}
	return field.ErrorList{field.Required(path, "a job needs at least one replica")}
}

func validateRole(role Role, earlier []Role) field.ErrorList {
	path := role.path()
	errs := check.Form(path, strings.ToLower(role.Name), validation.IsDNS1123Label)
	for _, other := range earlier {
		if strings.EqualFold(other.Name, role.Name) {
			errs = append(errs, field.Invalid(path, role.Name, fmt.Sprintf("is the same role as %s: keep one of them", other.path())))
		}
	}
	errs = append(errs, check.UnsetOrOneOf(path.Child("restartPolicy"), role.RestartPolicy, RestartAlways, RestartOnFailure, RestartNever, RestartExitCode)...)
	if role.Template == nil {
		return append(errs, field.Required(path.Child("template"), ""))
	}
	if role.Span() > 0 {
		errs = append(errs, podspec.ValidateTemplate(role.TemplateField(), role.Template)...)
	}
	return errs
}

// validateNames checks every derived name at the highest index that the job can reach.
func validateNames(job Job) field.ErrorList {
	path, name := field.NewPath("metadata", "name"), job.Owner.Name
	if name == "" {
		return field.ErrorList{field.Required(path, "name the job, and give it to Job.Owner, as with OwnerOf")}
	}
	errs := check.Form(path, name, validation.IsValidLabelValue)
	for _, role := range job.Roles {
		if role.Span() == 0 || len(errs) > 0 {
			continue
		}
		child := job.ChildName(role.Name, role.Span()-1)
		problems := validation.IsDNS1123Label(child)
		if _, perReplica := job.addressing(); perReplica {
			problems = validation.IsDNS1035Label(child)
		} else if job.NoDNS && len(child) <= validation.DNS1123LabelMaxLength {
			problems = validation.IsDNS1123Subdomain(child)
		}
		if len(problems) > 0 {
			errs = append(errs, field.Invalid(path, name, fmt.Sprintf("gives the host name %q, which %s: rename the job", child, brief(problems[0]))))
		}
	}
	return append(errs, validateSubdomain(job, len(errs) == 0)...)
}

func validateSubdomain(job Job, nameIsFine bool) field.ErrorList {
	path := job.PolicyField().Child("subdomain")
	if own := job.Policy.Subdomain; own != "" {
		if job.Policy.ServicePerReplica || slices.ContainsFunc(job.Roles, Role.namesItsHost) {
			return field.ErrorList{field.Forbidden(path, "cannot go with servicePerReplica, or with a template that sets hostname or subdomain")}
		}
		if errs := check.Form(path, own, validation.IsDNS1035Label); len(errs) > 0 {
			return errs
		}
	}
	subdomain, _ := job.addressing()
	if subdomain == "" || !nameIsFine {
		return nil
	}
	if len(validation.IsDNS1035Label(subdomain)) > 0 {
		return field.ErrorList{field.Invalid(field.NewPath("metadata", "name"), subdomain,
			"cannot name a Service, which must start with a letter: rename the job or set "+path.String())}
	}
	search := job.searchDomain(subdomain)
	errs := check.Form(field.NewPath("clusterDomain"), search, validation.IsDNS1123Subdomain)
	for _, role := range job.Roles {
		const longestHostName = 64 // Linux's
		if full := job.ChildName(role.Name, role.Span()-1) + "." + search; ptr.Deref(role.Template.Spec.SetHostnameAsFQDN, false) && role.Span() > 0 && len(full) > longestHostName {
			errs = append(errs, field.Invalid(role.TemplateField().Child("spec", "setHostnameAsFQDN"), true,
				fmt.Sprintf("gives the host name %q, which must have at most %d characters: remove this, or shorten the job's name", full, longestHostName)))
		}
		if dns := role.Template.Spec.DNSConfig; dns != nil && !slices.Contains(dns.Searches, search) && !podspec.SearchesFit(append(slices.Clip(dns.Searches), search)) {
			errs = append(errs, field.Forbidden(role.TemplateField().Child("spec", "dnsConfig", "searches"),
				fmt.Sprintf("leaves no room for the job's own %q: %s", search, podspec.SearchLimits)))
		}
	}
	return errs
}

// brief turns one of apimachinery's complaints about a host name into a clause.
func brief(problem string) string {
	if strings.HasPrefix(problem, "must") {
		return problem
	}
	return "may have only lower-case letters, digits and '-', and must start with a letter"
}

func validateNeededRoles(job Job) field.ErrorList {
	if len(job.Roles) == 0 || slices.ContainsFunc(job.Roles, func(role Role) bool { return role.Required() > 0 }) {
		return nil
	}
	return field.ErrorList{field.Required(job.Roles[0].path().Child("replicas"), "a job needs at least one replica that is not optional")}
}

// validateMounts wants each of a template's mounts to name one of its pod's volumes.
func validateMounts(role Role, volumes []corev1.Volume) field.ErrorList {
	var errs field.ErrorList
	each := func(list string, containers []corev1.Container) {
		for i := range containers {
			for j, mount := range containers[i].VolumeMounts {
				if !slices.ContainsFunc(volumes, func(volume corev1.Volume) bool { return volume.Name == mount.Name }) {
					path := role.TemplateField().Child("spec", list).Index(i).Child("volumeMounts").Index(j).Child("name")
					errs = append(errs, field.Invalid(path, mount.Name, "must name one of the template's volumes, or one that the job adds"))
				}
			}
		}
	}
	each("initContainers", role.Template.Spec.InitContainers)
	each("containers", role.Template.Spec.Containers)
	return errs
}

// validateWiredMounts is validateMounts once the plugins have added their volumes. A role
// that waits is left for later, since a plugin may not know its volumes yet.
func validateWiredMounts(job Job, wirings []Wiring) field.ErrorList {
	var errs field.ErrorList
	for _, role := range job.Roles {
		if role.Template == nil || role.Span() == 0 || len(validateMounts(role, role.Template.Spec.Volumes)) == 0 || waitFor(wirings, role.Name) != nil {
			continue
		}
		errs = append(errs, validateMounts(role, samplePod(job, wirings, role).Spec.Volumes)...)
	}
	return errs
}
