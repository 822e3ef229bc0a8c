package queue

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/jobkit/jobkit/internal/podspec/podrequests"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// A quota is what is left of a ResourceQuota, once the pods that have been granted room are made.
type quota struct {
	*corev1.ResourceQuota
	left usage
}

// A usage has an amount for each of the names that a quota may limit.
type usage map[corev1.ResourceName]float64

// loadQuotas comes after the repairs. A replacement needs no quota beyond that of the pod it replaces.
func (c *cluster) loadQuotas(all []*corev1.ResourceQuota) {
	c.quotas = quotasByNamespace(all)
	for _, e := range c.entries {
		if e.phase != running || len(c.quotas[e.job.Owner.Namespace]) == 0 {
			continue
		}
		unmade := make([]packing.Demand, len(e.roles))
		for i := range e.roles {
			for _, m := range e.roles[i].members {
				if m.charged != nil && m.pod == nil {
					unmade[i].Count++
				}
			}
		}
		c.useQuota(e, unmade)
	}
}

func quotasByNamespace(all []*corev1.ResourceQuota) map[string][]*quota {
	byNamespace := map[string][]*quota{}
	for _, stored := range slices.SortedFunc(slices.Values(all), func(a, b *corev1.ResourceQuota) int { return cmp.Compare(a.Name, b.Name) }) {
		q := &quota{ResourceQuota: stored, left: usage{}}
		for name, hard := range stored.Spec.Hard {
			used := stored.Status.Used[name]
			q.left[name] = hard.AsApproximateFloat64() - used.AsApproximateFloat64()
		}
		byNamespace[stored.Namespace] = append(byNamespace[stored.Namespace], q)
	}
	return byNamespace
}

// pastQuota says which quota of the job's namespace has no room for some demands, one for each of its roles. It is empty if all have.
func (c *capacity) pastQuota(e *entry, demands []packing.Demand) string {
	for _, q := range c.quotas[e.job.Owner.Namespace] {
		if name := q.lacking(q.chargeFor(e, demands, "")); name != "" {
			return fmt.Sprintf("waiting for quota: its pods would have exceeded quota %s in %s", q.Name, name)
		}
	}
	return ""
}

func (c *capacity) useQuota(e *entry, demands []packing.Demand) {
	for _, q := range c.quotas[e.job.Owner.Namespace] {
		q.use(q.chargeFor(e, demands, ""))
	}
}

// lacking names the first resource of which a charge needs more than is left, or is empty.
func (q *quota) lacking(charge usage) corev1.ResourceName {
	const rounding = 1e-6
	for _, name := range slices.Sorted(maps.Keys(q.left)) {
		if charge[name] > 0 && charge[name] > q.left[name]+rounding {
			return name
		}
	}
	return ""
}

func (q *quota) use(charge usage) {
	for name := range q.left {
		q.left[name] -= charge[name]
	}
}

// chargeFor is what some demands take of a quota. If a priority class is given, it is what they would take
// of it for having that class, beyond what they take anyway.
func (q *quota) chargeFor(e *entry, demands []packing.Demand, class string) usage {
	charge := usage{}
	for i, d := range demands {
		r := &e.roles[i]
		covered := q.covers(r.spec, r.spec.PriorityClassName)
		if class != "" {
			covered = !covered && q.covers(r.spec, class)
		}
		if !covered || d.Count <= 0 {
			continue
		}
		if r.usage == nil {
			r.usage = usageOf(r.spec)
		}
		for name, amount := range r.usage {
			charge[name] += amount * float64(d.Count)
		}
	}
	return charge
}

// usageOf is what the API server charges a quota for one pod.
func usageOf(spec *corev1.PodSpec) usage {
	used := usage{corev1.ResourcePods: 1, "count/pods": 1}
	for name, amount := range podrequests.Of(spec) {
		used[corev1.DefaultResourceRequestsPrefix+name] = amount.AsApproximateFloat64()
		if !strings.Contains(string(name), "/") { // a device is limited only with the prefix
			used[name] = amount.AsApproximateFloat64()
		}
	}
	limits := resourcehelper.PodLimits(&corev1.Pod{Spec: *spec}, resourcehelper.PodResourcesOptions{})
	for _, name := range [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		amount := limits[name]
		used["limits."+name] = amount.AsApproximateFloat64()
	}
	return used
}

// covers reports whether a quota's scopes take in a pod of some priority class. A scope that is
// not known here covers no pod, and the API server then has the last word.
func (q *quota) covers(spec *corev1.PodSpec, class string) bool {
	var scopes []corev1.ScopedResourceSelectorRequirement
	for _, scope := range q.Spec.Scopes {
		scopes = append(scopes, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	if q.Spec.ScopeSelector != nil {
		scopes = append(scopes, q.Spec.ScopeSelector.MatchExpressions...)
	}
	return !slices.ContainsFunc(scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !isInScope(scope, spec, class) })
}

func isInScope(scope corev1.ScopedResourceSelectorRequirement, spec *corev1.PodSpec, class string) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return (spec.ActiveDeadlineSeconds != nil) == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		asked := podrequests.Of(spec)
		return (asked.Cpu().IsZero() && asked.Memory().IsZero()) == (scope.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		return map[corev1.ScopeSelectorOperator]bool{
			corev1.ScopeSelectorOpIn:           slices.Contains(scope.Values, class),
			corev1.ScopeSelectorOpNotIn:        !slices.Contains(scope.Values, class),
			corev1.ScopeSelectorOpExists:       class != "",
			corev1.ScopeSelectorOpDoesNotExist: class == "",
		}[scope.Operator]
	}
	return false
}
