package jobs

import (
	"fmt"
	"slices"

	"github.com/jobkit/jobkit/internal/guard"
)

// Decide says what to do next about a job. It is a pure function, and its result
// does not depend on the order of the snapshot.
//
// An invalid spec is no error: it shows in the plan's status. An error is the caller's,
// or an error or a panic of a plugin, an override or a kind of child. The plan that comes
// with it must still be carried out: it shows the error in its status, keeps the job's timers,
// and may suspend or end the job.
func Decide(job Job, snapshot Snapshot) (Plan, error) {
	if !job.Managed() {
		return Plan{Status: job.Status}, nil
	}
	if i := slices.IndexFunc(snapshot.Objects, lacksKindOrName); i >= 0 {
		return Plan{Status: job.Status}, fmt.Errorf("the snapshot's object %d, a %T, needs its kind and name set", i, snapshot.Objects[i])
	}
	if job.Status.HoldTime != nil {
		// A job that is resumed during a hold is suspended first.
		job.Policy.Suspend = true
	}

	job.Policy.AvoidNodes = job.Policy.NodePolicy()
	var result Plan
	var pluginErr error
	fault := guard.Call(func() error {
		seen := read(job, snapshot, nil)
		defer seen.release()
		next, wired, fault := stepAndWire(seen)
		if fault == nil {
			result, pluginErr = plan(seen, next, wired)
		}
		return fault
	})
	if fault == nil {
		return result, pluginErr
	}
	// Nothing that was derived stands. After a fault, no plugin or override is called.
	seen := read(job, snapshot, fault)
	next, _ := step(seen)
	return plan(seen, next, wirings{})
}

// stepAndWire has the lifecycle take a step, and the plugins wire its result. What they say may
// change the step's premises. It is a pure function, so it is then simply taken again.
func stepAndWire(seen *reading) (*stepped, wirings, error) {
	for {
		next, err := step(seen)
		if err != nil {
			return nil, wirings{}, err
		}
		wired := wire(seen, next)
		switch {
		case len(wired.mistakes) > 0:
			seen.setMistakes(wired.mistakes)
		case next.out.State.HoldTime != nil && seen.followsSpec() && wired.hold(next) == nil:
			seen.spec.Hold = 0
		default:
			next, wired = follow(seen, next, wired)
			return next, wired, nil
		}
	}
}
