package jobs

import (
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/status"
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
	// lost describes the first generated object that has gone from under its children.
	lost *Problem
	err  error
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

		switch stored := owned[ref]; {
		case stored != nil && stored.GetDeletionTimestamp() != nil:
			work.unavailable = true
		case stored != nil:
			update, err := updateOf(job, resource, stored)
			if err != nil {
				work.err = err
				work.unavailable = true
			} else if update != nil {
				work.update = append(work.update, *update)
			}
		case resource.Generate != nil && listed && job.Status.Total().Active > 0:
			work.unavailable = true
			if work.lost == nil {
				message := fmt.Sprintf("%s %s was deleted while children use it: restore it, or suspend and resume the job", ref.Kind.Kind, ref.Name)
				work.lost = &Problem{Reason: status.ReasonResourceLost, Message: message}
			}
		default:
			work.ensure = append(work.ensure, filled(job, resource))
		}
	}
	return work
}

// ownedObjects are the snapshot's objects that the job controls.
func ownedObjects(seen *observation) map[Ref]Object {
	owned := make(map[Ref]Object, len(seen.snapshot.Objects))
	for _, object := range seen.snapshot.Objects {
		if seen.job.Owner.Controls(object) {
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
	if resource.Fill == nil {
		return nil, nil
	}
	old, err := convert(stored, resource.Object)
	if err != nil {
		return nil, fmt.Errorf("reading %s %s/%s: %w", kindOf(stored).Kind, stored.GetNamespace(), stored.GetName(), err)
	}
	updated := copyOf(old)
	resource.Fill(updated)
	addLabels(updated, job.Selector())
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
