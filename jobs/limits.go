package jobs

import (
	"fmt"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// PastBackoffLimit reports whether failures exceed the policy's backoff limit, or
// the children's container restarts reach it. Any restart reaches a limit of 0.
// Leave out children that are retired.
//
// It does not know when the failures happened. [Decide] holds them against the limit only
// as it counts a new one, so a job whose limit is lowered below its count runs until then.
func PastBackoffLimit(runPolicy RunPolicy, failures int32, children []Child) bool {
	var restarts int64
	for i := range children {
		restarts += int64(children[i].Restarts)
	}
	return policy.PastLimit(runPolicy.BackoffLimit, failures) || policy.RestartsReachLimit(runPolicy.BackoffLimit, restarts)
}

func (p RunPolicy) limits() policy.Limits {
	return policy.Limits{Failures: p.BackoffLimit, Disruptions: p.DisruptionLimit}
}

func countsOf(s status.Job) policy.Counts {
	return policy.Counts{Failures: s.Failures, Disruptions: s.Disruptions}
}

func hasTroubledChild(slot *ledger.Slot) bool { return slot.Child().Troubled && hasWantedChild(slot) }

// pastRestartLimit returns the job's failure if the container restarts of its current
// children reach the backoff limit. It names the child that has restarted most.
func pastRestartLimit(seen *observation) *policy.Fatal {
	limit := seen.job.Policy.BackoffLimit
	if limit == nil {
		return nil
	}
	var worst *Child
	var restarts int64
	for at, slot := range seen.slotsWhere(hasTroubledChild) {
		if seen.roles[at.role].Optional {
			continue
		}
		child := seen.child(slot)
		restarts += int64(child.Restarts)
		if worst == nil || child.Restarts > worst.Restarts {
			worst = child
		}
	}
	if !policy.RestartsReachLimit(limit, restarts) {
		return nil
	}
	message := worst.nameAndNode() + " keeps failing"
	if worst.Waiting != "" {
		message += " (" + worst.Waiting + ")"
	} else if worst.LastCrash != nil {
		message += " (" + worst.LastCrash.Describe("it last") + ")"
	}
	message += fmt.Sprintf("; container restarts (%d) reach the backoff limit of %d", restarts, *limit)
	return &policy.Fatal{Time: seen.now, Reason: status.ReasonBackoffLimitExceeded, Message: message}
}
