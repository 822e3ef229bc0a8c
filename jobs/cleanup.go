package jobs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/containers"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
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
	due, _ := childrenToCleanUp(&seen.jobState, seen.strays)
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

// childrenToCleanUp lists the children of a finished job that are to go now, and gives the
// time until another may.
func childrenToCleanUp(state *jobState, strays []*Child) (doomed []*Child, wait time.Duration) {
	runPolicy, s := state.job.Policy, state.job.Status
	stopped := stoppedByLimit(s)
	consider := func(child *Child, retired bool) {
		cleanUp := policy.CleanUp{
			Policy:              runPolicy.CleanPodPolicy,
			Stopped:             retired || stopped,
			Finished:            finishTimeOf(s),
			SidecarGraceSeconds: runPolicy.SidecarGraceSeconds,
		}
		pod, _ := child.Object.(*corev1.Pod)
		over := child.Ended || (child.Result != nil && containers.AllExited(pod))
		due, untilDue := cleanUp.Deletes(over, child.Result, state.now)
		if due {
			doomed = append(doomed, child)
		} else if !child.Deleting {
			wait = limits.Sooner(wait, untilDue)
		}
	}
	for _, slot := range state.slotsWhere((*ledger.Slot).HasChild) {
		consider(state.child(slot), slot.HasRetiredChild())
	}
	for _, child := range strays {
		consider(child, false)
	}
	return doomed, wait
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
