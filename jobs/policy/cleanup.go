package policy

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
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
	// Finished is when the job finished.
	Finished time.Time
	// SidecarGraceSeconds is how long a pod whose main container has ended may run on. It is 60 if unset.
	SidecarGraceSeconds *int64
}

const defaultSidecarGraceSeconds = 60

// Deletes reports whether a child is to be deleted now, and if not, how long until it may
// be, or zero for never. Terminal says that all of it has stopped, and result is nil if its
// main container has not.
//
// Unless the policy is All, a child whose main container has ended is spared. Usually it is
// terminal a second later, and keeps its logs. Under any policy, a sidecar first has its [CleanUp.Grace].
func (c CleanUp) Deletes(terminal bool, result *pods.Result, now time.Time) (due bool, wait time.Duration) {
	if c.Policy != CleanAll && (terminal || (c.Policy != CleanRunning && !c.Stopped)) {
		return false, 0
	}
	wait = c.Grace(terminal, result, now)
	return wait == 0, wait
}

// Grace is how long a child's sidecars may still run now that its main container has ended, or
// zero if none is to be waited for. The period is counted from that exit, or from the job's end
// if that was later. Do not delete a job for its [TTL] while any child has some left.
func (c CleanUp) Grace(terminal bool, result *pods.Result, now time.Time) time.Duration {
	if terminal || result == nil {
		return 0
	}
	end := later(c.Finished, result.Time).Add(limits.Seconds(ptr.Deref(c.SidecarGraceSeconds, defaultSidecarGraceSeconds)))
	return max(end.Sub(now), 0)
}

// Pods returns the pods to delete now, leaving out those that are being deleted already, and
// the time until another may be due. Main names their main container, as for [pods.Ending].
func (c CleanUp) Pods(all []corev1.Pod, main string, now time.Time) (doomed []*corev1.Pod, wait time.Duration) {
	for i := range all {
		pod := &all[i]
		if pod.DeletionTimestamp != nil {
			continue
		}
		var result *pods.Result
		if ending, ended := pods.Ending(pod, main); ended {
			result = &ending
		}
		over := pods.Terminal(pod) || (result != nil && pods.Read(pod, "").AllExited)
		due, untilDue := c.Deletes(over, result, now)
		if due {
			doomed = append(doomed, pod)
		} else {
			wait = limits.Sooner(wait, untilDue)
		}
	}
	return doomed, wait
}
