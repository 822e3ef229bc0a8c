package jobs

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// An assessment is the second stage's result: what has gone wrong, and whether the job has ended.
type assessment struct {
	seen *observation
	// incidents are the current children that have failed, been disrupted or been lost.
	incidents []policy.Incident
	// causes are those of the incidents that are charged, earliest first.
	causes []policy.Incident
	// childLost is set if an incident rests on a child's absence from the snapshot.
	childLost bool
	// peerLost is when a coupled role last lost a replica, in this pass or before, or zero.
	peerLost time.Time
	// At most one of succeeded and fatal is set.
	succeeded bool
	fatal     *policy.Fatal
}

// assess finds the incidents, their root causes, passed deadlines and success. It changes nothing.
//
// When success and failure are seen together, the earlier wins. On a tie, success beats a
// replica's failure, and a deadline beats success.
func assess(seen *observation) assessment {
	found := assessment{seen: seen}
	may := seen.mode.may()
	if !may.finish {
		return found
	}
	var failure *policy.Fatal
	if may.judge {
		found.incidents, found.childLost = findIncidents(seen)
		found.incidents, found.peerLost = withCrashesExcused(seen, found.incidents)
		found.causes = policy.RootCauses(found.incidents)
		failure = policy.FirstFatal(countsOf(seen.job.Status), found.causes, seen.job.Policy.limits())
		if !slices.ContainsFunc(found.incidents, isExcused) {
			failure = earlier(failure, pastRestartLimit(seen))
		}
	}
	deadline := passedDeadline(&seen.jobState)

	at, rulesHold := policy.Succeeded(seen.job.successRules(), seen.progress()...)
	failedFirst := failure != nil && failure.Time.Before(at)
	tooLate := deadline != nil && !at.Before(deadline.Time)
	// An unresolved job may lack some of its roles.
	found.succeeded = rulesHold && seen.job.Unresolved == nil && !failedFirst && !tooLate && !found.mayUndoSuccess(at)
	if found.succeeded {
		found.causes = until(found.causes, at.Add(-time.Nanosecond))
		return found
	}
	found.fatal = earlier(failure, deadline)
	if found.fatal != nil {
		found.causes = until(found.causes, found.fatal.Time)
	}
	return found
}

// mayUndoSuccess reports whether something that came before a success could take it back:
// a restart of a role or the job, or any incident in a mode that judges none.
func (a assessment) mayUndoSuccess(at time.Time) bool {
	if a.seen.rollCallWait > 0 {
		return true
	}
	if !a.seen.mode.may().judge {
		return slices.ContainsFunc(a.seen.children, func(child Child) bool { return summaryOf(&child).Incident })
	}
	return slices.ContainsFunc(a.causes, func(cause policy.Incident) bool {
		return restartsPeers(cause) && cause.Result.Time.Before(at)
	})
}

func restartsPeers(incident policy.Incident) bool {
	return incident.Verdict.Action == RestartJob || incident.Verdict.Action == RestartRole
}

// findIncidents lists what has gone wrong, by role and index.
func findIncidents(seen *observation) (incidents []policy.Incident, childLost bool) {
	// A suspension deletes the children, so one that is missing is no loss.
	missingIsLost := !seen.job.Policy.Suspend || seen.kind.Suspend != nil
	hasIncident := func(slot *ledger.Slot) bool {
		if !slot.Desired() || !slot.Created() {
			return false
		}
		return (slot.LostChild() && missingIsLost) || (slot.Child().Incident && slot.HasValidChild())
	}

	var judge func(Child) Verdict
	for at, slot := range seen.slotsWhere(hasIncident) {
		role := seen.roles[at.role].Name
		child := Child{Role: role, Index: at.index, Attempt: slot.Attempt(), Ended: true, Result: &Result{Outcome: Disruption, Reason: pods.ReasonDeleted}}
		if slot.LostChild() {
			childLost = true
		} else {
			child = *seen.child(slot)
		}
		if judge == nil {
			judge = judgeOf(seen.job)
		}
		incidents = append(incidents, incidentOf(seen, at, *child.Result, judge(child)))
	}
	return incidents, childLost
}

// incidentOf gives an incident whose time is not known the time of the pass.
func incidentOf(seen *observation, at place, result Result, verdict Verdict) policy.Incident {
	result.Time = cmp.Or(result.Time, seen.now)
	return policy.Incident{Name: seen.childName(at), Role: seen.roles[at.role].Name, Index: at.index, Result: result, Verdict: verdict}
}

// earlier returns the one with the earlier time, and a on a tie. Either may be nil.
func earlier(a, b *policy.Fatal) *policy.Fatal {
	if a == nil || (b != nil && b.Time.Before(a.Time)) {
		return b
	}
	return a
}

// until returns the causes up to and including a time. What comes after a job's end is not charged.
func until(causes []policy.Incident, end time.Time) []policy.Incident {
	after := slices.IndexFunc(causes, func(cause policy.Incident) bool { return cause.Result.Time.After(end) })
	if after < 0 {
		return causes
	}
	return causes[:after]
}
