package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/status"
)

// hasBegun is false for a job that has never been valid, and so has nothing to suspend.
func (j *job) hasBegun() bool {
	return j.state.Phase != "" || j.state.StartTime != nil || len(j.replicas) > 0
}

// isSuspended reports whether the job's replicas are to be stopped. It is for use once the state has advanced.
func (j *job) isSuspended() bool {
	return j.mode.may().suspend && j.spec.Suspend && j.state.Phase == status.Suspended
}

// suspend has every role wait for its turn again. Unless a role suspends in place, it also retires
// its replicas and forgets their successes, so that each index starts anew. No role starts before all of those have gone.
func (j *job) suspend() {
	// Suspension clears the start time, so this is true only on the way in.
	mayHaveReplicas := j.state.StartTime != nil
	drain := !j.spec.OverlapAttempts && (mayHaveReplicas || j.has((*slot).hasReplica))
	for i := range j.roles {
		role := &j.roles[i]
		role.started = false
		if drain && !j.spec.allSuspendInPlace() {
			role.draining = role.listed
		}
	}
	for at, s := range j.all() {
		s.notBefore = 0
		if j.suspendsInPlace(&j.roles[at.role]) {
			continue
		}
		// A wanted index that shows no replica may have got one a moment ago.
		if s.stage == created || s.isCurrent() || (mayHaveReplicas && s.wanted) {
			s.retire()
		}
		s.stage = pending
	}
	j.state.PeerLostTime = nil
	j.state.enter(status.Suspended, "", "", j.now)
}

// suspendsInPlace answers for a role that the spec has lost by the roles that it still has.
func (j *job) suspendsInPlace(role *roleSlots) bool {
	return role.SuspendsInPlace || (j.spec.allSuspendInPlace() && j.spec.position(role.Name) < 0)
}

func (s *Spec) allSuspendInPlace() bool {
	return len(s.Roles) > 0 && !slices.ContainsFunc(s.Roles, func(role Role) bool { return !role.SuspendsInPlace })
}

func (j *job) resume() {
	if j.state.Phase == status.Suspended {
		j.state.enter(status.Created, "", "", j.now)
	}
}

// dropResultsInHold forgets the results that replicas have had since a hold began. A program may
// well exit with 0 once it has saved its work, which is not done.
func (j *job) dropResultsInHold() {
	j.copyReplicas()
	for i := range j.replicas {
		if r := &j.replicas[i]; r.Result != nil && (r.Result.Time.IsZero() || !r.Result.Time.Before(j.state.HoldTime.Time)) {
			r.Result = nil
			r.Ended = true
			r.stoppedInHold = true
		}
	}
}

// continueHold retires those replicas at no charge, and records whether the hold goes on.
func (j *job) continueHold() {
	if j.state.HoldTime != nil {
		for _, s := range j.all() {
			if s.stage == created && s.isValid() && j.replica(s).stoppedInHold {
				s.retire()
			}
		}
	}
	j.state.HoldTime = nil
	if j.mode == modeHolding {
		j.state.HoldTime = cmp.Or(j.stored.HoldTime, wholeSeconds(j.now))
	}
}

// holdLeft is how long the hold may still last. It is over once no replica runs.
func (j *job) holdLeft() time.Duration {
	runs := func(s *slot) bool {
		if !s.inPlay() {
			return false
		}
		r := j.replica(s)
		return j.takesPart(r) && r.Result == nil && !r.Deleting && !r.Suspended && !r.Ended
	}
	if j.state.HoldTime == nil || !j.has(runs) {
		return 0
	}
	return j.state.HoldTime.Add(j.spec.Hold).Sub(j.now)
}
