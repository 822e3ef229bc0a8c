package jobs

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/podspec"
)

// resourceWork is what a job's supporting objects need.
type resourceWork struct {
	ensure []Resource
	update []Update
	// replace are the objects that must go so that they can be made with other content.
	replace []Object
	// newKinds are the kinds that status must list before their first object is made.
	newKinds []string
	// unavailable is set if an object that all children need is not to be had now, and
	// heldChildren names the children that lack one of their own.
	unavailable  bool
	heldChildren sets.Set[string]
	// lost are the objects that have gone and cannot be made again, and loss describes the first.
	lost []Ref
	loss string
	// terminating are the wanted objects that cannot be made again until they have gone.
	terminating []Ref
	// madeOnce is what belongs in the status's list of that name, and mustRecord is set if
	// a loss could not be told without it.
	madeOnce   sets.Set[string]
	mustRecord bool
	err        error
}

// wantedResources are the job's Service and what its plugins ask for. A suspended job wants
// only those that stay, and only if it keeps its children.
func wantedResources(next *stepped, wirings []Wiring) []Resource {
	var wanted []Resource
	hasChildren := !next.suspended || next.job.ChildKind().Suspend != nil || next.job.hasPodsInJobs()
	if !hasChildren {
		return nil
	}
	if subdomain, _ := next.job.addressing(); subdomain != "" && !next.job.Status.ServicePerReplica && (!next.suspended || next.job.hasPodsInJobs()) {
		wanted = append(wanted, serviceResource(next.job))
	}
	for _, wiring := range wirings {
		for _, resource := range wiring.Resources {
			if !next.suspended || !resource.Transient {
				wanted = append(wanted, resource)
			}
		}
	}
	return wanted
}

// listResourceWork compares the wanted objects with those that the job has.
func listResourceWork(seen *reading, next *stepped, wanted []Resource) resourceWork {
	job := next.job
	owned := ownedObjects(seen)
	all := make(map[Ref]Object, len(seen.snapshot.Objects))
	for _, object := range seen.snapshot.Objects {
		all[refOf(object)] = object
	}
	recorded := sets.New(job.Status.MadeOnce...)
	work := resourceWork{heldChildren: sets.New[string](), madeOnce: stillOnRecord(seen, next, recorded)}

	for _, resource := range wanted {
		ref := refOf(resource.Object)
		kind := apiobject.FormatKind(ref.Kind)
		listed := slices.Contains(job.Status.ResourceKinds, kind)
		if ref.Kind != serviceKind && !listed && !slices.Contains(work.newKinds, kind) {
			work.newKinds = append(work.newKinds, kind)
		}
		stored := owned[ref]
		if found := all[ref]; found != nil && (resource.Retained || ref.Kind == claimKind) && apiobject.Usable(found, job.Selector(), job.Owner.UID) {
			stored = found // even if it is terminating, or has lost its labels
		}

		available, had := false, stored != nil
		switch {
		case seen.snapshot.Unreadable[ref.Kind] != nil:
		case stored != nil && stored.GetDeletionTimestamp() != nil:
			work.terminating = append(work.terminating, ref)
		case stored == nil && listed && cannotBeMadeAgain(next, resource, recorded.Has(nameOf(ref))):
			had = true
			work.lose(job, resource)
		default:
			work.err = cmp.Or(work.err, guard.Call(func() (err error) {
				available, err = work.keep(job, resource, stored)
				return err
			}))
		}
		if had && (resource.Generate != nil || resource.Policy == MakeOnce) {
			work.madeOnce.Insert(nameOf(ref))
			work.mustRecord = work.mustRecord || resource.Policy == MakeOnce
		}
		if !available {
			work.hold(job, resource)
		}
	}
	return work
}

// stillOnRecord leaves out of the record the objects that have gone, unless the pass cannot
// tell that they have, or whether they are wanted.
func stillOnRecord(seen *reading, next *stepped, recorded sets.Set[string]) sets.Set[string] {
	if next.suspended || len(seen.snapshot.Unreadable) > 0 {
		return recorded.Clone()
	}
	kept := sets.New[string]()
	for _, object := range seen.snapshot.Objects {
		if name := nameOf(refOf(object)); recorded.Has(name) && object.GetDeletionTimestamp() == nil {
			kept.Insert(name)
		}
	}
	return kept
}

