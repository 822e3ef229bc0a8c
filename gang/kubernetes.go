package gang

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// Kubernetes is kube-scheduler's own gang scheduling, with a scheduling.k8s.io/v1beta1
// PodGroup. Once a group is stored, only its minCount changes.
//
// It schedules no pod whose priority differs from its group's. As a plugin it therefore gives
// both the one priority class that the job names. With plain pods, do that yourself.
//
// A pod names its group in spec.schedulingGroup, which k8s.io/api has from v0.36 on. In a program that is built with
// an older one, the plugin makes a job invalid, Enroll fails, and Join gates the pod, so that it never runs without its gang.
func Kubernetes() Scheduler {
	return Scheduler{
		Kind: schema.GroupVersionKind{Group: "scheduling.k8s.io", Version: "v1beta1", Kind: "PodGroup"},
		Fill: func(podGroup *unstructured.Unstructured, group Group) {
			_, stored, _ := unstructured.NestedFieldNoCopy(podGroup.Object, "spec", "schedulingPolicy", "gang")
			set(podGroup, int64(group.MinMember), "schedulingPolicy", "gang", "minCount")
			if !stored {
				setImmutableFields(podGroup, group)
			}
		},
		Join: func(pod *corev1.Pod, group, _ string) {
			if setSchedulingGroup(&pod.Spec, group) != nil {
				pod.Spec.SchedulingGates = append(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: "jobkit/build-lacks-scheduling-group"})
			}
		},
		onePriority: true,
		cannotJoin:  setSchedulingGroup(&corev1.PodSpec{}, ""),
	}
}

// setImmutableFields is for a PodGroup that has a spec.
func setImmutableFields(podGroup *unstructured.Unstructured, group Group) {
	if group.PriorityClass != "" {
		set(podGroup, group.PriorityClass, "priorityClassName")
	}
	if group.TopologyKey != "" {
		constraint := map[string]any{"key": group.TopologyKey}
		_ = unstructured.SetNestedSlice(podGroup.Object, []any{constraint}, "spec", "schedulingConstraints", "topology") // the spec is a map
	}
	if group.DisruptionMode != "" {
		// The mode is a union, in which the chosen member is an empty object.
		_ = unstructured.SetNestedStringMap(podGroup.Object, map[string]string{}, "spec", "disruptionMode", strings.ToLower(string(group.DisruptionMode)))
	}
}

// setSchedulingGroup goes through JSON, so that this package builds with a k8s.io/api that lacks the field.
func setSchedulingGroup(spec *corev1.PodSpec, group string) error {
	text, _ := json.Marshal(map[string]map[string]string{"schedulingGroup": {"podGroupName": group}}) // it has only strings
	if apiobject.DecodeStrictly(text, spec) != nil {
		return errors.New("kube-scheduler's gangs need a pod's spec.schedulingGroup, which this build cannot hold: build the operator with k8s.io/api v0.36 or later")
	}
	return nil
}

// unifyPriorities gives each group the priority class that its pods must have too: that of
// the stored PodGroup, which cannot change, or else the one that the job names for its roles.
func (s Scheduler) unifyPriorities(t jobs.Topology, groups []Group) error {
	for i := range groups {
		group := &groups[i]
		for _, name := range group.Roles {
			role := t.Job.Role(name)
			if role.Replicas == 0 || role.Template == nil {
				continue
			}
			own := role.Template.Spec.PriorityClassName
			group.PriorityClass = cmp.Or(group.PriorityClass, own)
			if own != "" && own != group.PriorityClass {
				path := cmp.Or(role.TemplatePath, cmp.Or(role.Path, field.NewPath("spec")).Child("template")).Child("spec", "priorityClassName")
				return field.Invalid(path, own, fmt.Sprintf("must be %q or unset: kube-scheduler places a gang only if all of it has one priority", group.PriorityClass))
			}
		}
		if stored, ok := t.Object(s.Kind, group.Name).(*unstructured.Unstructured); ok {
			group.PriorityClass, _, _ = unstructured.NestedString(stored.Object, "spec", "priorityClassName")
		}
	}
	return nil
}
