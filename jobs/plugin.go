package jobs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// A Plugin adds a framework or a scheduler to a job.
type Plugin interface {
	// Wire is called once a pass, on a job that is otherwise valid and has not
	// finished. [Validate] calls it too, with no children and no objects. It must be
	// a pure function. A *field.Error, or several joined or aggregated, makes the spec
	// invalid. Any other error, or a panic, stalls the job, which then makes no child and
	// no supporting object. It can still finish, be suspended or pass a deadline.
	Wire(Topology) (Wiring, error)
}

// PluginFunc makes a function a Plugin.
type PluginFunc func(Topology) (Wiring, error)

// Wire calls f.
func (f PluginFunc) Wire(t Topology) (Wiring, error) { return f(t) }

// Topology is what a plugin or a monitor sees of a job. None of it may be changed.
type Topology struct {
	// Job has the status that this pass has reached, and each role's members as they now are.
	Job Job
	// Children are those of the current attempt, in no order. One that is about to restart in
	// place is among them, and is not ready.
	Children []Child
	// Objects, Priorities, Nodes and DeadNodes are the snapshot's.
	Objects    []Object
	Priorities map[string]int32
	Nodes      map[string]*corev1.Node
	DeadNodes  sets.Set[string]
	// Now is the time of the pass. It is zero under [Validate].
	Now time.Time
	// Incidents are the failures and disruptions that this pass counts, each with its node.
	// Those that cost nothing are among them. A monitor runs before there are any.
	Incidents []policy.Incident
}

// Ready lists a role's indexes that are ready and not terminating, in ascending order.
func (t Topology) Ready(role string) []int32 {
	var indexes []int32
	role = t.Job.Role(role).Name
	for i := range t.Children {
		if c := &t.Children[i]; c.Role == role && c.Ready && !c.Deleting {
			indexes = append(indexes, c.Index)
		}
	}
	slices.Sort(indexes)
	return indexes
}

// Peer returns a replica that a new pod will have to work with, and its main container. The
// pod must get the addresses, ports and sizes that this one has, whatever the spec says by
// now: see [pods.CopyEnv]. The container is nil at a whole start, when new values may begin.
//
// It is the first replica that has not ended and is not terminating, by role and then by
// index. If your plugin wires only some roles, name them. Neither result may be changed.
func (t Topology) Peer(roles ...string) (Child, *corev1.Container) {
	for i := range t.Job.Roles {
		if !check.SelectsRole(roles, t.Job.Roles[i].Name) {
			continue
		}
		var first *Child
		var firstMain *corev1.Container
		for j := range t.Children {
			child := &t.Children[j]
			if child.Role == t.Job.Roles[i].Name && child.Pod != nil && child.isPeer() && (first == nil || child.Index < first.Index) {
				main := pods.Main(&child.Pod.Spec, t.Job.mainOf(child, child.Pod))
				if t.Job.ranks != nil {
					main = asOrdered(child, main)
				}
				if main != nil {
					first = child
					firstMain = main
				}
			}
		}
		if first != nil {
			return *first, firstMain
		}
	}
	return Child{}, nil
}

// Object returns the object of that kind and name, or nil.
func (t Topology) Object(kind schema.GroupVersionKind, name string) Object {
	for _, object := range t.Objects {
		if object.GetName() == name && kindOf(object) == kind {
			return object
		}
	}
	return nil
}

// Wiring is what a plugin asks for. Every field is optional.
type Wiring struct {
	// Edit changes each pod before it is made. Work that all pods share belongs in Wire.
	Edit func(Draft)
	// Resources are the supporting objects that must exist before any child is made. One
	// is made after those of other kinds that come before it.
	Resources []Resource
	// Waits keep children from being made.
	Waits []Wait
	// Outdated picks children to replace. That is no failure and no disruption, but it is an
	// event, and an index's repeats back off as they do after those.
	Outdated func(Child) bool
	// Annotate gives the annotations that a child which exists already is to have. It is how
	// to tell a running program of something, through a downward API volume.
	Annotate func(Child) map[string]string
	// Adjust returns a changed copy of a running child's object, or nil to leave it as it is. It is
	// for what Kubernetes can change in place, such as the size of a batch Job.
	Adjust func(Child) Object
	// Ports are, by role, the TCP ports that its pods listen on and do not declare. New Services declare them too.
	Ports map[string][]int32
	// Hold keeps the children running for a while after the spec asks for suspension.
	Hold *Hold
	// Memory is stored in the write that counts this pass's incidents, and later passes find it
	// in the job's Status.Memory. An empty value removes a key, and keys that are left out stay.
	// All plugins share 16 KiB.
	Memory map[string]string
	// Conditions are put in status, with their time and generation filled in. One with no
	// Status is removed, and those that are left out stay. They cannot be of package status's types.
	Conditions []metav1.Condition
	// Warnings are kept in status, and each is an event once.
	Warnings []string
	// Problem is reported as Stalled while the job carries on.
	Problem *Problem
	// RequeueAfter asks for another pass, for something that no watch reports.
	RequeueAfter time.Duration
}

// Draft is a pod that plugins may edit.
type Draft struct {
	Replica
	// Pod has the role's template, and the edits of earlier plugins. Its labels and
	// annotations are never nil.
	Pod *corev1.Pod
	// MainContainer is the role's.
	MainContainer string
}

// Main is the pod's main container, or its first if none has that name.
func (d Draft) Main() *corev1.Container {
	return pods.Main(&d.Pod.Spec, d.MainContainer)
}

// Wait is a reason not to make children yet. It shows as Reconciling.
type Wait struct {
	// Reason is in CamelCase. Message should not change from pass to pass.
	Reason, Message string
	// Roles are the roles that wait. None means all, and one that the job lacks holds nothing.
	Roles []string
}

// Problem is something that needs a person's attention.
type Problem struct {
	// Reason is in CamelCase. Message should not change from pass to pass.
	Reason, Message string
}

// Hold delays a suspension, so that a program can save its work. Return it for as long as
// the job's Status.HoldTime is set and the work is not saved. Meanwhile no child is made, and
// one that exits is neither done nor at fault. A job that is resumed meanwhile is suspended first.
type Hold struct {
	// Message says what is awaited. It should not change from pass to pass.
	Message string
	// Limit is how long after Status.HoldTime the job is suspended anyway.
	Limit time.Duration
}
