package jobs

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/containers"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/internal/marks"
)

// annotationTransient follows the job's label prefix. It marks a transient object, so that
// the object can be deleted when no plugin asks for it any more.
const annotationTransient = "/transient"

// resourceWork is what a job's supporting objects need.
type resourceWork struct {
	ensure []Resource
	update []Update
	// newKinds are the kinds that status must list before their first object is made.
	newKinds []string
	// unavailable is set if an object that children need cannot be made now.
	unavailable bool
	// lost are the generated objects that have gone from under their children.
	lost []Ref
	// terminating are the wanted objects that cannot be made again until they have gone.
	terminating []Ref
	// generated is what belongs in the status's list of that name.
	generated []string
	err       error
}

// wantedResources are the job's Service and what its plugins ask for. A suspended job wants
// only those that stay, and only if it keeps its children.
func wantedResources(wired *wiredState) []Resource {
	var wanted []Resource
	if subdomain, _ := wired.job.addressing(); subdomain != "" && !wired.job.Status.ServicePerReplica && !wired.suspended {
		wanted = append(wanted, serviceResource(wired.job))
	}
	for _, wiring := range wired.wirings {
		for _, resource := range wiring.Resources {
			if !wired.suspended || (!resource.Transient && wired.seen.kind.Suspend != nil) {
				wanted = append(wanted, resource)
			}
		}
	}
	return wanted
}

// listResourceWork compares the wanted objects with those that the job has.
func listResourceWork(wired *wiredState, wanted []Resource) resourceWork {
	job, storedKinds := wired.job, wired.job.Status.ResourceKinds
	owned := ownedObjects(wired.seen)
	var work resourceWork
	for _, resource := range wanted {
		ref := refOf(resource.Object)
		kind := kinds.Format(ref.Kind)
		listed := slices.Contains(storedKinds, kind)
		if ref.Kind != serviceKind && !listed && !slices.Contains(work.newKinds, kind) {
			work.newKinds = append(work.newKinds, kind)
		}

		stored := owned[ref]
		unreadable := wired.seen.snapshot.Unreadable[ref.Kind] != nil
		lost := stored == nil && !unreadable && resource.Generate != nil && listed && isInUse(wired, ref)
		if resource.Generate != nil && (stored != nil || lost || (unreadable && slices.Contains(job.Status.MadeOnce, nameOf(ref)))) {
			work.generated = append(work.generated, nameOf(ref))
		}
		var err error
		available := false
		switch {
		case unreadable:
		case stored != nil && stored.GetDeletionTimestamp() != nil:
			work.terminating = append(work.terminating, ref)
		case lost:
			work.lost = append(work.lost, ref)
		default:
			err = guard.Call(func() error { return work.keep(job, resource, stored) })
			available = err == nil
		}
		work.err = cmp.Or(work.err, err)
		work.unavailable = work.unavailable || (!available && !resource.Optional)
	}
	return work
}

// keep lists the write, if any, that makes an object exist as it is wanted. Stored may be nil.
func (w *resourceWork) keep(job Job, resource Resource, stored Object) error {
	if stored == nil {
		w.ensure = append(w.ensure, filled(job, resource))
		return nil
	}
	update, err := updateOf(job, resource, stored)
	if update != nil {
		w.update = append(w.update, *update)
	}
	return err
}

// isInUse reports whether active children may hold the content of a generated object. Status
// lists those that have been seen. If it does not list this one, a pod that names it tells.
func isInUse(wired *wiredState, ref Ref) bool {
	if wired.job.Status.Total().Active == 0 {
		return false
	}
	if slices.Contains(wired.job.Status.MadeOnce, nameOf(ref)) {
		return true
	}
	return slices.ContainsFunc(wired.children, func(child Child) bool {
		return child.Active && child.Pod != nil && containers.Refers(&child.Pod.Spec, ref.Kind.Kind, ref.Name)
	})
}

func nameOf(ref Ref) string { return ref.Kind.Kind + "/" + ref.Name }

// ownedObjects are the snapshot's objects that the job controls, or adopts if it wants their name.
func ownedObjects(seen *observation) map[Ref]Object {
	owned := make(map[Ref]Object, len(seen.snapshot.Objects))
	selector := seen.job.Selector()
	for _, object := range seen.snapshot.Objects {
		if seen.job.Owner.Controls(object) || (marks.Adoptable(object, selector) && object.GetDeletionTimestamp() == nil) {
			owned[refOf(object)] = object
		}
	}
	return owned
}

// filled returns the resource with its object as it is to be created.
func filled(job Job, resource Resource) Resource {
	ref := refOf(resource.Object)
	resource.Object = copyOf(resource.Object)
	if resource.Fill != nil {
		resource.Fill(resource.Object)
	}
	job.own(resource.Object, ref.Kind, ref.Name)
	if resource.Transient {
		annotate(resource.Object, job.label(annotationTransient), "true")
	}
	return resource
}

// updateOf returns the change that brings a stored object up to date, or nil if it needs none.
func updateOf(job Job, resource Resource, stored Object) (*Update, error) {
	if resource.Fill == nil && job.Owner.Controls(stored) && marks.Has(stored, job.Selector()) {
		return nil, nil
	}
	old, err := convert(stored, resource.Object)
	if err != nil {
		return nil, fmt.Errorf("reading %s %s/%s: %w", kindOf(stored).Kind, stored.GetNamespace(), stored.GetName(), err)
	}
	updated := copyOf(old)
	if resource.Fill != nil {
		resource.Fill(updated)
	}
	marks.Restore(updated, job.Selector(), job.Owner.Reference())
	// The strict comparison is much faster, and nearly always enough.
	if reflect.DeepEqual(old, updated) || equality.Semantic.DeepEqual(old, updated) {
		return nil, nil
	}
	return &Update{Old: old, New: updated}, nil
}

// transientObjects are the snapshot's transient objects, except those that are wanted.
func transientObjects(seen *observation, wanted []Resource) []Object {
	keep := sets.New[Ref]()
	for _, resource := range wanted {
		keep.Insert(refOf(resource.Object))
	}
	key := seen.job.label(annotationTransient)
	var objects []Object
	for _, object := range seen.snapshot.Objects {
		// These two kinds count by name, because those that another operator left have no annotation.
		kind := kindOf(object).Kind
		transient := kind == "PodGroup" || kind == "HorizontalPodAutoscaler" || object.GetAnnotations()[key] != ""
		if transient && !keep.Has(refOf(object)) {
			objects = append(objects, object)
		}
	}
	return objects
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

func annotate(object metav1.Object, key, value string) {
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{key: value}))
}
