package jobs

import (
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resource is a supporting object, such as a ConfigMap or a PodGroup. [Decide]
// gives it the job's namespace, owner and labels.
type Resource struct {
	// Object has its kind and name set. It is made if it is missing.
	Object Object
	// Fill, if set, keeps it up to date. It gets a copy of Object or of the stored
	// object, in Object's Go type, and sets only the fields that it owns.
	Fill func(Object)
	// Transient objects go when the job finishes or is suspended, or when no plugin
	// asks for them. PodGroups and autoscalers always do. Services follow the
	// clean-up policy unless the job has NoDNS, and the rest stay until it is deleted.
	Transient bool
	// Optional lets children be made without it, as they can be without an autoscaler.
	Optional bool
	// Generate completes a copy of Object just before it is made, for content that
	// is random. If such an object goes missing under active children, the job
	// stalls rather than make a different one.
	Generate func(object Object, random io.Reader) error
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

func copyOf(object Object) Object { return object.DeepCopyObject().(Object) }

func kindOf(object Object) schema.GroupVersionKind { return object.GetObjectKind().GroupVersionKind() }

func refOf(object Object) Ref { return Ref{Kind: kindOf(object), Name: object.GetName()} }

// lacksKindOrName reports whether an object lacks what it takes to refer to it.
func lacksKindOrName(object Object) bool {
	return object == nil || object.GetName() == "" || kindOf(object).Kind == "" || kindOf(object).Version == ""
}
