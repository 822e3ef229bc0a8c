package podspec

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/limits"
)

// ValidateTemplate checks the parts of a pod that this library reads or adds to.
// The rest is for the API server, whose refusal shows in the job's status.
func ValidateTemplate(path *field.Path, template *corev1.PodTemplateSpec) field.ErrorList {
	spec, specPath := &template.Spec, path.Child("spec")
	errs := check.Sorted(slices.Concat(
		metavalidation.ValidateLabels(template.Labels, path.Child("metadata", "labels")),
		apivalidation.ValidateAnnotations(template.Annotations, path.Child("metadata", "annotations")),
		metavalidation.ValidateLabels(spec.NodeSelector, specPath.Child("nodeSelector")),
	))
	errs = append(errs, check.UnsetOrOneOf(specPath.Child("restartPolicy"), spec.RestartPolicy,
		corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)...)
	errs = append(errs, check.UnsetOrOneOf(specPath.Child("dnsPolicy"), spec.DNSPolicy,
		corev1.DNSClusterFirst, corev1.DNSClusterFirstWithHostNet, corev1.DNSDefault, corev1.DNSNone)...)
	if spec.DNSPolicy == corev1.DNSNone && (spec.DNSConfig == nil || len(spec.DNSConfig.Nameservers) == 0) {
		errs = append(errs, field.Required(specPath.Child("dnsConfig", "nameservers"), "dnsPolicy None needs a name server"))
	}
	if spec.DNSConfig != nil && !SearchesFit(spec.DNSConfig.Searches) {
		errs = append(errs, field.Forbidden(specPath.Child("dnsConfig", "searches"), SearchLimits))
	}
	optional := func(name, value string, form func(string) []string) {
		if value != "" {
			errs = append(errs, check.Form(specPath.Child(name), value, form)...)
		}
	}
	optional("hostname", spec.Hostname, validation.IsDNS1123Label)
	optional("subdomain", spec.Subdomain, validation.IsDNS1123Label)
	optional("serviceAccountName", spec.ServiceAccountName, validation.IsDNS1123Subdomain)
	optional("priorityClassName", spec.PriorityClassName, validation.IsDNS1123Subdomain)
	if len(spec.Containers) == 0 {
		errs = append(errs, field.Required(specPath.Child("containers"), "add the container that the replica runs"))
	}

	volumes, containers := sets.New[string](), sets.New[string]()
	for i, volume := range spec.Volumes {
		errs = append(errs, validateUniqueName(specPath.Child("volumes").Index(i), volume.Name, volumes)...)
	}
	each := func(path *field.Path, list []corev1.Container) {
		for i := range list {
			errs = append(errs, validateUniqueName(path.Index(i), list[i].Name, containers)...)
			errs = append(errs, validateContainer(path.Index(i), &list[i])...)
		}
	}
	each(specPath.Child("initContainers"), spec.InitContainers)
	each(specPath.Child("containers"), spec.Containers)
	if len(errs) > 0 {
		return errs
	}
	if size := template.Size(); size > limits.Object {
		return field.ErrorList{field.Forbidden(path, fmt.Sprintf("takes %d bytes, and a generated object may take %d", size, limits.Object))}
	}
	return nil
}

// SearchLimits says what SearchesFit checks.
const SearchLimits = "a pod may have 32 search domains, of 2048 characters in all"

// SearchesFit reports whether a pod may have some DNS search domains.
func SearchesFit(searches []string) bool {
	return len(searches) <= 32 && len(strings.Join(searches, " ")) <= 2048
}

func validateUniqueName(path *field.Path, name string, seen sets.Set[string]) field.ErrorList {
	if seen.Has(name) {
		return field.ErrorList{field.Duplicate(path.Child("name"), name)}
	}
	seen.Insert(name)
	return check.Form(path.Child("name"), name, validation.IsDNS1123Label)
}

