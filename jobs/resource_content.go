package jobs

import (
	"cmp"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/internal/apiobject"
)

// These follow the job's label prefix, as annotations of a supporting object.
const (
	// annotationTransient lets the object be deleted when no plugin asks for it any more.
	annotationTransient = "/transient"
	// annotationReplica names the one child that needs it.
	annotationReplica = "/replica"
	// annotationEnd names the condition that it gets when the job finishes, in place of being deleted.
	annotationEnd = "/end-condition"
	// annotationContent is a hash of what was asked for, before the API server added its defaults.
	annotationContent = "/content"
)

// filled returns the resource with its object as it is to be created.
func filled(job Job, resource Resource) Resource {
	ref := refOf(resource.Object)
	resource.Object = contentOf(resource)
	// The hash of a large ConfigMap would be wasted, as would that of any kind without defaults.
	hasDefaults := ref.Kind.Group != rbacv1.GroupName && !slices.Contains([]string{"ConfigMap", "Service", "ServiceAccount", "PodGroup"}, ref.Kind.Kind)
	if resource.Policy == Recreate || (resource.Fill != nil && resource.Policy != MakeOnce && hasDefaults) {
		annotate(resource.Object, job.label(annotationContent), apiobject.Hash(resource.Object))
	}
	job.own(resource.Object, ref.Kind, ref.Name)
	if resource.Retained {
		resource.Object.SetOwnerReferences(nil)
	}
	if resource.NoController {
		resource.Object.SetOwnerReferences(nil)
		mark(job, resource, resource.Object)
	}
	if resource.EndCondition != "" {
		annotate(resource.Object, job.label(annotationEnd), resource.EndCondition)
	}
	if resource.Retained || ref.Kind == claimKind {
		annotate(resource.Object, apiobject.MadeFor, string(job.Owner.UID))
	}
	if resource.Transient {
		annotate(resource.Object, job.label(annotationTransient), "true")
	}
	if replica := resource.Replica; replica != nil {
		annotate(resource.Object, job.label(annotationReplica), job.ChildName(replica.Role, replica.Index))
	}
	return resource
}

func contentOf(resource Resource) Object {
	object := copyOf(resource.Object)
	if resource.Fill != nil {
		resource.Fill(object)
	}
	return object
}

// contentChanged reports whether a plugin asks for something else than when the object was written.
func contentChanged(job Job, resource Resource, stored Object) bool {
	return stored.GetAnnotations()[job.label(annotationContent)] != apiobject.Hash(contentOf(resource))
}

// updateOf returns the change that brings a stored object up to date, or nil if it needs none.
func updateOf(job Job, resource Resource, stored Object) (*Update, error) {
	fills := resource.Fill != nil && cmp.Or(resource.Policy, KeepUpToDate) == KeepUpToDate
	if !fills && isMarkedAs(job, resource, stored) {
		return nil, nil
	}
	old, err := apiobject.Convert(stored, resource.Object)
	if err != nil {
		return nil, fmt.Errorf("reading %s %s/%s: %w", kindOf(stored).Kind, stored.GetNamespace(), stored.GetName(), err)
	}
	updated := copyOf(old)
	if fills {
		resource.Fill(updated)
	}
	mark(job, resource, updated)
	if apiobject.Same(old, updated) {
		return nil, nil
	}

	key := job.label(annotationContent)
	_, hashed := old.GetAnnotations()[key]
	onlyDefaults := apiobject.OnlyRemoves(old, updated)
	if onlyDefaults && isMarkedAs(job, resource, stored) && !contentChanged(job, resource, stored) {
		return nil, nil
	}
	if fills && (hashed || onlyDefaults) {
		annotate(updated, key, apiobject.Hash(contentOf(resource)))
	}
	return &Update{Old: old, New: updated}, nil
}

// mark gives an object the job's labels, and gives it the job as its owner or takes that away.
func mark(job Job, resource Resource, object Object) {
	if resource.NoController {
		addLabels(object, job.Selector())
		annotate(object, apiobject.PlainOwner, string(job.Owner.UID))
		plain := job.Owner.Reference()
		plain.Controller = nil
		object.SetOwnerReferences(append(slices.DeleteFunc(slices.Clone(object.GetOwnerReferences()), job.Owner.isNamedBy), plain))
		return
	}
	if shouldOwn(job, resource, object) {
		apiobject.RestoreMarks(object, job.Selector(), job.Owner.Reference())
		return
	}
	addLabels(object, job.Selector())
	if slices.ContainsFunc(object.GetOwnerReferences(), job.Owner.isNamedBy) {
		object.SetOwnerReferences(slices.DeleteFunc(slices.Clone(object.GetOwnerReferences()), job.Owner.isNamedBy))
		annotate(object, apiobject.MadeFor, string(job.Owner.UID))
	}
}

// shouldOwn reports whether a stored object is to be deleted with the job.
func shouldOwn(job Job, resource Resource, stored Object) bool {
	return !resource.Retained && (job.Owner.Controls(stored) || apiobject.MayOwn(stored, kindOf(resource.Object).Kind, job.Owner.UID))
}

func isMarkedAs(job Job, resource Resource, stored Object) bool {
	if resource.NoController {
		named := slices.ContainsFunc(stored.GetOwnerReferences(), job.Owner.isNamedBy)
		return named && apiobject.HasPlainOwner(stored, job.Owner.UID) && apiobject.HasLabels(stored, job.Selector())
	}
	return job.Owner.Controls(stored) == shouldOwn(job, resource, stored) && apiobject.HasLabels(stored, job.Selector())
}

func annotate(object metav1.Object, key, value string) {
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{key: value}))
}
