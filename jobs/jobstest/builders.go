package jobstest

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/jobs"
)

// Owner is the owner of a test job: TestJob default/j.
func Owner() jobs.Owner {
	return jobs.Owner{
		Kind:      schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "TestJob"},
		Namespace: "default", Name: "j", UID: "uid-j", Generation: 1,
	}
}

// Specs are replica specs by role.
type Specs = map[string]jobs.ReplicaSpec

// Replicas is the spec of n replicas with one container, "main". An empty policy
// leaves the kind's default.
func Replicas(n int32, policy jobs.RestartPolicy) jobs.ReplicaSpec {
	spec := jobs.ReplicaSpec{Replicas: &n, RestartPolicy: policy}
	spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "trainer"}}
	return spec
}

// NewJob is a job of no framework, owned by [Owner], with its roles in alphabetical order.
func NewJob(specs Specs, policy jobs.RunPolicy) jobs.Job {
	roles, errs := jobs.Roles(field.NewPath("spec", "replicaSpecs"), specs)
	return jobs.Job{Owner: Owner(), Roles: roles, Errors: errs, Policy: policy}
}

// A PodBuilder makes a pod in some state, for tests of single functions. Each
// method changes the pod and returns the builder.
type PodBuilder struct {
	// Pod is the pod as built so far.
	Pod *corev1.Pod
}

// NewPod starts from a replica's first pod, pending.
func NewPod(job jobs.Job, role string, index int32) PodBuilder {
	pod := jobs.NewPod(job, jobs.Replica{Role: role, Index: index})
	pod.UID, pod.Status.Phase = "uid-"+types.UID(pod.Name), corev1.PodPending
	return PodBuilder{pod}
}

// Ready makes it running and ready.
func (b PodBuilder) Ready() PodBuilder {
	setRunning(b.Pod, Epoch())
	return b
}

// Exited makes it end with a code at a time.
func (b PodBuilder) Exited(code int32, at time.Time) PodBuilder {
	b.Pod.Status.ContainerStatuses = slices.Clone(b.Pod.Status.ContainerStatuses)
	for i := range b.Pod.Status.ContainerStatuses {
		b.Pod.Status.ContainerStatuses[i].State = corev1.ContainerState{}
	}
	setExited(b.Pod, code, "", at)
	return b
}

// Exiting has its containers exit with a code at a time, and leaves its phase as Running.
// A kubelet reports that a second or two before [PodBuilder.Exited].
func (b PodBuilder) Exiting(code int32, at time.Time) PodBuilder {
	setExiting(b.Pod, "", code, "", at)
	return b
}

// Crashed adds a restart by the kubelet, and leaves it waiting for the next.
func (b PodBuilder) Crashed() PodBuilder {
	setCrashed(b.Pod, "", 1, "Error", Epoch())
	return b
}

// Deleted makes it terminating since a time.
func (b PodBuilder) Deleted(at time.Time) PodBuilder {
	markDeleted(b.Pod, at)
	return b
}

// Preempted marks it as disrupted, and deletes it.
func (b PodBuilder) Preempted(at time.Time) PodBuilder {
	setDisrupted(b.Pod, corev1.PodReasonPreemptionByScheduler, at)
	return b.Deleted(at)
}
