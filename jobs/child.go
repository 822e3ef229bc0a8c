package jobs

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
)

// Child is all that policy may know of a pod, a batch Job or another kind of child.
type Child struct {
	// Object is the child as it was read. It may be shared with a cache.
	Object Object
	// Pod is the one pod that it is or stands for, or nil. It must not be changed.
	Pod *corev1.Pod
	// Pods are all of a batch Job's, if its kind has WatchesPods: see [Job.WithPods].
	Pods []*corev1.Pod
	// Role and Index say which replica it is. Role is empty if its name does not tell.
	Role  string
	Index int32
	// Attempt is the attempt in its labels, or 0 if they have none.
	Attempt int32
	// Restarts is how often the kubelet has restarted its containers in place.
	Restarts int32

	// Ready is set while it can do its work.
	Ready bool
	// Active is set while it holds resources.
	Active bool
	// Ended is set once it needs no stopping. A child may have a Result before
	// that, while a sidecar runs.
	Ended bool
	// Deleting is set once its deletion has been asked for.
	Deleting bool
	// Suspended is set while it is suspended in place.
	Suspended bool
	// Unmarked is set if it lacks its owner reference, or a label that ties it to the job.
	// [Decide] puts those back.
	Unmarked bool
	// Gone is set if it no longer exists, and is in the snapshot only for the Result that a
	// watch has shown.
	Gone bool

	// Result is how it ended, or nil if that is still open.
	Result *pods.Result
	// Node is the node that it is bound to.
	Node string
	// Waiting quotes what keeps it from running, if that is more than a normal start.
	Waiting string
	// Damage says what is wrong with its name or labels. A damaged child is
	// reported, and neither succeeds nor fails.
	Damage string
	// LastCrash is the latest exit that the kubelet restarts in place, or nil.
	LastCrash *pods.Result
	// UnreachableSince is when its node stopped reporting, or zero if it has not.
	UnreachableSince time.Time
	// RebootTime is when the kubelet found a container gone that it restarts in place, or zero.
	RebootTime time.Time
	// UnhealthyDevice names a device that its pod's status reports as unhealthy, or is empty.
	UnhealthyDevice string
	// TerminatingPods are those of a batch Job's pods that are being deleted. They are needed only
	// once that has lasted some seconds, to find any that are stuck on a dead node.
	TerminatingPods []*corev1.Pod
	// Process is what its supervisor has said, or nil if it has none. Package supervisor fills it in.
	Process *lifecycle.Process
}

// name is empty for a child that was made by hand with no object.
func (c *Child) name() string {
	if c.Object == nil {
		return ""
	}
	return c.Object.GetName()
}

// isPeer reports whether the child runs, or is about to.
func (c *Child) isPeer() bool { return c.Result == nil && !c.Deleting && !c.Suspended }

// isCalm reports whether the child is ready or is a pod that has ended, and shows nothing else that a plan must look at.
func (c *Child) isCalm() bool {
	rests := c.Ready || (c.Ended && c.Pod != nil)
	return rests && !c.Deleting && !c.Unmarked && c.Restarts == 0 && c.LastCrash == nil && c.Damage == "" && c.Waiting == ""
}

// as returns the child with what the lifecycle has made of its replica.
func (c *Child) as(replica *lifecycle.Replica) Child {
	child := *c
	child.Result = replica.Result
	child.Ready = replica.Ready
	child.Ended = replica.Ended
	child.Process = replica.Process
	if replica.Trouble != nil {
		child.Restarts = replica.Trouble.Restarts
	}
	return child
}

func (c *Child) nodeFailed() bool { return !c.UnreachableSince.IsZero() || !c.RebootTime.IsZero() }

func (c *Child) nameAndNode() string {
	if c.Node == "" {
		return c.name()
	}
	return c.name() + " on node " + c.Node
}

