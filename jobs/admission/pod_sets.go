package admission

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
)

// maxPodSets is Kueue's limit for one Workload.
const maxPodSets = 8

// PodSet is the pods of one role.
type PodSet struct {
	// Name is the role's, in lower case.
	Name string
	// Count is how many pods run at once.
	Count int32
	// MinCount is how few will do, and is at least 1. As Kueue demands, at most one of a job's pod sets has
	// it: that of the role which can give up most pods. It is nil in the others.
	MinCount *int32
	// Template is a copy of the role's, with what plugins add to the needs of its pods: containers, requests, claims
	// and scheduling directives. It lacks their variables and commands, which change while Kueue expects no change.
	Template corev1.PodTemplateSpec
}

// PodSets returns a pod set for each of a job's roles that has replicas, in the job's order. Give it the
// whole view, as from a driver.Config's View, with its Supervisor if it has one.
//
// It is an error if the job is invalid, lacks a template, or has more than 8 such roles.
func PodSets(job jobs.Job) ([]PodSet, error) {
	sets, err := fixedPodSets(job)
	if err != nil {
		return nil, err
	}
	if role, least := mostElastic(job); role != "" {
		sets[slices.IndexFunc(sets, func(set PodSet) bool { return set.Name == strings.ToLower(role) })].MinCount = &least
	}
	return sets, nil
}

// fixedPodSets gives none of them a MinCount.
func fixedPodSets(job jobs.Job) ([]PodSet, error) {
	if errs := append(jobs.Validate(job), validateRoleCount(job)...); len(errs) > 0 {
		return nil, fmt.Errorf("the job's pods cannot be described: %w", errs.ToAggregate())
	}
	samples := jobs.SamplePods(job)
	var sets []PodSet
	for _, role := range withReplicas(job) {
		if samples[role.Name] == nil {
			return nil, fmt.Errorf("the job's pods cannot be described: a plugin has failed on one of %s", role.Name)
		}
		count := min(int64(role.Replicas)*int64(max(role.PodsPerReplica, 1)), math.MaxInt32)
		sets = append(sets, PodSet{Name: strings.ToLower(role.Name), Count: int32(count), Template: withNeeds(role.Template, &samples[role.Name].Spec)})
	}
	return sets, nil
}

func withReplicas(job jobs.Job) []jobs.Role {
	return slices.DeleteFunc(slices.Clone(job.Roles), func(role jobs.Role) bool { return role.Replicas <= 0 })
}

func validateRoleCount(job jobs.Job) field.ErrorList {
	if n := len(withReplicas(job)); n > maxPodSets {
		return field.ErrorList{field.Forbidden(field.NewPath("spec"), fmt.Sprintf("has %d roles with replicas, and Kueue admits %d at most", n, maxPodSets))}
	}
	return nil
}

// withNeeds copies a template, and gives it all that a queue manager reads from a pod that was built of it.
func withNeeds(template *corev1.PodTemplateSpec, built *corev1.PodSpec) corev1.PodTemplateSpec {
	template = template.DeepCopy()
	spec := &template.Spec
	spec.InitContainers = containersWithNeeds(spec.InitContainers, built.InitContainers)
	spec.Containers = containersWithNeeds(spec.Containers, built.Containers)
	spec.Resources = built.Resources
	spec.ResourceClaims = built.ResourceClaims
	spec.Overhead = built.Overhead
	spec.RuntimeClassName = built.RuntimeClassName
	spec.PriorityClassName = built.PriorityClassName
	spec.NodeSelector = built.NodeSelector
	spec.Affinity = built.Affinity
	spec.Tolerations = built.Tolerations
	return *template
}

func containersWithNeeds(own, built []corev1.Container) (all []corev1.Container) {
	for _, container := range built {
		next := corev1.Container{Name: container.Name, Image: container.Image}
		if i := slices.IndexFunc(own, func(other corev1.Container) bool { return other.Name == container.Name }); i >= 0 {
			next = own[i]
		}
		next.Resources = container.Resources
		next.RestartPolicy = container.RestartPolicy
		all = append(all, next)
	}
	return all
}

// mostElastic finds the role that can give up most pods, if any can, and the fewest with which the job is valid.
// It goes by each role's span, so that a job which has been admitted in part gets the same answer.
func mostElastic(job jobs.Job) (name string, fewest int32) {
	var most int32
	for _, role := range withReplicas(job) {
		// A count of pods could split a replica that has several.
		if role.PodsPerReplica > 1 || (role.MinReplicas == 0 && !role.Optional) {
			continue
		}
		least := max(role.Required(), 1)
		least += int32(sort.Search(int(role.Replicas-least), func(extra int) bool {
			smaller := Directives{Count: ptr.To(least + int32(extra))}
			return len(jobs.Validate(following(job, map[string]Directives{role.Name: smaller}))) == 0
		}))
		if spare := role.Span() - least; spare > most {
			name, fewest, most = role.Name, least, spare
		}
	}
	return name, fewest
}
