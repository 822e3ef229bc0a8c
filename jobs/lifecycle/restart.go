package lifecycle

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// restart retires the replicas that the causes restart. The state that says so is the one that counts
// them, which is why no incident is counted twice. It returns the cause that names the restart.
func (j *job) restart(found assessment) *policy.Incident {
	var made headway
	var restarted []place
	inPlace := j.spec.RestartInPlace && slices.ContainsFunc(found.causes, restartsPeers)
	if inPlace {
		restarted = j.restartedBy(found.causes)
		made = j.headwayOf(restarted)
	}
	for _, incident := range found.incidents {
		if incident.Result.Outcome != pods.Disruption {
			j.roles[j.find(incident.Role)].failures++
		}
	}
	j.retireFor(found.causes, made.worked)
	if inPlace {
		j.keep(restarted, found.causes, made)
	}

	j.state.Recoveries = int32(min(int64(j.state.Recoveries)+int64(len(found.causes)), limits.Count))
	if j.restarts > j.stored.Restarts {
		j.state.PeerLostTime = nil
	} else if !found.peerLost.IsZero() {
		j.state.PeerLostTime = wholeSeconds(found.peerLost)
	}

	// The first cause that restarts more than itself names the restart, or else the first.
	named := &found.causes[max(slices.IndexFunc(found.causes, restartsPeers), 0)]
	if !j.spec.Suspend {
		j.state.enter(status.Restarting, named.Verdict.Reason(), named.Describe(), j.now)
	}
	return named
}

func restartsPeers(incident policy.Incident) bool {
	return incident.Verdict.Action == policy.RestartJob || incident.Verdict.Action == policy.RestartRole
}

// retireFor carries out the causes' verdicts. A role or a job that has worked since its last
// restart is in no crash loop, and does not back off.
func (j *job) retireFor(causes []policy.Incident, worked bool) {
	streaks := j.streaks()
	for _, cause := range causes {
		at := place{j.find(cause.Role), cause.Index}
		var notBefore time.Time
		if !worked || !restartsPeers(cause) {
			notBefore = j.retryTime(streaks.add(at, restartsPeers(cause)))
		}
		switch cause.Verdict.Action {
		case policy.RestartJob:
			j.restartJob(notBefore)
		case policy.RestartRole:
			j.restartRole(&j.roles[at.role], notBefore)
		default:
			j.slot(at).retire()
			j.slot(at).delay(notBefore)
		}
	}
	j.state.Streak = streaks.store()
}

// restartRole begins the next attempt of every index of a role, finished ones included.
func (j *job) restartRole(role *roleSlots, notBefore time.Time) {
	for i := range role.slots {
		if s := &role.slots[i]; s.wanted || s.stage == succeeded {
			s.retire()
		}
	}
	j.runAgain(role, notBefore)
}

// restartJob is restartRole for every role, after which each waits for its turn again.
func (j *job) restartJob(notBefore time.Time) {
	j.restarts++
	for _, s := range j.all() {
		s.retire()
	}
	for i := range j.roles {
		j.roles[i].started = false
		j.runAgain(&j.roles[i], notBefore)
	}
}

func (j *job) runAgain(role *roleSlots, notBefore time.Time) {
	role.draining = role.listed && !j.spec.OverlapAttempts
	for i := range role.slots {
		s := &role.slots[i]
		s.stage = pending
		s.notBefore = 0
		if s.wanted {
			s.delay(notBefore)
		}
	}
}

// endDraining ends the wait for an old attempt once no role that waits has a replica of that
// attempt left, but for those that are kept and have stopped. It reports whether it has.
func (j *job) endDraining() bool {
	// A suspension is recorded at once, and the next step makes sure that nothing is left.
	justSuspended := j.isSuspended() && j.stored.Phase != status.Suspended
	leaving := func(stray Member) bool { return stray.Standing == Duplicate && stray.Replica.Deleting }
	if justSuspended || !j.isDraining() || slices.ContainsFunc(j.strays, leaving) {
		return false
	}
	for at, s := range j.all() {
		if s.isRetired() && j.roles[at.role].draining && !j.hasStopped(at) && !j.isLeavingSpare(at) {
			return false
		}
	}
	for role := range j.roles {
		if j.roles[role].draining {
			j.assignRanks(role)
		}
		j.roles[role].draining = false
	}
	return true
}

// retireOutdated retires the replicas that the caller wants made anew. A caller that finds each
// replacement outdated too would never stop, so repeats back off.
func (j *job) retireOutdated() []Member {
	if !j.seen.outdated {
		return nil
	}
	places := j.where(func(s *slot) bool { return s.isUnfinished() && j.replica(s).Outdated })
	if len(places) == 0 {
		return nil
	}
	var outdated []Member
	streaks := j.streaks()
	for _, at := range places {
		if !j.isSuspended() {
			j.slot(at).delay(j.retryTime(streaks.add(at, false)))
		}
		j.slot(at).retire()
		outdated = append(outdated, j.member(at))
	}
	if !j.isSuspended() {
		j.state.Streak = streaks.store()
	}
	j.state.Outdated = min(max(j.state.Outdated, 0)+int32(len(outdated)), limits.Count)
	return outdated
}