// ChildKind is all that differs between kinds of child.
type ChildKind struct {
	// Kind is the API kind.
	Kind schema.GroupVersionKind
	// Read describes a child. A built-in kind arrives as its Go type, and any
	// other as unstructured.
	Read func(Job, Object) Child
	// Build makes a replica's child, with the name from [Job.ChildName], the labels
	// from [Job.Selector], and its attempt where Read finds it. It calls edit once
	// on the pod that the child will run, so that plugins apply.
	Build func(job Job, replica Replica, edit func(*corev1.Pod)) (Object, error)

	// Suspend returns the update that suspends a child in place. If it is nil,
	// suspension deletes the children instead.
	Suspend func(have Object) Update
	// Resume returns the next update that takes a suspended child toward the one
	// that Build would make now, or false if it must wait. It goes with Suspend.
	Resume func(have, want Object) (Update, bool)

	// MakeAllSuspended has a suspended job make the children of every role, and not only of
	// those that wait for no other. It goes with Suspend.
	MakeAllSuspended bool
	// Propagation is how a child's dependents are deleted, and a job's at its TTL. The default
	// is the kind's own for a child, and the background for a job.
	Propagation metav1.DeletionPropagation
	// JobLabel, if set, is the key of the one label that marks the job's objects.
	// Its value is the job's name.
	JobLabel string
	// RoleLabel, if set, is the key of the label that has the role's name, in lower case,
	// on the pods that the children run. [Job.RoleSelector] selects by it.
	RoleLabel string

	// WatchesPods, for batch Jobs, has their pods read too. A job needs that to avoid nodes, to
	// supervise pods only for their ranks' ends, and to keep the logs of its failure.
	WatchesPods bool
	// JudgesPods, for batch Jobs, makes a supervised command's failure the Job's at once, without the Job's own retries.
	JudgesPods bool

	// onePod is set for [PodInJob].
	onePod bool
}

// ChildKind is RunAs, or the kind for pods if that is unset.
func (j Job) ChildKind() ChildKind {
	if j.RunAs != nil {
		return *j.RunAs
	}
	return ChildKind{Kind: podKind, Read: readPodObject, Build: buildPodObject}
}

// KindOf is the kind of a role's children.
func (j Job) KindOf(role string) ChildKind {
	if own := findRole(j.Roles, role).RunAs; own != nil {
		return *own
	}
	return j.ChildKind()
}

// ChildKinds lists the job's kind of child, and then each other that a role has.
func (j Job) ChildKinds() []ChildKind {
	all := []ChildKind{j.ChildKind()}
	for i := range j.Roles {
		own := j.Roles[i].RunAs
		if own != nil && !slices.ContainsFunc(all, func(other ChildKind) bool { return other.Kind == own.Kind }) {
			all = append(all, *own)
		}
	}
	return all
}

// HasChildKind reports whether some of the job's children are of a kind.
func (j Job) HasChildKind(kind schema.GroupVersionKind) bool {
	for i := range j.Roles {
		if own := j.Roles[i].RunAs; own != nil && own.Kind == kind {
			return true
		}
	}
	return j.ChildKind().Kind == kind
}

// ReadChild describes an object with the Read function for its kind. One that has a
// replica's name, and is not of the kind of that replica's role, is damaged and no replica.
func (j Job) ReadChild(object Object) Child {
	kind, is := j.ChildKind(), kindOf(object)
	mixed := false
	for i := range j.Roles {
		if own := j.Roles[i].RunAs; own != nil {
			mixed = true
			if own.Kind == is {
				kind = *own
			}
		}
	}
	child := kind.Read(j, object)
	if !mixed || child.Role == "" {
		return child
	}
	if own := j.KindOf(child.Role); own.Kind != kind.Kind && (!own.onePod || kind.Kind != podKind) {
		child.Damage = "its role's children are of another kind"
		child.Role = ""
	}
	return child
}

func readPodObject(job Job, object Object) Child {
	pod, ok := object.(*corev1.Pod)
	if !ok {
		return Child{Object: object, Damage: fmt.Sprintf("it is a %T, not a pod", object)}
	}
	return ReadPod(job, pod)
}

func buildPodObject(job Job, replica Replica, edit func(*corev1.Pod)) (Object, error) {
	pod := NewPod(job, replica)
	edit(pod)
	return pod, nil
}
