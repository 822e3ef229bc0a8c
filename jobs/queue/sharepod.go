package queue

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/jobs"
)

var sharePodKind = schema.GroupVersionKind{Group: "kubeshare.nthu", Version: "v1", Kind: "SharePod"}

// AsSharePods returns the job with its replicas run as the SharePods of KubeShare 1.0. A
// template asks for part of a GPU with the annotations kubeshare/gpu_request,
// kubeshare/gpu_limit and kubeshare/gpu_mem. Without a queue, KubeShare places them.
func AsSharePods(job jobs.Job) jobs.Job {
	job.RunAs = &jobs.ChildKind{Kind: sharePodKind, Read: readSharePod, Build: buildSharePod}
	job.Errors = slices.Clip(job.Errors)
	for _, role := range job.Roles {
		if role.Template != nil {
			path := cmp.Or(role.Path, field.NewPath("spec")).Child("template", "metadata", "annotations")
			_, errs := shareOf(role.Template.Annotations, path)
			job.Errors = append(job.Errors, errs...)
		}
	}
	return job
}

// sharePod is KubeShare's wire format.
type sharePod struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   corev1.PodSpec `json:"spec"`
	Status struct {
		PodStatus     corev1.PodStatus  `json:"PodStatus"`
		PodObjectMeta metav1.ObjectMeta `json:"PodObjectMeta,omitzero"`
	} `json:"status,omitzero"`
}

// podOf is the pod that a SharePod amounts to.
func podOf(object *unstructured.Unstructured) (*corev1.Pod, error) {
	var s sharePod
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &s); err != nil {
		return nil, err
	}
	pod := &corev1.Pod{ObjectMeta: s.ObjectMeta, Spec: s.Spec, Status: s.Status.PodStatus}
	// A drain deletes the pod and not its SharePod. KubeShare copies the pod's metadata.
	if own := &s.Status.PodObjectMeta; own.DeletionTimestamp != nil {
		pod.DeletionTimestamp = own.DeletionTimestamp
		pod.DeletionGracePeriodSeconds = own.DeletionGracePeriodSeconds
	}
	return pod, nil
}

func readSharePod(job jobs.Job, object jobs.Object) jobs.Child {
	child := jobs.Child{Active: true, Deleting: object.GetDeletionTimestamp() != nil}
	child.Role, child.Index, _ = job.ParseChildName(object.GetName())
	if u, ok := object.(*unstructured.Unstructured); !ok {
		child.Damage = fmt.Sprintf("it is a %T, not a SharePod", object)
	} else if pod, err := podOf(u); err != nil {
		child.Damage = "it cannot be read: " + err.Error()
	} else {
		child = jobs.ReadPod(job, pod)
		child.Deleting = object.GetDeletionTimestamp() != nil
	}
	child.Object = object
	return child
}

func buildSharePod(job jobs.Job, replica jobs.Replica, edit func(*corev1.Pod)) (jobs.Object, error) {
	pod := jobs.NewPod(job, replica)
	edit(pod)
	if pod.Annotations[keyRequest] != "" {
		// KubeShare makes no pod unless it can read all three.
		pod.Annotations[keyLimit] = cmp.Or(pod.Annotations[keyLimit], "1.0")
		pod.Annotations[keyMemory] = cmp.Or(pod.Annotations[keyMemory], "0")
	}
	if pod.Annotations[keyDevice] != "" {
		pod.Spec.NodeName = cmp.Or(pod.Spec.NodeName, pinOf(&pod.Spec)) // a GPU's name means nothing without its node
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&sharePod{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec})
	return &unstructured.Unstructured{Object: content}, err
}

// placed is a copy of a SharePod that has been given a node, and a GPU unless that is empty.
func placed(object *unstructured.Unstructured, node, device string) *unstructured.Unstructured {
	object = object.DeepCopy()
	_ = unstructured.SetNestedField(object.Object, node, "spec", "nodeName") // podOf has read spec as an object
	if device != "" {
		object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{keyDevice: device}))
	}
	return object
}
