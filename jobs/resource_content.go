package jobs

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobkit/jobkit/internal/apiobject"
)

// These follow the job's label prefix, as annotations of a supporting object.
const (
	// annotationTransient lets the object be deleted when no plugin asks for it any more.
	annotationTransient = "/transient"
	// annotationReplica names the one child that needs it.
	annotationReplica = "/replica"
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
		annotate(resource.Object, job.label(annotationContent), hashOf(resource.Object))
	}
	job.own(resource.Object, ref.Kind, ref.Name)
	if resource.Retained {
		resource.Object.SetOwnerReferences(nil)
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

// hashOf leaves out what is unset, so that a new field in an upgraded Go type changes no hash.
func hashOf(object Object) string {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(copyOf(object)) // what cannot be encoded cannot be made either
	data, _ := json.Marshal(withoutUnset(content))
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// contentChanged reports whether a plugin asks for something else than when the object was written.
func contentChanged(job Job, resource Resource, stored Object) bool {
	return stored.GetAnnotations()[job.label(annotationContent)] != hashOf(contentOf(resource))
}

// updateOf returns the change that brings a stored object up to date, or nil if it needs none.
func updateOf(job Job, resource Resource, stored Object) (*Update, error) {
	fills := resource.Fill != nil && cmp.Or(resource.Policy, KeepUpToDate) == KeepUpToDate
	if !fills && isMarkedAs(job, resource, stored) {
		return nil, nil
	}
	old, err := convert(stored, resource.Object)
	if err != nil {
		return nil, fmt.Errorf("reading %s %s/%s: %w", kindOf(stored).Kind, stored.GetNamespace(), stored.GetName(), err)
	}
	updated := copyOf(old)
	if fills {
		resource.Fill(updated)
	}
	mark(job, resource, updated)
	if sameObject(old, updated) {
		return nil, nil
	}

	key := job.label(annotationContent)
	_, hashed := old.GetAnnotations()[key]
	onlyDefaults := onlyRemoves(old, updated)
	if onlyDefaults && isMarkedAs(job, resource, stored) && !contentChanged(job, resource, stored) {
		return nil, nil
	}
	if fills && (hashed || onlyDefaults) {
		annotate(updated, key, hashOf(contentOf(resource)))
	}
	return &Update{Old: old, New: updated}, nil
}

// sameObject tries the strict comparison first, which is much faster and nearly always enough.
func sameObject(a, b Object) bool {
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}

// mark gives an object the job's labels, and gives it the job as its owner or takes that away.
func mark(job Job, resource Resource, object Object) {
	if shouldOwn(job, resource, object) {
		apiobject.RestoreMarks(object, job.Selector(), job.Owner.Reference())
		return
	}
	addLabels(object, job.Selector())
	ours := func(ref metav1.OwnerReference) bool { return ref.UID == job.Owner.UID }
	if slices.ContainsFunc(object.GetOwnerReferences(), ours) {
		object.SetOwnerReferences(slices.DeleteFunc(slices.Clone(object.GetOwnerReferences()), ours))
		annotate(object, apiobject.MadeFor, string(job.Owner.UID))
	}
}

// shouldOwn reports whether a stored object is to be deleted with the job.
func shouldOwn(job Job, resource Resource, stored Object) bool {
	return !resource.Retained && (job.Owner.Controls(stored) || apiobject.MayOwn(stored, kindOf(resource.Object).Kind, job.Owner.UID))
}

func isMarkedAs(job Job, resource Resource, stored Object) bool {
	return job.Owner.Controls(stored) == shouldOwn(job, resource, stored) && apiobject.HasLabels(stored, job.Selector())
}

// onlyRemoves reports whether an update would do nothing but unset fields.
func onlyRemoves(old, updated Object) bool {
	before, beforeErr := runtime.DefaultUnstructuredConverter.ToUnstructured(copyOf(old))
	after, afterErr := runtime.DefaultUnstructuredConverter.ToUnstructured(copyOf(updated))
	return beforeErr == nil && afterErr == nil && isPartOf(after, before)
}

// isPartOf reports whether a JSON value sets nothing that another does not set alike.
func isPartOf(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, _ := whole.(map[string]any)
		for key, value := range part {
			if !isPartOf(value, fields[key]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		return len(part) == 0 || slices.EqualFunc(part, items, isPartOf)
	}
	return part == nil || reflect.ValueOf(part).IsZero() || reflect.DeepEqual(part, whole)
}

// withoutUnset returns a JSON value without its null fields.
func withoutUnset(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return withoutUnset(field) == nil })
	case []any:
		for _, item := range value {
			withoutUnset(item)
		}
	}
	return value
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
