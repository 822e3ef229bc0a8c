package jobs

import (
	"cmp"
	"maps"
	"time"

	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// A nextState is the third stage's result: the job with its counts, attempts and outcome
// as they are to be stored.
type nextState struct {
	jobState
	seen *observation
	// restarted is set if an incident has been dealt with by a restart.
	restarted bool
	// suspended is set if the job's children are to be stopped.
	suspended bool
	// causes are the incidents that have been charged.
	causes []policy.Incident
	// drained is set if a wait for an old attempt has ended.
	drained bool
	// needsLiveRead is set if any of this rests on something's absence from the snapshot.
	needsLiveRead bool
}

// transition charges incidents, retires children, suspends the job and lets roles start.
func transition(found assessment) nextState {
	seen := found.seen
	may := seen.mode.may()
	edit := seen.ledger.Edit()
	next := nextState{jobState: seen.jobState, seen: seen, causes: found.causes}
	next.needsLiveRead = seen.scaleDownNeedsLiveRead || found.childLost || seen.monitored.found
	// A supervisor may tell of a crash before the cache shows the peer's disruption that caused it.
	next.needsLiveRead = next.needsLiveRead || (len(seen.heldResults) > 0 && len(found.causes) > 0)
	next.ledger = edit.Ledger

	s := seen.job.Status
	s.ObservedGeneration = seen.job.Owner.Generation
	if may.followSpec {
		s = accepted(seen, s)
		edit.RetireUndesired()
	}

	retireStoppedInHold(edit, seen)
	s.HoldTime = nil
	if seen.mode == modeHolding {
		s.HoldTime = cmp.Or(seen.job.Status.HoldTime, new(wholeSeconds(seen.now)))
	}

	counts := policy.Charge(countsOf(s), found.causes...)
	s.Failures, s.Disruptions = counts.Failures, counts.Disruptions
	for _, cause := range found.causes {
		if !cause.Excused {
			s.LastFailure = laterFailure(s.LastFailure, cause.Name, cause.Result)
		}
	}
	s = withBadNodes(s, seen, found.causes)
	succeeded := found.succeeded
	if found.fatal != nil {
		s = s.Enter(status.Failed, found.fatal.Reason, found.fatal.Message, seen.now)
	} else if !succeeded && len(found.causes) > 0 {
		var made headway
		if seen.job.Policy.RestartInPlace {
			made = headwayOf(seen, found.causes)
		}
		s = restart(edit, found, s, made.worked)
		s.Recoveries = int32(min(recoveriesOf(seen.job.Status)+int64(len(found.causes)), limits.Count))
		s = next.keepSoundChildren(s, made)
		next.restarted = true
		// The restart may have left alone the replicas that decide success.
		_, succeeded = policy.Succeeded(seen.job.successRules(), next.progress()...)
	}
	if succeeded {
		s = seen.job.enter(s, status.Succeeded, "has succeeded", seen.now)
	}

	switch {
	case s.Finished():
		next.mode = modeFinished
		s.HoldTime = nil
		s = withCompletionTime(s, seen.now)
		recordEnd(edit, &next.jobState)
		if found.fatal != nil {
			retireDeclared(edit, found)
		}
		if succeeded && seen.kind.Suspend == nil {
			recordStoppedAsSucceeded(edit, &next.jobState)
		}
	case may.suspend && seen.job.Policy.Suspend && hasBegun(s, seen.children):
		next.suspended = true
		s = suspend(edit, seen, s)
	case may.start:
		if s.Is(status.Suspended) {
			s = seen.job.backToCreated(s, seen.job.reason(resumed), seen.now)
		}
		startRolesWithChildren(edit, seen)
		startRoles(edit, &next.jobState)
	}
	next.dropUnsoundKept(s)
	if next.mode.may().followSpec {
		edit.EndDelaysUntil(seen.now)
		// A suspension is recorded at once, and the next pass makes sure that nothing is left.
		justSuspended := next.suspended && !seen.job.Status.Is(status.Suspended)
		if !justSuspended && oldAttemptHasGone(&next.jobState) {
			// A cache may simply not have seen one of its children yet.
			next.needsLiveRead = true
			next.drained = true
			edit.EndDraining()
		}
	}

	// A child that is to be stopped may only have lost its labels, and no later pass would look for it.
	stops := (next.suspended && (!may.followSpec || seen.job.Policy.OverlapAttempts)) || (s.Finished() && !seen.job.Status.Finished())
	if stops && !seen.blind() && seen.ledger.Any((*ledger.Slot).LostChild) {
		next.needsLiveRead = true
	}

	if seen.damage == nil && !finishedElsewhere(seen.job.Status) {
		s.ReplicaStatuses = edit.Store(seen.job.roleSelectorText)
	}
	if seen.blind() {
		s.ReplicaStatuses = withStoredCounts(s.ReplicaStatuses, seen.job.Status.ReplicaStatuses)
	}
	if (seen.damage == nil && !seen.blind()) || next.suspended || s.Finished() {
		s = withKept(s, &next.jobState)
	}
	// A child that status knows as current and a cache shows as retired may have been relabelled since.
	if s.InPlace != nil && seen.ledger.Any(func(slot *ledger.Slot) bool { return slot.HasRetiredChild() && (slot.Created() || slot.Succeeded()) }) {
		next.needsLiveRead = true
	}
	next.job.Status = s
	return next
}

// withStoredCounts returns the roles with the counts of children that were last stored, so
// that no queue takes children that cannot be seen for gone.
func withStoredCounts(roles, stored map[string]status.Replicas) map[string]status.Replicas {
	roles = maps.Clone(roles)
	for name, role := range roles {
		role.Active = stored[name].Active
		role.Ready = stored[name].Ready
		role.Terminating = stored[name].Terminating
		role.Suspended = stored[name].Suspended
		roles[name] = role
	}
	return roles
}

// hasBegun is false for a job that has never been valid, and so has nothing to suspend.
func hasBegun(s status.Job, children []Child) bool {
	return s.Is(status.Created) || s.StartTime != nil || len(children) > 0
}

// accepted returns the status of a job whose spec is valid: Created, and with the kind of
// its children and their addressing recorded.
func accepted(seen *observation, s status.Job) status.Job {
	if !s.Is(status.Created) {
		s = seen.job.backToCreated(s, seen.job.reason(status.Created), seen.now)
	}
	s.ChildKind = kinds.Format(seen.kind.Kind)
	s.Subdomain, s.ServicePerReplica = pinnedAddressing(seen)
	return s
}

// suspend closes every gate of the start order. If the kind of child cannot be suspended
// in place it also retires every child, so that each index starts anew once all have gone.
func suspend(edit ledger.Editor, seen *observation, s status.Job) status.Job {
	edit.EndDelays()
	s.PeerLostTime = nil
	if seen.kind.Suspend == nil {
		// Suspension clears the start time, so unseen children are retired only on the way in.
		edit.RetireAll(s.StartTime != nil)
		if !seen.job.Policy.OverlapAttempts && (s.StartTime != nil || edit.Any((*ledger.Slot).HasChild)) {
			edit.Drain()
		}
	}
	for role := range edit.Roles() {
		edit.SetStarted(role, false)
	}
	return seen.job.enter(s, status.Suspended, "is suspended", seen.now)
}

// recordEnd keeps the counts of a finished job current, and ends its waits.
func recordEnd(edit ledger.Editor, state *jobState) {
	edit.DesireStarted()
	edit.RecordObserved()
	edit.EndDelays()
	edit.EndDraining()
	hasIncident := func(slot *ledger.Slot) bool { return slot.Created() && slot.Child().Incident && slot.HasValidChild() }
	for at, slot := range state.slotsWhere(hasIncident) {
		if state.child(slot).Result.Outcome == Failure {
			edit.RecordFailed(at.role, at.index)
		}
	}
}

// recordStoppedAsSucceeded counts the pods that still run at the job's success as succeeded.
// Kubeflow does, and pipelines wait for that count. JobSet, whose children are not pods, does not.
func recordStoppedAsSucceeded(edit ledger.Editor, state *jobState) {
	for at, slot := range state.slotsWhere(isUnfinished) {
		if state.child(slot).Result == nil {
			edit.RecordSucceeded(at.role, at.index)
		}
	}
}

// withCompletionTime gives a finished status the time that another operator left out.
func withCompletionTime(s status.Job, now time.Time) status.Job {
	if s.CompletionTime != nil {
		return s
	}
	at := s.Condition(s.State()).LastTransitionTime
	if at.IsZero() {
		at = wholeSeconds(now)
	}
	s.CompletionTime = &at
	return s
}
