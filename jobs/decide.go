package jobs

import (
	"fmt"
	"slices"
)

// Decide says what to do next about a job. It is a pure function, and its result
// does not depend on the order of the snapshot.
//
// An invalid spec is no error: it shows in the plan's status. An error is the
// caller's, a plugin's or a child kind's, and means that nothing should be done in this pass.
func Decide(job Job, snapshot Snapshot) (Plan, error) {
	if !job.Managed() {
		return Plan{Status: job.Status}, nil
	}
	if i := slices.IndexFunc(snapshot.Objects, lacksKindOrName); i >= 0 {
		return Plan{}, fmt.Errorf("the snapshot's object %d, a %T, needs its kind and name set", i, snapshot.Objects[i])
	}

	next := wire(transition(assess(observe(job, snapshot, nil))))
	if len(next.mistakes) > 0 {
		// A plugin has found the spec invalid, so nothing that was derived from it stands.
		next = wire(transition(assess(observe(job, snapshot, next.mistakes))))
	}
	return report(listWork(next))
}
