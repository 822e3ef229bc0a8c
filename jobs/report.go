package jobs

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/status"
)

// pluginRetry is the wait after a plugin's error or a failed read, which no watch may report the end of.
const pluginRetry = 10 * time.Second

// A planner is Decide's last stage. It has the results of the earlier ones, and changes none of them.
type planner struct {
	seen  *reading
	next  *stepped
	wired wirings
	work  *workList
}

// plan spends the write budget, builds the children that fit, and derives the conditions, the
// events and the next wake-up.
func plan(seen *reading, next *stepped, wired wirings) (Plan, error) {
	p := planner{seen: seen, next: next, wired: wired, work: listWork(seen, next, wired)}
	before, job := seen.job.Status, next.job
	if len(p.work.resources.newKinds) > 0 {
		job.Status.ResourceKinds = slices.Concat(before.ResourceKinds, p.work.resources.newKinds)
	}
	result, buildErr := p.writesWithinBudget(job)
	fault := cmp.Or(seen.fault, wired.err, p.work.resources.err, buildErr)
	if !seen.snapshot.Live && p.needsLiveRead(result) {
		return Plan{NeedLive: true, Missing: append(missingChildren(next), p.work.resources.lost...), Status: before}, nil
	}

	job.Status = p.withConditions(job.Status, result.hasWrites(), fault)
	s := withLastCrash(next.unsettled, before, stored.WithGenerations(before, job.Status, ownStates))
	s, untilProgress := withProgress(next, before, s)
	result.Status = p.withDispensable(s)
	result.Incidents = next.out.Incidents
	result.Events = append(eventsBetween(job, before, result.Status), slices.Concat(outdatedEvents(next), spareEvents(next))...)

	var untilTTL time.Duration
	result.DeleteJob, untilTTL = p.mayDeleteJob(result.Status)
	for _, wait := range [...]time.Duration{untilTTL, untilProgress, untilStallEnds(job, next.now), p.nextTimer()} {
		result.RequeueAfter = limits.Sooner(result.RequeueAfter, wait)
	}
	fault = cmp.Or(fault, seen.monitored.err)
	if fault != nil || job.Unresolved != nil || len(seen.snapshot.Unreadable) > 0 {
		result.RequeueAfter = limits.Sooner(result.RequeueAfter, pluginRetry)
	}
	result.More = result.More || next.out.Again
	return result, fault
}

// mayDeleteJob is PastTTL for a job whose deletion must cost no data.
func (p planner) mayDeleteJob(s status.Job) (due bool, wait time.Duration) {
	due, wait = PastTTL(p.seen.job.Policy, s, p.next.now)
	if !due {
		return false, wait
	}
	// A claim may be about to be retained, and a child that cannot be read may have a sidecar.
	unknown := p.seen.blind() || p.seen.snapshot.Unreadable[claimKind] != nil
	grace := p.next.out.SidecarGrace
	return !unknown && len(p.work.resources.update) == 0 && grace == 0, grace
}

// needsLiveRead reports whether a plan rests on something that a cache may have wrong.
func (p planner) needsLiveRead(result Plan) bool {
	if p.next.out.Need != nil || len(p.work.resources.lost) > 0 || len(p.work.markings) > 0 {
		return true
	}
	// After an edit, new pods get new values only if they have no peer. A cache may lack a
	// peer, or show one that has gone, unless status vouches for it.
	job := p.seen.job
	if len(result.Create) == 0 || job.Owner.Generation <= 1 || job.Status.StartTime == nil {
		return false
	}
	for m := range p.next.members() {
		if m.isUnfinished() && m.child.isPeer() && job.isListed(m.Role, m.Index) {
			return false
		}
	}
	return true
}

// nextTimer is the time until the next deadline, replacement, forced deletion or plugin's
// request, or zero for none.
func (p planner) nextTimer() time.Duration {
	next := p.next
	waits := []time.Duration{next.out.After, p.work.wait, p.seen.monitored.wait}
	if len(p.work.markings) > 0 {
		waits = append(waits, unmarkedRecheck)
	}
	if next.mayStart() {
		waits = append(waits, nextStartCheck(next.unsettled, next.now))
	}
	if hold := p.wired.hold(next); hold != nil {
		waits = append(waits, next.out.State.HoldTime.Add(hold.Limit).Sub(next.now))
	}
	for _, wiring := range p.wired.all {
		waits = append(waits, wiring.RequeueAfter)
	}
	var soonest time.Duration
	for _, wait := range waits {
		soonest = limits.Sooner(soonest, wait)
	}
	return soonest
}
