package jobs

import (
	"slices"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// CleanUp returns the children to delete from a finished job. Whatever the policy, that
// includes a retired child that has not ended, and every child that has not ended if the
// job failed on a deadline or a limit.
//
// It knows the latter by package status's reasons. With reasons of your own, use [policy.CleanUp].
func CleanUp(runPolicy RunPolicy, s status.Job, children []Child) []Child {
	if !s.Finished() {
		return nil
	}
	seen, _ := load(Job{Policy: runPolicy, Status: s}, Snapshot{Children: children})
	doomed := map[*Child]bool{}
	for _, child := range childrenToCleanUp(&seen.jobState, seen.strays) {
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

// childrenToCleanUp lists the children of a finished job that are to go.
func childrenToCleanUp(state *jobState, strays []*Child) []*Child {
	current := policy.CleanUp{Policy: state.job.Policy.CleanPodPolicy, Stopped: stoppedByLimit(state.job.Status)}
	retired := policy.CleanUp{Policy: current.Policy, Stopped: true}
	var doomed []*Child
	for _, slot := range state.slotsWhere((*ledger.Slot).HasChild) {
		cleanUp := current
		if slot.HasRetiredChild() {
			cleanUp = retired
		}
		if child := state.child(slot); cleanUp.Deletes(child.Ended) {
			doomed = append(doomed, child)
		}
	}
	for _, child := range strays {
		if current.Deletes(child.Ended) {
			doomed = append(doomed, child)
		}
	}
	return doomed
}

// stoppedByLimit reports whether the job failed on a deadline or a limit.
func stoppedByLimit(s status.Job) bool {
	switch s.Condition(status.Failed).Reason {
	case status.ReasonBackoffLimitExceeded, status.ReasonDisruptionLimitExceeded, status.ReasonDeadlineExceeded, status.ReasonStartupDeadlineExceeded:
		return true
	}
	return false
}

// servicesToCleanUp lists a finished job's Services once no child is alive. Until then
// one may still need its peers' names.
func servicesToCleanUp(seen *observation) []Object {
	cleans := seen.job.Policy.CleanPodPolicy == CleanRunning || seen.job.Policy.CleanPodPolicy == CleanAll
	alive := slices.ContainsFunc(seen.children, func(child Child) bool { return !child.Ended })
	if !cleans || alive || seen.job.NoDNS {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(seen.snapshot.Objects), func(object Object) bool { return kindOf(object) != serviceKind })
}
