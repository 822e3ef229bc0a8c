package jobs

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/guard"
)

// Decide says what to do next about a job. It is a pure function, and its result
// does not depend on the order of the snapshot.
//
// An invalid spec is no error: it shows in the plan's status. An error is the caller's,
// or an error or a panic of a plugin, an override or a kind of child. The plan that comes
// with it is still safe to carry out.
//
// After a plugin's error that plan shows the error in its status, and keeps the job's timers.
// If it also has children to delete, or an outcome or a suspension to record, Decide returns no error,
// so that those happen even for a caller that stops at one.
func Decide(job Job, snapshot Snapshot) (Plan, error) {
	if !job.Managed() {
		return Plan{Status: job.Status}, nil
	}
	if i := slices.IndexFunc(snapshot.Objects, lacksKindOrName); i >= 0 {
		return Plan{Status: job.Status}, fmt.Errorf("the snapshot's object %d, a %T, needs its kind and name set", i, snapshot.Objects[i])
	}

	if job.Status.HoldTime != nil {
		// The programs have been told to stop, and an exit of theirs must not pass for success.
		job.Policy.Suspend = true
	}

	var plan Plan
	var pluginErr error
	fault := guard.Call(func() error {
		next, fault := advance(job, snapshot)
		if fault == nil {
			plan, pluginErr = report(listWork(next))
		}
		return fault
	})
	if fault != nil {
		// Nothing that was derived stands. In this mode no plugin or override is called.
		return report(listWork(wire(transition(assess(observe(job, snapshot, premises{fault: fault}))))))
	}
	return plan, pluginErr
}

// premises are what a run of the stages takes as given, because an earlier run has found it.
type premises struct {
	// mistakes are the user's, found by a plugin.
	mistakes field.ErrorList
	// fault is the operator's.
	fault error
	// mayHold asks the plugins whether a suspension is to wait.
	mayHold bool
}

// advance runs the stages up to the plugins, and again if what those say voids the first run.
// Its error is an override's bad verdict.
func advance(job Job, snapshot Snapshot) (wiredState, error) {
	given := premises{mayHold: mayBeHeld(job)}
	for {
		found := assess(observe(job, snapshot, given))
		if err := checkVerdicts(found.incidents); err != nil {
			return wiredState{}, err
		}
		next := wire(transition(found))
		hold, _ := holdOf(&next)
		switch {
		case len(next.mistakes) > 0:
			given = premises{mistakes: next.mistakes}
		case next.mode == modeHolding && hold == nil:
			given = premises{}
		default:
			return next, nil
		}
	}
}
