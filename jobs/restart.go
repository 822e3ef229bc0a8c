package jobs

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/status"
)

// restart retires the children that the causes restart. It returns the status that says so,
// which is the one that counts them: that is why no incident is counted twice.
//
// A role or a job that has worked since its last restart is in no crash loop, and does not back off.
func restart(edit ledger.Editor, found assessment, s status.Job, worked bool) status.Job {
	job, now := found.seen.job, found.seen.now
	for _, incident := range found.incidents {
		if incident.Result.Outcome != Disruption {
			edit.CountFailed(edit.Find(incident.Role))
		}
	}

	streaks := edit.Streaks(s.Streak, now)
	drain := !job.Policy.OverlapAttempts
	for _, cause := range found.causes {
		role := edit.Find(cause.Role)
		var notBefore time.Time
		if !worked || !restartsPeers(cause) {
			notBefore = retryTime(job, streaks.Add(role, cause.Index, restartsPeers(cause)), now)
		}
		switch cause.Verdict.Action {
		case RestartJob:
			edit.RestartJob(notBefore, drain)
		case RestartRole:
			edit.RestartRole(role, notBefore, drain)
		default:
			edit.Retire(role, cause.Index, notBefore)
		}
	}
	s.Streak = streaks.Store()
	if edit.Restarts() > s.Restarts {
		s.PeerLostTime = nil
	} else if !found.peerLost.IsZero() {
		s.PeerLostTime = new(wholeSeconds(found.peerLost))
	}
	s.Restarts = edit.Restarts()
	if job.Policy.Suspend {
		return s
	}

	// The condition names the first cause that restarts more than itself, or else the first.
	named := found.causes[max(slices.IndexFunc(found.causes, restartsPeers), 0)]
	reason := string(named.Verdict.Action)
	if !named.Verdict.Counted {
		reason += "Uncounted"
	}
	return s.Enter(status.Restarting, reason, named.Describe(), now)
}

// oldAttemptHasGone reports whether some role waits for an old attempt, and no such role
// has a child of one left, but for those that are kept and have stopped.
func oldAttemptHasGone(state *jobState) bool {
	roles := state.ledger.Roles()
	if !slices.ContainsFunc(roles, func(role ledger.Role) bool { return role.Draining() }) {
		return false
	}
	for at := range state.slotsWhere((*ledger.Slot).HasRetiredChild) {
		if roles[at.role].Draining() && !state.hasStopped(at) {
			return false
		}
	}
	return true
}
