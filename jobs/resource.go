package jobs

import (
	"errors"
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/internal/apiobject"
)

// Resource is a supporting object, such as a ConfigMap or a PodGroup. [Decide]
// gives it the job's namespace, owner and labels.
type Resource struct {
	// Object has its kind and name set. It is made if it is missing.
	Object Object
	// Fill, if set, gives it its content. It gets a copy of Object or of the stored
	// object, in Object's Go type, and sets only the fields that it owns.
	Fill func(Object)
	// Policy says what happens once it exists. The default is KeepUpToDate.
	Policy ResourcePolicy
	// Retained objects have no owner, and so outlive the job. A later job of the same name
	// uses them, and never deletes them. An object that lacks the job's labels is somebody else's.
	Retained bool
	// Replica, if set, is the one replica that needs it. Only its Role and Index are read. The
	// object is deleted when a scale-down takes that index out of the role's reach, unless it is Retained
	// or a volume claim.
	Replica *Replica
	// Transient objects go when the job finishes or is suspended, or when no plugin
	// asks for them. PodGroups, autoscalers, device claims and Roles that allow exec into
	// the job's pods always do. Services follow the
	// clean-up policy unless the job has NoDNS, and the rest stay until it is deleted.
	Transient bool
	// NoController makes the job an owner of the object but not its controller, for a kind whose own
	// controller minds that, as Kueue does with a Workload. The job keeps and deletes it like any other.
	NoController bool
	// EndCondition, if set, has a Transient object stay when the job finishes, and names the condition
	// that is then made true in its status. The object must be of a custom resource with such conditions.
	EndCondition string
	// Optional lets children be made without it, as they can be without an autoscaler.
	Optional bool
	// Generate completes a copy of Object just before it is made, for content that
	// is random. If such an object goes missing under active children, the job
	// stalls rather than make a different one.
	Generate func(object Object, random io.Reader) error
}

// ResourcePolicy says what happens to a supporting object once it exists.
type ResourcePolicy string

const (
	// KeepUpToDate updates it when Fill gives something else, and makes it again if it is deleted.
	// A field that the API server has defaulted is no difference.
	KeepUpToDate ResourcePolicy = "KeepUpToDate"
	// MakeOnce never changes it. If it is deleted the job stalls, since a new one would be
	// empty. It suits a volume claim.
	MakeOnce ResourcePolicy = "MakeOnce"
	// Recreate deletes it and makes it again when Fill gives something else. It suits an
	// object that cannot be changed, such as a ResourceClaimTemplate.
	Recreate ResourcePolicy = "Recreate"
)

// check completes the sentence "resource 1 of a plugin".
func (r Resource) check() error {
	switch {
	case lacksKindOrName(r.Object):
		return errors.New("needs an object with its kind and name set: use NewResource")
	case !slices.Contains([]ResourcePolicy{"", KeepUpToDate, MakeOnce, Recreate}, r.Policy):
		return fmt.Errorf("has the policy %q, which must be KeepUpToDate, MakeOnce or Recreate", r.Policy)
	case r.Transient && (r.Retained || r.Policy == MakeOnce):
		return errors.New("cannot be Transient if it is Retained or made once")
	case r.NoController && (r.Retained || kindOf(r.Object) == claimKind):
		return errors.New("cannot have NoController if it is Retained or a volume claim")
	case r.EndCondition != "" && !r.Transient:
		return errors.New("must be Transient to have an EndCondition")
	case r.Retained && r.Policy == Recreate:
		return errors.New("cannot be Retained if its policy is Recreate: a job deletes only what it owns")
	}
	return nil
}

// NewResource returns a Resource of an empty object of any Go type, with fill as its Fill.
func NewResource[T any, P interface {
	*T
	Object
}](kind schema.GroupVersionKind, name string, fill func(P)) Resource {
	object := P(new(T))
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetName(name)
	return Resource{Object: object, Fill: func(o Object) { fill(o.(P)) }}
}

// own names an object and makes it the job's.
func (j Job) own(object Object, kind schema.GroupVersionKind, name string) {
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetName(name)
	object.SetNamespace(j.Owner.Namespace)
	object.SetOwnerReferences([]metav1.OwnerReference{j.Owner.Reference()})
	addLabels(object, j.Selector())
}

// owns reports whether a supporting object is the job's to delete.
func (j Job) owns(object Object) bool {
	return j.Owner.Controls(object) || apiobject.HasPlainOwner(object, j.Owner.UID)
}

func copyOf(object Object) Object { return object.DeepCopyObject().(Object) }

func kindOf(object Object) schema.GroupVersionKind { return object.GetObjectKind().GroupVersionKind() }

func refOf(object Object) Ref { return Ref{Kind: kindOf(object), Name: object.GetName()} }

// lacksKindOrName reports whether an object lacks what it takes to refer to it.
func lacksKindOrName(object Object) bool {
	return object == nil || object.GetName() == "" || kindOf(object).Kind == "" || kindOf(object).Version == ""
}
