package admission

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// annotationKey holds an admission's directives as JSON, by pod set.
const annotationKey = "jobkit/admission"

// Store puts an admission's directives, by the name of their pod set, in the annotation jobkit/admission of a job's
// object. With none, it takes the admission back. It reports whether the object has changed. The spec stays as its
// user wrote it, so this works for templates that jobs share too.
func Store(object metav1.Object, given map[string]Directives) (changed bool) {
	annotations := labels.Merge(object.GetAnnotations(), nil)
	delete(annotations, annotationKey)
	if len(given) > 0 {
		text, _ := json.Marshal(given) // it has only plain fields
		annotations[annotationKey] = string(text)
	}
	changed = !maps.Equal(annotations, object.GetAnnotations())
	object.SetAnnotations(annotations)
	return changed
}

// Admitted returns the job as it runs under the admission that [Store] has put in its object, if there is one. Each role has at most
// the admitted count, and its template has the other directives. Call it last, once the job has its templates.
// Directives that cannot be read or followed make the job invalid.
func Admitted(object metav1.Object, job jobs.Job) jobs.Job {
	text, stored := object.GetAnnotations()[annotationKey]
	if !stored {
		return job
	}
	var given map[string]Directives
	if err := apiobject.DecodeStrictly([]byte(text), &given); err != nil {
		return withMistake(job, "cannot be read: "+err.Error())
	}
	return following(job, given)
}

func following(job jobs.Job, given map[string]Directives) jobs.Job {
	job.Roles = slices.Clone(job.Roles)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(job.Roles, func(role jobs.Role) bool { return strings.EqualFold(role.Name, name) })
		if i < 0 {
			job = withMistake(job, fmt.Sprintf("has the pod set %q, and the job has no such role", name))
		} else if err := follow(&job.Roles[i], given[name]); err != nil {
			job = withMistake(job, fmt.Sprintf("does not fit %s: %v", name, err))
		}
	}
	return job
}

func follow(role *jobs.Role, directives Directives) error {
	if count := directives.Count; count != nil {
		replicas := min(*count/max(role.PodsPerReplica, 1), role.Replicas)
		if replicas < role.Required() || *count < 0 {
			return fmt.Errorf("it admits %d pods, and the role needs %d replicas", *count, role.Required())
		}
		if replicas < role.Replicas {
			role.MaxReplicas = role.Span()
			role.Replicas = replicas
		}
	}
	if role.Template == nil {
		return nil // validation reports that
	}
	directives.Count = nil
	template, _, err := Apply(*role.Template, directives)
	role.Template = &template
	return err
}

func withMistake(job jobs.Job, detail string) jobs.Job {
	job.Errors = append(slices.Clip(job.Errors), field.Forbidden(field.NewPath("metadata", "annotations").Key(annotationKey), detail))
	return job
}
