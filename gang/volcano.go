package gang

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/jobs"
)

// Volcano is the Volcano scheduler. Pods are made once it has admitted their group.
// A group keeps the queue that it has, unless it has MovesQueue.
func Volcano() Scheduler {
	return Scheduler{
		Name: "volcano",
		Kind: schema.GroupVersionKind{Group: "scheduling.volcano.sh", Version: "v1beta1", Kind: "PodGroup"},
		Fill: func(podGroup *unstructured.Unstructured, group Group) {
			setSize(podGroup, group.MinMember, group.MinResources)
			setQueue(podGroup, group)
			if group.PriorityClass != "" {
				set(podGroup, group.PriorityClass, "priorityClassName")
			}
		},
		Join: func(pod *corev1.Pod, group, role string) {
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "scheduling.k8s.io/group-name", group)
			metav1.SetMetaDataAnnotation(&pod.ObjectMeta, "volcano.sh/task-spec", strings.ToLower(role))
		},
		Admitted:            volcanoAdmitted,
		reserves:            true,
		lacksTopology:       true,
		lacksDisruptionMode: true,
		optionsOf: func(job jobs.Job, group *Group) error {
			group.Queue = cmp.Or(group.Queue, job.Annotations["scheduling.volcano.sh/queue-name"])
			return nil
		},
	}
}

func volcanoAdmitted(podGroup *unstructured.Unstructured) (admitted bool, why string) {
	if phase, _, _ := unstructured.NestedString(podGroup.Object, "status", "phase"); phase != "" && phase != "Pending" {
		return true, ""
	}
	conditions, _, _ := unstructured.NestedSlice(podGroup.Object, "status", "conditions")
	for _, item := range conditions {
		if condition, ok := item.(map[string]any); ok && condition["type"] == "Unschedulable" && condition["status"] == "True" {
			reason, _, _ := unstructured.NestedString(condition, "reason")
			message, _, _ := unstructured.NestedString(condition, "message")
			why = strings.Trim(reason+": "+message, ": ")
		}
	}
	return false, why
}
