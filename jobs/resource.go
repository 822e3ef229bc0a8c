package jobs

import (
	"fmt"
	"io"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/status"
)

const annotationTransient = "/transient"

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

// planResources makes, updates and deletes the objects that plugins ask for.
func (p *pass) planResources() {
	wanted := map[Ref]bool{}
	for _, wiring := range p.wirings {
		for _, resource := range wiring.Resources {
			if !p.job.Policy.Suspend || (!resource.Transient && p.kind.Suspend != nil) {
				wanted[refOf(resource.Object)] = true
				p.keep(resource)
			}
		}
	}
	p.deleteTransient(wanted)
}

func (p *pass) deleteTransient(except map[Ref]bool) {
	key := p.job.label(annotationTransient)
	for _, object := range p.snapshot.Objects {
		// Those that another operator left have no annotation.
		kind := kindOf(object).Kind
		transient := kind == "PodGroup" || kind == "HorizontalPodAutoscaler" || object.GetAnnotations()[key] != ""
		if transient && !except[refOf(object)] {
			p.deleteObject(object)
		}
	}
}

func (p *pass) keep(resource Resource) {
	ref := refOf(resource.Object)
	kind := kinds.Format(ref.Kind)
	if s := &p.job.Status; ref.Kind != serviceKind && !slices.Contains(s.ResourceKinds, kind) {
		s.ResourceKinds = append(slices.Clone(s.ResourceKinds), kind)
	}
	switch stored := p.owned[ref]; {
	case stored != nil && stored.GetDeletionTimestamp() != nil:
		p.unsupported = true
	case stored != nil:
		p.update(resource, stored)
	case resource.Generate != nil && slices.Contains(p.stored.ResourceKinds, kind) && p.job.Status.Total().Active > 0:
		p.needLive, p.unsupported = true, true
		p.stall(status.ReasonResourceLost, fmt.Sprintf("%s %s was deleted while children use it: restore it, or suspend and resume the job",
			ref.Kind.Kind, ref.Name))
	case p.spend():
		resource.Object = copyOf(resource.Object)
		if resource.Fill != nil {
			resource.Fill(resource.Object)
		}
		p.job.own(resource.Object, ref.Kind, ref.Name)
		if resource.Transient {
			annotate(resource.Object, p.job.label(annotationTransient), "true")
		}
		p.plan.Ensure = append(p.plan.Ensure, resource)
	}
}

func (p *pass) update(resource Resource, stored Object) {
	if resource.Fill == nil {
		return
	}
	old, err := convert(stored, resource.Object)
	if err != nil {
		p.err = fmt.Errorf("reading %s %s/%s: %w", kindOf(stored).Kind, stored.GetNamespace(), stored.GetName(), err)
		return
	}
	updated := copyOf(old)
	resource.Fill(updated)
	addLabels(updated, p.job.Selector())
	// The strict comparison is much faster, and nearly always enough.
	if !reflect.DeepEqual(old, updated) && !equality.Semantic.DeepEqual(old, updated) && p.spend() {
		p.plan.Update = append(p.plan.Update, Update{Old: old, New: updated})
	}
}

// convert gives an object the Go type of another.
func convert(object, like Object) (Object, error) {
	if reflect.TypeOf(object) == reflect.TypeOf(like) {
		return object, nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	converted := copyOf(like)
	if u, ok := converted.(runtime.Unstructured); ok {
		u.SetUnstructuredContent(content)
		return converted, nil
	}
	return converted, runtime.DefaultUnstructuredConverter.FromUnstructured(content, converted)
}

func annotate(object Object, key, value string) {
	annotations := object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	object.SetAnnotations(annotations)
}

func copyOf(object Object) Object { return object.DeepCopyObject().(Object) }

func kindOf(object Object) schema.GroupVersionKind { return object.GetObjectKind().GroupVersionKind() }

func refOf(object Object) Ref { return Ref{Kind: kindOf(object), Name: object.GetName()} }

// anonymous reports whether an object lacks what it takes to refer to it.
func anonymous(object Object) bool {
	return object == nil || object.GetName() == "" || kindOf(object).Kind == "" || kindOf(object).Version == ""
}