func validateContainer(path *field.Path, container *corev1.Container) field.ErrorList {
	errs := slices.Concat(validatePorts(path.Child("ports"), container.Ports), validateResources(path.Child("resources"), container.Resources))
	if container.Image == "" || container.Image != strings.TrimSpace(container.Image) {
		errs = append(errs, field.Invalid(path.Child("image"), container.Image, "must name an image, with no space around it"))
	}
	for i, env := range container.Env {
		path := path.Child("env").Index(i)
		errs = append(errs, check.Form(path.Child("name"), env.Name, validation.IsRelaxedEnvVarName)...)
		if room := limits.EnvValue(env.Name); len(env.Value) > room {
			errs = append(errs, field.Forbidden(path.Child("value"), fmt.Sprintf("has %d bytes, and Linux's 128 KiB limit leaves room for %d", len(env.Value), room)))
		}
	}
	mounted := sets.New[string]()
	for i, mount := range container.VolumeMounts {
		path := path.Child("volumeMounts").Index(i)
		if mount.MountPath == "" || mounted.Has(mount.MountPath) {
			errs = append(errs, field.Invalid(path.Child("mountPath"), mount.MountPath, "must be a path that no other mount has"))
		}
		mounted.Insert(mount.MountPath)
	}
	return errs
}

func validatePorts(path *field.Path, ports []corev1.ContainerPort) field.ErrorList {
	var errs field.ErrorList
	names := sets.New[string]()
	for i, port := range ports {
		if problems := validation.IsValidPortNum(int(port.ContainerPort)); len(problems) > 0 {
			errs = append(errs, field.Invalid(path.Index(i).Child("containerPort"), port.ContainerPort, problems[0]))
		}
		if names.Has(port.Name) {
			errs = append(errs, field.Duplicate(path.Index(i).Child("name"), port.Name))
		} else if port.Name != "" {
			errs = append(errs, check.Form(path.Index(i).Child("name"), port.Name, validation.IsValidPortName)...)
			names.Insert(port.Name)
		}
	}
	return errs
}

func validateResources(path *field.Path, resources corev1.ResourceRequirements) field.ErrorList {
	errs := append(validateAmounts(path.Child("requests"), resources.Requests), validateAmounts(path.Child("limits"), resources.Limits)...)
	for _, name := range slices.Sorted(maps.Keys(resources.Requests)) {
		// An amount that is wrong in itself may take minutes to compare.
		wrong := func(err *field.Error) bool { return strings.HasSuffix(err.Field, "["+string(name)+"]") }
		if slices.ContainsFunc(errs, wrong) {
			continue
		}
		request := resources.Requests[name]
		limit, limited := resources.Limits[name]
		if limited && request.Cmp(limit) > 0 {
			errs = append(errs, field.Invalid(path.Child("requests").Key(string(name)), request.String(), "must be at most the limit of "+limit.String()))
		} else if extended(name) && request.Cmp(limit) != 0 {
			errs = append(errs, field.Invalid(path.Child("requests").Key(string(name)), request.String(), "needs a limit of the same amount"))
		}
	}
	return errs
}

// validateAmounts checks what a container asks for.
func validateAmounts(path *field.Path, list corev1.ResourceList) field.ErrorList {
	errs := ValidateQuantities(path, list)
	standard := []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	for name := range list {
		if text := string(name); !slices.Contains(standard, name) && !strings.HasPrefix(text, corev1.ResourceHugePagesPrefix) && !strings.Contains(text, "/") {
			errs = append(errs, field.Invalid(path.Key(text), text, "must be cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain, such as nvidia.com/gpu"))
		}
	}
	return check.Sorted(errs)
}

// ValidateQuantities checks the names and amounts of any list of resources.
func ValidateQuantities(path *field.Path, list corev1.ResourceList) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(list)) {
		path, quantity := path.Key(string(name)), list[name]
		errs = append(errs, check.Form(path, string(name), validation.IsQualifiedName)...)
		if size := quantity.AsApproximateFloat64(); math.IsNaN(size) || math.Abs(size) > math.MaxInt64 {
			errs = append(errs, field.Forbidden(path, "must be below 8Ei")) // and would take minutes to print
		} else if quantity.Sign() < 0 {
			errs = append(errs, field.Invalid(path, quantity.String(), "must not be negative"))
		} else if extended(name) && quantity.MilliValue()%1000 != 0 {
			errs = append(errs, field.Invalid(path, quantity.String(), "must be a whole number"))
		}
	}
	return errs
}

// extended reports whether a resource is a device's, which cannot be split or overcommitted.
func extended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}
