package policy

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/pods"
)

// CleanPodPolicy says which children of a finished job are deleted.
type CleanPodPolicy string

const (
	// CleanNone deletes no child. It is the default.
	CleanNone CleanPodPolicy = "None"
	// CleanRunning deletes the children that have not ended.
	CleanRunning CleanPodPolicy = "Running"
	// CleanAll deletes every child.
	CleanAll CleanPodPolicy = "All"
)

// CleanUp is the clean-up of one finished job.
type CleanUp struct {
	// Policy is None if it is empty or unknown.
	Policy CleanPodPolicy
	// Stopped says that a deadline or a limit ended the job. Its pods would run on, so
	// None then acts as Running. On later passes, tell that by the reason that you stored.
	Stopped bool
}

// Deletes reports whether a child is to be deleted, given whether all of it has stopped running.
func (c CleanUp) Deletes(terminal bool) bool {
	return c.Policy == CleanAll || (!terminal && (c.Policy == CleanRunning || c.Stopped))
}

// Pods returns the pods to delete, leaving out those that are being deleted already.
func (c CleanUp) Pods(all []corev1.Pod) []*corev1.Pod {
	var doomed []*corev1.Pod
	for i := range all {
		if all[i].DeletionTimestamp == nil && c.Deletes(pods.Terminal(&all[i])) {
			doomed = append(doomed, &all[i])
		}
	}
	return doomed
}
