package gang

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs"
)

// These are the labels and annotations that KAI's own pod grouper reads from a job.
const (
	kaiQueue          = "kai.scheduler/queue"
	kaiPriority       = "priorityClassName"
	kaiPreemptibility = "kai.scheduler/preemptibility"
	kaiTopology       = "kai.scheduler/topology"
	kaiRequired       = "kai.scheduler/topology-required-placement"
	kaiPreferred      = "kai.scheduler/topology-preferred-placement"
)

// kaiOptions are the fields of KAI's PodGroup that no other scheduler has.
type kaiOptions struct{ preemptibility, topology, preferredLevel string }

// KAI is the KAI scheduler, from v0.15 on. Left to itself, it gives a kind that it does not know a gang of one.
//
// As a plugin, it takes what the scheduling policy leaves out from the labels and annotations that KAI reads
// from a job and its pods. Failing those, the queue and the priority class are KAI's own defaults.
func KAI() Scheduler {
	return Scheduler{
		Name: "kai-scheduler",
		Kind: schema.GroupVersionKind{Group: "scheduling.run.ai", Version: "v2alpha2", Kind: "PodGroup"},
		Fill: fillKAI,
		Join: func(pod *corev1.Pod, group, _ string) {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "pod-group-name", group)
			// Without this, KAI's pod grouper moves the pod to a group of its own making.
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "kai.scheduler/skip-podgrouper", "true")
		},
		optionsOf:           readKAIOptions,
		lacksDisruptionMode: true,
	}
}

func fillKAI(podGroup *unstructured.Unstructured, group Group) {
	set(podGroup, int64(group.MinMember), "minMember")
	group.Queue = cmp.Or(group.Queue, "default-queue")
	setQueue(podGroup, group)
	set(podGroup, cmp.Or(group.PriorityClass, "train"), "priorityClassName")
	setIfAny := func(value string, path ...string) {
		if value != "" {
			set(podGroup, value, path...)
		}
	}
	setIfAny(group.kai.preemptibility, "preemptibility")
	setIfAny(group.kai.topology, "topologyConstraint", "topology")
	setIfAny(group.kai.preferredLevel, "topologyConstraint", "preferredTopologyLevel")
	setIfAny(group.TopologyKey, "topologyConstraint", "requiredTopologyLevel")
}

func readKAIOptions(job jobs.Job, group *Group) error {
	// The job's own labels go before those of its pods.
	label := func(key string) string {
		value := job.Labels[key]
		for _, role := range group.Roles {
			value = cmp.Or(value, job.Role(role).Template.Labels[key])
		}
		return value
	}
	group.Queue = cmp.Or(group.Queue, label(kaiQueue))
	group.PriorityClass = cmp.Or(group.PriorityClass, label(kaiPriority))
	for _, role := range group.Roles {
		group.PriorityClass = cmp.Or(group.PriorityClass, job.Role(role).Template.Spec.PriorityClassName)
	}
	group.TopologyKey = cmp.Or(group.TopologyKey, job.Annotations[kaiRequired])
	group.kai = kaiOptions{preemptibility: label(kaiPreemptibility), topology: job.Annotations[kaiTopology], preferredLevel: job.Annotations[kaiPreferred]}

	if group.TopologyKey != "" && group.kai.topology == "" {
		return field.Required(field.NewPath("metadata", "annotations").Key(kaiTopology), "KAI needs the name of the Topology that has the level "+group.TopologyKey)
	}
	return check.UnsetOrOneOf(field.NewPath("metadata", "labels").Key(kaiPreemptibility), group.kai.preemptibility, "preemptible", "non-preemptible").ToAggregate()
}
