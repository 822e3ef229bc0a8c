package jobs

import (
	"fmt"
	"slices"
)

// Decide says what to do next about a job. It is a pure function, and its result
// does not depend on the order of the snapshot.
//
// An invalid spec is no error: it shows in the plan's status. An error is the caller's,
// a plugin's or a child kind's, and the plan that comes with it is still safe to carry out.
// After a plugin's error that plan shows the error in its status, and keeps the job's timers.
// If it also has children to delete or a suspension to record, Decide returns no error,
// so that those happen even for a caller that stops at one.
func Decide(job Job, snapshot Snapshot) (Plan, error) {
	if !job.Managed() {
		return Plan{Status: job.Status}, nil
	}
	if i := slices.IndexFunc(snapshot.Objects, lacksKindOrName); i >= 0 {
		return Plan{Status: job.Status}, fmt.Errorf("the snapshot's object %d, a %T, needs its kind and name set", i, snapshot.Objects[i])
	}

	next := wire(transition(assess(observe(job, snapshot, nil))))
	if len(next.mistakes) > 0 {
		// A plugin has found the spec invalid, so nothing that was derived from it stands.
		next = wire(transition(assess(observe(job, snapshot, next.mistakes))))
	}
	return report(listWork(next))
}
