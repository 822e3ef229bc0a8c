package jobs

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/containers"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// CleanUp returns the children to delete from a finished job. Whatever the policy, that
// includes a retired child that has not ended, and every child that has not ended if the
// job failed on a deadline or a limit.
//
// It knows the latter by package status's reasons. With reasons of your own, use [policy.CleanUp].
// It answers as of the job's end. [Decide] later deletes a child whose main container has
// ended too, if a sidecar outlasts its grace period.
func CleanUp(runPolicy RunPolicy, s status.Job, children []Child) []Child {
	if !s.Finished() {
		return nil
	}
	seen, _ := load(Job{Policy: runPolicy, Status: s}, Snapshot{Children: children, Now: finishTimeOf(s)})
	due := childrenToCleanUp(&seen.jobState, seen.strays).doomed
	doomed := map[*Child]bool{}
	for _, child := range due {
		doomed[child] = !child.Deleting
	}
	var inOrder []Child
	for i := range children {
		if doomed[&children[i]] {
			inOrder = append(inOrder, children[i])
		}
	}
	return inOrder
}

// A cleanUpWork is what a finished job's children need.
type cleanUpWork struct {
	// doomed are the children that are to go now, and wait is the time until another may, or zero.
	doomed []*Child
	wait   time.Duration
	// sidecarGrace is how long the last of the sidecars may still run, or zero.
	sidecarGrace time.Duration
}

func childrenToCleanUp(state *jobState, strays []*Child) (work cleanUpWork) {
	runPolicy, s := state.job.Policy, state.job.Status
	stopped := stoppedByLimit(s)
	consider := func(child *Child, retired bool) {
		cleanUp := policy.CleanUp{
			Policy:              runPolicy.CleanPodPolicy,
			Stopped:             retired || stopped || keepsCrashing(state.job, child),
			Finished:            finishTimeOf(s),
			SidecarGraceSeconds: runPolicy.SidecarGraceSeconds,
		}
		pod, _ := child.Object.(*corev1.Pod)
		over := child.Ended || (child.Result != nil && containers.AllExited(pod))
		due, untilDue := cleanUp.Deletes(over, child.Result, state.now)
		if due {
			work.doomed = append(work.doomed, child)
		} else if !child.Deleting {
			work.wait = limits.Sooner(work.wait, untilDue)
			// A supervisor's report of the exit comes before the pod's own.
			over = over && !runsSidecar(state.job, child)
			work.sidecarGrace = max(work.sidecarGrace, cleanUp.Grace(over, child.Result, state.now))
		}
	}

	for _, slot := range state.slotsWhere((*ledger.Slot).HasChild) {
		consider(state.child(slot), slot.HasRetiredChild())
	}
	for _, child := range strays {
		consider(child, false)
	}
	return work
}

// runsSidecar reports whether a container other than the main one runs in a child's pod.
func runsSidecar(job Job, child *Child) bool {
	if child.Pod == nil || child.Gone || pods.Terminal(child.Pod) {
		return false
	}
	main := job.mainOf(child, child.Pod)
	runs := func(container corev1.ContainerStatus) bool {
		return container.Name != main && container.State.Running != nil
	}
	return slices.ContainsFunc(child.Pod.Status.ContainerStatuses, runs) || slices.ContainsFunc(child.Pod.Status.InitContainerStatuses, runs)
}

// restartsAfterTheEnd stands in for the backoff limit of a finished job that has none. It is a batch Job's default.
const restartsAfterTheEnd = 6

// keepsCrashing reports whether a child of a finished job has crashed again, and has used up the
// backoff limit. The kubelet would restart it for ever, as it does mpirun in a job that has lost its workers.
func keepsCrashing(job Job, child *Child) bool {
	if child.LastCrash == nil || child.LastCrash.Time.Before(finishTimeOf(job.Status)) {
		return false
	}
	return policy.RestartsReachLimit(cmp.Or(job.Policy.BackoffLimit, new(int32(restartsAfterTheEnd))), int64(child.Restarts))
}

func finishTimeOf(s status.Job) time.Time { return ptr.Deref(s.CompletionTime, metav1.Time{}).Time }

// stoppedByLimit reports whether the job failed on a deadline or a limit.
func stoppedByLimit(s status.Job) bool {
	switch s.Condition(status.Failed).Reason {
	case status.ReasonBackoffLimitExceeded, status.ReasonDisruptionLimitExceeded, status.ReasonDeadlineExceeded, status.ReasonStartupDeadlineExceeded, status.ReasonNoProgress:
		return true
	}
	return false
}

// servicesToCleanUp lists a finished job's Services once no child is alive. Until then
// one may still need its peers' names.
func servicesToCleanUp(seen *observation) []Object {
	cleans := seen.job.Policy.CleanPodPolicy == CleanRunning || seen.job.Policy.CleanPodPolicy == CleanAll
	alive := slices.ContainsFunc(seen.children, func(child Child) bool { return !child.Ended })
	if !cleans || alive || seen.blind() || !seen.job.hasDNS() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(seen.snapshot.Objects), func(object Object) bool { return kindOf(object) != serviceKind })
}
