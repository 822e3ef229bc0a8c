package admission

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs"
)

// Kueue's labels and annotations.
const (
	kueuePrefix       = "kueue.x-k8s.io/"
	kueueQueue        = kueuePrefix + "queue-name"
	kueuePodSet       = kueuePrefix + "podset"
	kueuePriority     = kueuePrefix + "priority-class"
	kueueMaxSeconds   = kueuePrefix + "max-exec-time-seconds"
	kueueManaged      = kueuePrefix + "managed"
	kueueGroup        = kueuePrefix + "pod-group-name"
	kueueGroupSize    = kueuePrefix + "pod-group-total-count"
	kueueGroupIndex   = kueuePrefix + "pod-group-pod-index"
	kueueGroupServes  = kueuePrefix + "pod-group-serving"
	kueueRole         = kueuePrefix + "role-hash"
	kueuePrebuilt     = kueuePrefix + "prebuilt-workload-name"
	kueueParent       = kueuePrefix + "pod-suspending-parent"
	kueueIsGroup      = kueuePrefix + "is-group-workload"
	kueueProvisioning = "provreq." + kueuePrefix
)

// ByKueue reports whether Kueue manages a job: its object has the label kueue.x-k8s.io/queue-name,
// or Kueue has put kueue.x-k8s.io/podset on one of its templates on admitting it.
func ByKueue(object metav1.Object, job jobs.Job) bool {
	return object.GetLabels()[kueueQueue] != "" || slices.ContainsFunc(job.Roles, func(role jobs.Role) bool {
		return role.Template != nil && role.Template.Labels[kueuePodSet] != ""
	})
}

// ValidateRoleKeys refuses each role whose key in the manifest is in another letter case than
// its name. Kueue reserves no quota for such a role. If [ByKueue] holds, add these to the job's Errors.
func ValidateRoleKeys(job jobs.Job) field.ErrorList {
	var errs field.ErrorList
	for _, role := range job.Roles {
		if check.IsMiscased(role.Path, role.Name) {
			errs = append(errs, field.Forbidden(role.Path, "write this key as "+role.Name+", because Kueue reserves no quota for any other spelling"))
		}
	}
	return errs
}
