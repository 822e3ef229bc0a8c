package jobs

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// Snapshot is what was seen of a job's surroundings.
type Snapshot struct {
	// Now is the time of the pass.
	Now time.Time
	// Children are those that the job claims, in any order: see [Job.Claims]. Add those that
	// have gone after a watch showed their result, marked as Gone, or that result is lost.
	Children []Child
	// Objects are the job's Services, its objects of the kinds in its status's
	// ResourceKinds, and those that [Job.Reads] names.
	Objects []Object
	// Priorities is the value of each priority class that the roles name. The
	// empty name stands for the cluster's default. It is needed only if roles differ.
	Priorities map[string]int32
	// DeadNodes are those of [StuckNodes] that are gone or have stopped reporting.
	DeadNodes sets.Set[string]
	// Nodes are the children's, by name. They are needed only if the policy's AvoidNodes names a condition or a taint.
	Nodes map[string]*corev1.Node
	// Live is set if Children and Objects came from the API server and not a cache.
	Live bool
	// InFlight, if set, knows the writes of children that a cache may not show yet, as an expectations.Writes
	// does. A plan leaves those out and goes on with the next, which speeds up a large job.
	InFlight InFlight
	// Events are those of the namespace's pods that are warnings, or have the reason Killing.
	// They are of use only when [NeedsEvents] says so. Without them, a program that exits
	// with 0 when the kubelet kills it may be taken to have succeeded.
	Events []corev1.Event
	// Unreadable has the error of each kind that could not be read. The job stalls, and
	// goes on with whatever does not depend on that kind.
	Unreadable map[schema.GroupVersionKind]error
}

// InFlight knows the writes that have been made lately.
type InFlight interface {
	Creates(kind, name string) bool
	Deletes(child types.UID) bool
}

// Plan is what one pass does, in the order of its fields. If the status cannot be written,
// do nothing else. If a supporting object that is not Optional cannot be made, make no child.
// An Optional one may be made after the children. Any other write that fails need hold up no other.
type Plan struct {
	// NeedLive means that something seems to be missing. Do nothing else: take a
	// live snapshot and decide again.
	NeedLive bool
	// Missing goes with NeedLive. Look for each of these by name, because one that has only
	// lost its labels is not lost.
	Missing []Ref
	// Status must be written, locked on the resourceVersion that was decided on,
	// before anything below is done, even if it is unchanged: the write proves that
	// the job was current. If it is unchanged and nothing follows, skip it.
	Status status.Job
	// Events follow the write, so that each happens at most once.
	Events []Event
	// Incidents are those that Status counts, for metrics.
	Incidents []policy.Incident
	// Delete are the children and supporting objects to delete.
	Delete []Deletion
	// Ensure are the supporting objects to create, each after calling its Generate, if it has one.
	Ensure []Resource
	// Update are the changes to supporting objects, and to children that are suspended, halted or
	// restarted in place, or lack their marks.
	Update []Update
	// Create are the children to create.
	Create []Object
	// DeleteJob means that the job's TTL has passed.
	DeleteJob bool
	// RequeueAfter is the time to the next deadline, retry or expiry, or zero for none. If a
	// write fails and you wait to try again, wait no longer than this.
	RequeueAfter time.Duration
	// More means that the job needs another pass as soon as this one has been carried out.
	More bool
}

// Ref names an object in the job's namespace.
type Ref struct {
	// Kind and Name are the object's.
	Kind schema.GroupVersionKind
	Name string
}

// Deletion is an object to delete, on the precondition that it still has this UID.
type Deletion struct {
	Ref
	// UID tells the object from a successor of its name.
	UID types.UID
	// Propagation is empty for the kind's default.
	Propagation metav1.DeletionPropagation
	// Force asks for a grace period of zero.
	Force bool
}

// Update is a change to an object, to be locked on Old's resourceVersion.
type Update struct {
	// Old is the object as it was read, and New as it should be.
	Old, New Object
	// Status directs the change to the status subresource.
	Status bool
}

// Event is something to tell the job's user.
type Event struct {
	// State is the state that the job entered, or empty for other events.
	State status.State
	// Warning is set for bad news.
	Warning bool
	// Reason and Message fit the limits of the events API.
	Reason, Message string
}

func (p Plan) hasWrites() bool { return len(p.Delete)+len(p.Ensure)+len(p.Update)+len(p.Create) > 0 }
