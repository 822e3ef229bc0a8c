package jobs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// A Plugin adds a framework or a scheduler to a job.
type Plugin interface {
	// Wire is called once a pass, on a job that is otherwise valid and has not
	// finished. [Validate] calls it too, with no children and no objects. It must be
	// a pure function. A *field.Error, or an aggregate of them, makes the spec
	// invalid; any other error fails the pass.
	Wire(Topology) (Wiring, error)
}

// PluginFunc makes a function a Plugin.
type PluginFunc func(Topology) (Wiring, error)

// Wire calls f.
func (f PluginFunc) Wire(t Topology) (Wiring, error) { return f(t) }

// Topology is what a plugin sees of a job.
type Topology struct {
	// Job has the status that this pass has reached, and each role's members as they now are.
	Job Job
	// Children are those of the current attempt, in no order.
	Children []Child
	// Objects and Priorities are the snapshot's.
	Objects    []Object
	Priorities map[string]int32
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
	// Resources are the supporting objects that must exist before any child is made.
	Resources []Resource
	// Waits keep children from being made.
	Waits []Wait
	// Outdated picks children to replace. That is no failure and no disruption.
	Outdated func(Child) bool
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
	return containerOrFirst(d.Pod.Spec.Containers, d.MainContainer)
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

// wire runs every plugin, and sorts a user's mistakes from other errors.
func wire(t Topology) (wirings []Wiring, invalid field.ErrorList, err error) {
	for _, plugin := range t.Job.Plugins {
		wiring, err := plugin.Wire(t)
		if errs := fieldErrors(err); len(errs) > 0 {
			invalid = append(invalid, errs...)
		} else if err != nil {
			return nil, nil, fmt.Errorf("wiring %s/%s: %w", t.Job.Owner.Namespace, t.Job.Owner.Name, err)
		}
		if i := slices.IndexFunc(wiring.Resources, func(r Resource) bool { return anonymous(r.Object) }); i >= 0 {
			return nil, nil, fmt.Errorf("wiring %s/%s: resource %d of %T needs an object with its kind and name set: use NewResource",
				t.Job.Owner.Namespace, t.Job.Owner.Name, i, plugin)
		}
		wirings = append(wirings, wiring)
	}
	return wirings, invalid, nil
}

func fieldErrors(err error) field.ErrorList {
	causes := []error{err}
	if aggregate, ok := errors.AsType[utilerrors.Aggregate](err); ok {
		causes = aggregate.Errors()
	}
	var list field.ErrorList
	for _, cause := range causes {
		if fieldErr, ok := errors.AsType[*field.Error](cause); ok {
			list = append(list, fieldErr)
		}
	}
	return list
}

// topology is the job as this pass has left it so far.
func (p *pass) topology() Topology {
	t := Topology{Job: p.job, Objects: p.snapshot.Objects, Priorities: p.snapshot.Priorities}
	t.Job.Roles = slices.Clone(p.job.Roles)
	for i := range t.Job.Roles {
		t.Job.Roles[i] = p.ledger.books[i].role
	}
	current := 0
	for b, index := range p.ledger.members() {
		if p.ledger.sound(&b.slots[index]) != nil {
			current++
		}
	}
	if t.Children = p.snapshot.Children; current < len(t.Children) {
		t.Children = make([]Child, 0, current)
		for b, index := range p.ledger.members() {
			if child := p.ledger.sound(&b.slots[index]); child != nil {
				t.Children = append(t.Children, *child)
			}
		}
	}
	return t
}

// held returns the first wait that applies to a role, or nil.
func (p *pass) held(role string) *Wait {
	for _, wiring := range p.wirings {
		for i := range wiring.Waits {
			if selects(wiring.Waits[i].Roles, role) {
				return &wiring.Waits[i]
			}
		}
	}
	return nil
}

// edit lets each plugin change a pod, but for the labels that say which replica it is.
func (p *pass) edit(draft Draft) {
	pod, identity := draft.Pod, map[string]string{}
	for _, suffix := range [...]string{labelRole, labelIndex, labelAttempt} {
		if value, set := labelValue(pod.Labels, p.job.LabelPrefix, suffix); set {
			identity[p.job.label(suffix)] = value
		}
	}
	for _, wiring := range p.wirings {
		if wiring.Edit == nil {
			continue
		}
		if pod.Labels == nil {
			pod.Labels = map[string]string{}
		}
		if pod.Annotations == nil {
			pod.Annotations = map[string]string{}
		}
		wiring.Edit(draft)
	}
	addLabels(pod, identity)
	if len(pod.Annotations) == 0 {
		pod.Annotations = nil
	}
}
