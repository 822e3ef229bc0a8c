package jobset

import (
	"cmp"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// keyTopology names the node label of whose domains each Job gets one to itself.
	keyTopology = "alpha.jobset.sigs.k8s.io/exclusive-topology"
	// keyPrepared, beside it, says that nodes were labelled and tainted for their Jobs.
	keyPrepared = "alpha.jobset.sigs.k8s.io/node-selector"
	nodeLabel   = "alpha.jobset.sigs.k8s.io/namespaced-job"
	nodeTaint   = "alpha.jobset.sigs.k8s.io/no-schedule"
)

// placement is the exclusive-placement annotations that apply. A template's win over the set's.
func (s set) placement(template *batchv1.JobTemplateSpec) labels.Set {
	placement := labels.Set{}
	for _, annotations := range [...]map[string]string{s.annotations, template.Annotations} {
		if topology, set := annotations[keyTopology]; set {
			placement[keyTopology] = topology
			if prepared, set := annotations[keyPrepared]; set {
				placement[keyPrepared] = prepared
			}
		}
	}
	return placement
}

// nodeLabelValue marks the nodes that were prepared for a Job.
func nodeLabelValue(namespace, child string) string { return namespace + "_" + child }

func placeExclusively(whole *corev1.Pod, placement labels.Set, child *batchv1.Job) {
	pod := &whole.Spec
	switch {
	case placement.Has(keyPrepared):
		pod.NodeSelector = labels.Merge(pod.NodeSelector, labels.Set{nodeLabel: nodeLabelValue(child.Namespace, child.Name)})
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: nodeTaint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
	case placement.Has(keyTopology):
		// The scheduler waives a pod's affinity to its own kind for the first of them,
		// so that one picks the domain, and no webhook has to.
		term := func(requirements ...metav1.LabelSelectorRequirement) corev1.PodAffinityTerm {
			return corev1.PodAffinityTerm{
				TopologyKey: placement[keyTopology], NamespaceSelector: &metav1.LabelSelector{},
				LabelSelector: &metav1.LabelSelector{MatchExpressions: requirements},
			}
		}
		is := func(operator metav1.LabelSelectorOperator, values ...string) metav1.LabelSelectorRequirement {
			return metav1.LabelSelectorRequirement{Key: keyJob, Operator: operator, Values: values}
		}
		pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
		with, without := cmp.Or(pod.Affinity.PodAffinity, &corev1.PodAffinity{}), cmp.Or(pod.Affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
		with.RequiredDuringSchedulingIgnoredDuringExecution = append(with.RequiredDuringSchedulingIgnoredDuringExecution,
			term(is(metav1.LabelSelectorOpIn, child.Labels[keyJob])))
		without.RequiredDuringSchedulingIgnoredDuringExecution = append(without.RequiredDuringSchedulingIgnoredDuringExecution,
			term(is(metav1.LabelSelectorOpExists), is(metav1.LabelSelectorOpNotIn, child.Labels[keyJob]), samePriority(whole)))
		pod.Affinity.PodAffinity, pod.Affinity.PodAntiAffinity = with, without
	}
}

// samePriority labels a pod with its priority class, and selects the pods of that class. A Job
// keeps only those out of its domain, or no more urgent one could preempt it.
func samePriority(pod *corev1.Pod) metav1.LabelSelectorRequirement {
	const key = keyPrefix + "priority-class"
	class := pod.Spec.PriorityClassName
	if class == "" {
		return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpDoesNotExist}
	}
	pod.Labels[key] = strings.TrimRight(class[:min(len(class), validation.LabelValueMaxLength)], "-.")
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{pod.Labels[key]}}
}
