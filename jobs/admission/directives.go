package admission

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
)

// Directives are what an admission gives one pod set.
type Directives struct {
	// Count is how many pods may run. Nil is all. Only [Admitted] can follow it, since a template has no count.
	Count *int32 `json:"count,omitempty"`
	// Labels and Annotations go in its metadata, and the rest in its spec.
	Labels          map[string]string          `json:"labels,omitempty"`
	Annotations     map[string]string          `json:"annotations,omitempty"`
	NodeSelector    map[string]string          `json:"nodeSelector,omitempty"`
	Tolerations     []corev1.Toleration        `json:"tolerations,omitempty"`
	SchedulingGates []corev1.PodSchedulingGate `json:"schedulingGates,omitempty"`
}

// Apply returns the template with the directives added, and those of them that it
// did not have already. Keep these for [Undo]. A key that the template gives
// another value is an error. So is a Count, which would be lost: use [Store], or lower your replicas and clear it.
func Apply(template corev1.PodTemplateSpec, d Directives) (applied corev1.PodTemplateSpec, added Directives, err error) {
	if d.Count != nil {
		return template, Directives{}, errors.New("a template cannot hold an admission's Count: use admission.Store, or set the replicas yourself and leave Count nil")
	}
	applied = *template.DeepCopy()
	var errs [3]error
	applied.Labels, added.Labels, errs[0] = addKeys("metadata.labels", applied.Labels, d.Labels)
	applied.Annotations, added.Annotations, errs[1] = addKeys("metadata.annotations", applied.Annotations, d.Annotations)
	applied.Spec.NodeSelector, added.NodeSelector, errs[2] = addKeys("spec.nodeSelector", applied.Spec.NodeSelector, d.NodeSelector)
	if err := errors.Join(errs[:]...); err != nil {
		return template, Directives{}, err
	}
	applied.Spec.Tolerations, added.Tolerations = addItems(applied.Spec.Tolerations, d.Tolerations)
	applied.Spec.SchedulingGates, added.SchedulingGates = addItems(applied.Spec.SchedulingGates, d.SchedulingGates)
	return applied, added, nil
}

// Undo returns the template without what [Apply] added. Other edits made since then stay.
func Undo(template corev1.PodTemplateSpec, added Directives) corev1.PodTemplateSpec {
	undone := *template.DeepCopy()
	undone.Labels = removeKeys(undone.Labels, added.Labels)
	undone.Annotations = removeKeys(undone.Annotations, added.Annotations)
	undone.Spec.NodeSelector = removeKeys(undone.Spec.NodeSelector, added.NodeSelector)
	undone.Spec.Tolerations = removeItems(undone.Spec.Tolerations, added.Tolerations)
	undone.Spec.SchedulingGates = removeItems(undone.Spec.SchedulingGates, added.SchedulingGates)
	return undone
}

func addKeys(path string, to, from map[string]string) (all, added map[string]string, err error) {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		if own, has := to[key]; has && own != from[key] {
			return nil, nil, fmt.Errorf("%s[%s]: the template has %q, and the admission wants %q", path, key, own, from[key])
		} else if !has {
			to, added = put(to, key, from[key]), put(added, key, from[key])
		}
	}
	return to, added, nil
}

func put(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = value
	return m
}

func removeKeys(from, added map[string]string) map[string]string {
	maps.DeleteFunc(from, func(key, value string) bool {
		ours, has := added[key]
		return has && ours == value
	})
	if len(from) == 0 && len(added) > 0 {
		return nil
	}
	return from
}

func addItems[T corev1.Toleration | corev1.PodSchedulingGate](to, from []T) (all, added []T) {
	for _, item := range from {
		if !has(to, item) {
			to, added = append(to, item), append(added, item)
		}
	}
	return to, added
}

func removeItems[T corev1.Toleration | corev1.PodSchedulingGate](from, added []T) []T {
	from = slices.DeleteFunc(from, func(item T) bool { return has(added, item) })
	if len(from) == 0 && len(added) > 0 {
		return nil
	}
	return from
}

func has[T corev1.Toleration | corev1.PodSchedulingGate](list []T, item T) bool {
	return slices.ContainsFunc(list, func(other T) bool { return equality.Semantic.DeepEqual(item, other) })
}
