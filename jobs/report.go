package jobs

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/status"
)

// pluginRetry is the wait after a plugin's error or a failed read, which no watch may report the end of.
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
	fault := cmp.Or(work.seen.fault, work.pluginErr, work.resources.err, buildErr)
	if !work.seen.snapshot.Live && needsLiveRead(work, plan) {
		return Plan{NeedLive: true, Missing: append(missingChildren(&work.nextState), work.resources.lost...), Status: stored}, nil
	}

	final.job.Status = withConditions(work, final.job.Status, plan.hasWrites(), fault)
	plan.Status = withLastCrash(&final, stored, withGenerations(stored, final.job.Status))
	var untilProgress time.Duration
	plan.Status, untilProgress = withProgress(&final, stored, plan.Status)
	plan.Status = withDispensable(work, stored, plan.Status)
	plan.Incidents = work.causes
	plan.Events = append(eventsBetween(final.job, stored, plan.Status), outdatedEvents(work.outdated)...)

	var untilTTL time.Duration
	plan.DeleteJob, untilTTL = mayDeleteJob(work, plan.Status)
	plan.RequeueAfter = limits.Sooner(limits.Sooner(untilTTL, untilProgress), nextTimer(work, &final))
	if fault != nil || work.seen.monitored.err != nil || final.job.Unresolved != nil || len(work.seen.snapshot.Unreadable) > 0 {
		plan.RequeueAfter = limits.Sooner(plan.RequeueAfter, pluginRetry)
	}
	// After a restart, the replicas that are left may be enough for the job to be Running.
	plan.More = plan.More || (work.restarted && final.mode.may().start) || (stored.HoldTime != nil && plan.Status.HoldTime == nil)
	if plan.More {
		plan.NextTimer = plan.RequeueAfter
		plan.RequeueAfter = limits.Sooner(plan.NextTimer, atOnce)
	}

	// A caller that stops at an error must still end or suspend the job, and delete its children.
	suspends := plan.Status.Is(status.Suspended) && !stored.Is(status.Suspended)
	if plan.Status.Finished() || suspends || len(plan.Delete) > 0 || len(work.suspendInPlace) > 0 {
		return plan, nil
	}
	return plan, fault
}

// mayDeleteJob is PastTTL for a job whose deletion must cost no data.
func mayDeleteJob(work *workList, s status.Job) (due bool, wait time.Duration) {
	due, wait = PastTTL(work.job.Policy, s, work.now)
	if !due {
		return false, wait
	}
	// A claim may be about to be retained, and a child that cannot be read may have a sidecar.
	unknown := work.seen.blind() || work.seen.snapshot.Unreadable[claimKind] != nil
	return !unknown && len(work.resources.update) == 0 && work.cleanUp.sidecarGrace == 0, work.cleanUp.sidecarGrace
}

// needsLiveRead reports whether a plan rests on something that a cache may have wrong.
func needsLiveRead(work *workList, plan Plan) bool {
	if work.needsLiveRead || len(work.resources.lost) > 0 || len(work.markings) > 0 {
		return true
	}
	// After an edit, new pods get new values only if they have no peer. A cache may lack a
	// peer, or show one that has gone, unless status vouches for it.
	job := work.seen.job
	if len(plan.Create) == 0 || job.Owner.Generation <= 1 || job.Status.StartTime == nil {
		return false
	}
	for at, slot := range work.slotsWhere(hasWantedChild) {
		if slot.Created() && work.child(slot).isPeer() && job.isListed(work.roles[at.role].Name, at.index) {
			return false
		}
	}
	return true
}

// nextTimer is the time until the next deadline, replacement, forced deletion or plugin's
// request, or zero for none.
func nextTimer(work *workList, final *jobState) time.Duration {
	var next time.Duration
	may := final.mode.may()
	if may.finish {
		_, untilDeadline := PastDeadline(final.job.Policy, withClock(final.job), final.now)
		_, untilStartupDeadline := pastStartupDeadline(final)
		_, untilInvalidLimit := pastInvalidLimit(final)
		next = limits.Sooner(limits.Sooner(untilDeadline, untilStartupDeadline), untilInvalidLimit)
	}
	next = limits.Sooner(next, work.untilForced)
	next = limits.Sooner(next, limits.Sooner(work.cleanUp.wait, work.untilHalfDeleted))
	if len(work.markings) > 0 {
		next = limits.Sooner(next, unmarkedRecheck)
	}
	if may.followSpec {
		next = limits.Sooner(next, limits.Sooner(nextStopCheck(final), work.seen.rollCallWait))
	}
	if may.start {
		next = limits.Sooner(next, nextStartCheck(final))
		for _, slot := range final.slotsWhere(isDelayed) {
			at, _ := slot.NotBefore()
			next = limits.Sooner(next, at.Sub(final.now))
		}
	}
	_, untilHoldEnds := holdOf(&work.wiredState)
	next = limits.Sooner(next, limits.Sooner(untilHoldEnds, work.seen.monitored.wait))
	for _, wiring := range work.wirings {
		next = limits.Sooner(next, wiring.RequeueAfter)
	}
	return next
}

func isDelayed(slot *ledger.Slot) bool {
	_, delayed := slot.NotBefore()
	return delayed
}
