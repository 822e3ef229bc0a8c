package jobs

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/status"
)

// pluginRetry is the wait after a plugin's error, which no watch may report the end of.
const pluginRetry = 10 * time.Second

// report is the last stage. It spends the write budget, builds the children that fit, and
// derives the conditions, the events and the next wake-up from the final status.
func report(work *workList) (Plan, error) {
	stored := work.seen.job.Status
	final := work.jobState
	if len(work.resources.newKinds) > 0 {
		final.job.Status.ResourceKinds = slices.Concat(stored.ResourceKinds, work.resources.newKinds)
	}
	if work.startsClock {
		final.job.Status = final.job.Status.Start(final.now)
	}

	plan, buildErr := writesWithinBudget(work, final.job)
	fault := cmp.Or(work.pluginErr, work.resources.err, buildErr)
	if (work.needsLiveRead || work.resources.lost != nil) && !work.seen.snapshot.Live {
		return Plan{NeedLive: true, Status: stored}, nil
	}

	final.job.Status = withConditions(work, final.job.Status, plan.hasWrites(), fault)
	plan.Status = withLastCrash(&final, stored, withGenerations(stored, final.job.Status))
	plan.Events = eventsBetween(final.job, stored, plan.Status)

	var untilTTL time.Duration
	plan.DeleteJob, untilTTL = PastTTL(final.job.Policy, plan.Status, final.now)
	plan.RequeueAfter = limits.Sooner(untilTTL, nextTimer(work, &final))
	if fault != nil {
		plan.RequeueAfter = limits.Sooner(plan.RequeueAfter, pluginRetry)
	}
	// After a restart, the replicas that are left may be enough for the job to be Running.
	plan.More = plan.More || (work.restarted && final.mode.may().start)
	if plan.More {
		plan.NextTimer = plan.RequeueAfter
		plan.RequeueAfter = limits.Sooner(plan.NextTimer, atOnce)
	}

	// A caller that stops at an error must still suspend the job, and delete its children.
	suspends := plan.Status.Is(status.Suspended) && !stored.Is(status.Suspended)
	if suspends || len(plan.Delete) > 0 || len(work.suspendInPlace) > 0 {
		return plan, nil
	}
	return plan, fault
}

// nextTimer is the time until the next deadline, replacement, forced deletion or plugin's
// request, or zero for none.
func nextTimer(work *workList, final *jobState) time.Duration {
	var next time.Duration
	may := final.mode.may()
	if may.finish {
		_, untilDeadline := PastDeadline(final.job.Policy, final.job.Status, final.now)
		_, untilStartupDeadline := pastStartupDeadline(final)
		next = limits.Sooner(untilDeadline, untilStartupDeadline)
	}
	if may.forceDelete {
		next = limits.Sooner(next, nextForceCheck(work.seen))
	}
	next = limits.Sooner(next, work.untilCleanUp)
	if may.start {
		next = limits.Sooner(next, nextStartCheck(final))
		for _, slot := range final.slotsWhere(isDelayed) {
			at, _ := slot.NotBefore()
			next = limits.Sooner(next, at.Sub(final.now))
		}
	}
	for _, wiring := range work.wirings {
		next = limits.Sooner(next, wiring.RequeueAfter)
	}
	return next
}

func isDelayed(slot *ledger.Slot) bool {
	_, delayed := slot.NotBefore()
	return delayed
}
