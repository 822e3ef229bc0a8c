package jobs

import (
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/status"
)

// Count returns each role's status as the children and the stored status show it. It
// records finished indexes and the roles whose turn has come.
//
// It decides nothing. [Decide] also retires children for an incident, a scale-down or a
// suspension, and counts a failed child in Failed once it has judged it. Count does the
// last only for a job whose status says that it has finished, so after a fatal exit enter
// Failed first. Once it says Succeeded, pods that still run count as succeeded.
// A child without this package's names and labels is not counted.
func Count(job Job, children []Child) map[string]status.Replicas {
	return countedState(job, children).ledger.Store(job.roleSelectorText)
}

// countedState is a job's state after a pass that judges nothing and retires nothing.
func countedState(job Job, children []Child) *jobState {
	seen, edit := observeUnvalidated(job, Snapshot{Children: children})
	switch seen.mode {
	case modeFinished:
		recordEnd(edit, &seen.jobState)
		if job.Status.Is(status.Succeeded) && seen.kind.Suspend == nil {
			recordStoppedAsSucceeded(edit, &seen.jobState)
		}
	case modeRunning:
		startRolesWithChildren(edit, seen)
		startRoles(edit, &seen.jobState)
	}
	return &seen.jobState
}

// observeUnvalidated is observe for the single functions, whose callers need not give
// a valid job. A damaged status is read up to the damage, which [status.Check] reports.
func observeUnvalidated(job Job, snapshot Snapshot) (*observation, ledger.Editor) {
	seen, edit := load(job, snapshot)
	seen.mode = modeOf(job, nil)
	if job.Status.Finished() {
		seen.mode = modeFinished
	} else if len(validateSizes(job)) == 0 {
		seen.roles = setDesiredIndexes(edit, &seen.jobState)
	}
	edit.RecordObserved()
	return seen, edit
}