// cannotBeMadeAgain reports whether a missing object held something that a new one would not.
// Random content matters only while children may hold it. If status has not recorded the
// object, a pod that names it tells of that.
func cannotBeMadeAgain(next *stepped, resource Resource, recorded bool) bool {
	if resource.Policy == MakeOnce {
		return recorded
	}
	if resource.Generate == nil || next.job.Status.Total().Active == 0 {
		return false
	}
	ref := refOf(resource.Object)
	return recorded || slices.ContainsFunc(next.children, func(child Child) bool {
		return child.Active && child.Pod != nil && podspec.Refers(&child.Pod.Spec, ref.Kind.Kind, ref.Name)
	})
}

func (w *resourceWork) lose(job Job, resource Resource) {
	ref := refOf(resource.Object)
	w.lost = append(w.lost, ref)
	loss := fmt.Sprintf("%s %s was deleted while children use it: restore it, or suspend and resume the job", ref.Kind.Kind, ref.Name)
	if resource.Policy == MakeOnce {
		loss = fmt.Sprintf("%s %s was deleted, and is made only once: restore it, or make one of that name with the labels %s",
			ref.Kind.Kind, ref.Name, labels.Set(job.Selector()))
	}
	w.loss = cmp.Or(w.loss, loss)
}

// hold keeps back the children that need an object.
func (w *resourceWork) hold(job Job, resource Resource) {
	switch {
	case resource.Optional:
	case resource.Replica != nil:
		w.heldChildren.Insert(job.ChildName(resource.Replica.Role, resource.Replica.Index))
	default:
		w.unavailable = true
	}
}

// keep lists the write, if any, that makes an object exist as it is wanted. Stored may be
// nil. It reports whether children can count on the object after that write.
func (w *resourceWork) keep(job Job, resource Resource, stored Object) (available bool, err error) {
	if stored == nil {
		w.ensure = append(w.ensure, filled(job, resource))
		return true, nil
	}
	if resource.Policy == Recreate && job.owns(stored) && contentChanged(job, resource, stored) {
		w.replace = append(w.replace, stored)
		return false, nil
	}
	update, err := updateOf(job, resource, stored)
	if update != nil {
		w.update = append(w.update, *update)
	}
	return err == nil, err
}

func nameOf(ref Ref) string { return ref.Kind.Kind + "/" + ref.Name }

// ownedObjects are the snapshot's objects that the job controls, or adopts if it wants their name.
func ownedObjects(seen *reading) map[Ref]Object {
	owned := make(map[Ref]Object, len(seen.snapshot.Objects))
	selector := seen.job.Selector()
	for _, object := range seen.snapshot.Objects {
		if seen.job.owns(object) || (apiobject.Adoptable(object, selector) && object.GetDeletionTimestamp() == nil) {
			owned[refOf(object)] = object
		}
	}
	return owned
}

// transientObjects are the snapshot's transient objects, except those that are wanted.
func transientObjects(seen *reading, wanted []Resource) []Object {
	keep := refsOf(wanted)
	key := seen.job.label(annotationTransient)
	var objects []Object
	for _, object := range seen.snapshot.Objects {
		// These kinds hold resources. They count by name, because those that another operator left have no annotation.
		kind := kindOf(object).Kind
		holds := kind == "PodGroup" || kind == "HorizontalPodAutoscaler" || kind == "ResourceClaim"
		madeOnce := holds && slices.Contains(seen.job.Status.MadeOnce, nameOf(refOf(object)))
		if ((holds && !madeOnce) || opensChildren(seen.job, object) || object.GetAnnotations()[key] != "") && !keep.Has(refOf(object)) {
			objects = append(objects, object)
		}
	}
	return objects
}

// objectsOutOfReach are the unwanted objects of replicas that their role can no longer have. A
// volume claim is never among them: it holds data, and a later scale-up finds that again.
func objectsOutOfReach(seen *reading, next *stepped, wanted []Resource) []Object {
	keep := refsOf(wanted)
	key := next.job.label(annotationReplica)
	var objects []Object
	for _, object := range seen.snapshot.Objects {
		role, index, named := next.job.ParseChildName(object.GetAnnotations()[key])
		if named && index >= findRole(next.roles, role).Span() && !keep.Has(refOf(object)) && kindOf(object) != claimKind {
			objects = append(objects, object)
		}
	}
	return objects
}

func refsOf(resources []Resource) sets.Set[Ref] {
	refs := make(sets.Set[Ref], len(resources))
	for _, resource := range resources {
		refs.Insert(refOf(resource.Object))
	}
	return refs
}
