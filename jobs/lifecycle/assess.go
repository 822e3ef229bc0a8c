package lifecycle

import (
	"fmt"
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// An assessment is what has gone wrong, and whether the job has ended.
type assessment struct {
	// incidents are the current replicas that have failed, been disrupted or been lost.
	incidents []policy.Incident
	// causes are the incidents that are charged, likeliest first cause first.
	causes []policy.Incident
	// replicaLost is set if an incident rests on a replica's absence.
	replicaLost bool
	// peerLost is when a coupled role last lost a replica, in this step or before, or zero.
	peerLost time.Time
	// At most one of succeeded and fatal is set.
	succeeded bool
	fatal     *policy.Fatal
	// mistake is a failure rule that cannot be used.
	mistake error
}

// assess finds the incidents, their root causes, passed deadlines and success. It changes nothing.
//
// When success and failure are seen together, the earlier wins. On a tie, success beats a
// replica's failure, and a deadline beats success.
func (j *job) assess() (found assessment) {
	may := j.mode.may()
	if !may.finish {
		return found
	}
	var failure *policy.Fatal
	if may.followSpec {
		judge := &judge{job: j}
		found.incidents, found.replicaLost = j.findIncidents(judge)
		found.incidents, found.peerLost = j.excuseCrashes(found.incidents, judge)
		found.causes = policy.RootCauses(found.incidents)
		found.mistake = judge.mistake
		failure = policy.FirstFatal(j.state.counts(), found.causes, j.spec.Limits)
		if !slices.ContainsFunc(found.incidents, isExcused) {
			failure = earlier(failure, j.pastRestartLimit())
		}
	}
	deadline := j.passedDeadline()
	at, rulesHold := j.successTime()
	// The likeliest first cause need not be the earliest.
	failsFirst := func(cause policy.Incident) bool {
		return cause.Verdict.Action == policy.FailJob && cause.Result.Time.Before(at)
	}
	failedFirst := failure != nil && (failure.Time.Before(at) || slices.ContainsFunc(found.causes, failsFirst))
	tooLate := deadline != nil && !at.Before(deadline.Time)
	found.succeeded = rulesHold && !j.spec.Doubts.Incomplete && !failedFirst && !tooLate && !j.mayUndoSuccess(at, found.causes)
	if found.succeeded {
		found.causes = slices.DeleteFunc(found.causes, func(cause policy.Incident) bool { return !cause.Result.Time.Before(at) })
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
func (j *job) mayUndoSuccess(at time.Time, causes []policy.Incident) bool {
	if j.rollCallWait > 0 {
		return true
	}
	if !j.mode.may().followSpec {
		return slices.ContainsFunc(j.replicas, func(r Replica) bool { return r.hasIncident() })
	}
	return slices.ContainsFunc(causes, func(cause policy.Incident) bool { return restartsPeers(cause) && cause.Result.Time.Before(at) })
}

// findIncidents lists what has gone wrong, by role and index.
func (j *job) findIncidents(judge *judge) (incidents []policy.Incident, replicaLost bool) {
	if !j.seen.results && len(j.lost) == 0 {
		return nil, false
	}
	for at, s := range j.all() {
		switch {
		case !s.wanted || s.stage != created || j.isSpare(at):
		case s.shows.incident && s.isValid():
			incidents = append(incidents, judge.incident(at, *j.replica(s).Result))
		// A suspension deletes the replicas, so one that is missing then is no loss.
		case s.isLost() && (!j.spec.Suspend || j.roles[at.role].SuspendsInPlace):
			replicaLost = true
			incidents = append(incidents, judge.incident(at, pods.Result{Outcome: pods.Disruption, Reason: pods.ReasonDeleted}))
		}
	}
	return incidents, replicaLost
}

// pastRestartLimit returns the job's failure if the container restarts of its current
// replicas reach the limit on failures. It names the replica that has restarted most.
func (j *job) pastRestartLimit() *policy.Fatal {
	limit := j.spec.Limits.Failures
	if limit == nil || !j.seen.trouble {
		return nil
	}
	var worst place
	var most int32
	var restarts int64
	// Each restart of a coupled replica has restarted all of its peers' containers too.
	var shared int32
	for _, at := range j.where((*slot).isTroubled) {
		if j.couples(j.roles[at.role].Name, at.index) {
			shared = max(shared, j.replica(j.slot(at)).Trouble.Restarts)
		}
	}
	for _, at := range j.where((*slot).isTroubled) {
		if j.roles[at.role].Optional {
			continue
		}
		own := j.replica(j.slot(at)).Trouble.Restarts
		restarts += int64(max(own-shared, 0))
		if own > most {
			worst = at
			most = own
		}
	}
	restarts += int64(shared)
	if !policy.RestartsReachLimit(limit, restarts) {
		return nil
	}
	r := j.replica(j.slot(worst))
	message := j.nameOf(worst)
	if r.Node != "" {
		message += " on node " + r.Node
	}
	message += " keeps failing"
	if r.Trouble.Waiting != "" {
		message += " (" + r.Trouble.Waiting + ")"
	} else if r.Trouble.LastCrash != nil {
		message += " (" + r.Trouble.LastCrash.Describe("it last") + ")"
	}
	message += fmt.Sprintf("; container restarts (%d) reach the backoff limit of %d", restarts, *limit)
	return &policy.Fatal{Time: j.now, Reason: status.ReasonBackoffLimitExceeded, Message: message}
}

// earlier returns the one with the earlier time, and a on a tie. Either may be nil.
func earlier(a, b *policy.Fatal) *policy.Fatal {
	if a == nil || (b != nil && b.Time.Before(a.Time)) {
		return b
	}
	return a
}

// until returns the causes up to the last that had begun by a job's end, less any that has only lost a peer
// to the first. What comes after the end is not charged.
func until(causes []policy.Incident, end time.Time) []policy.Incident {
	for len(causes) > 0 {
		last := causes[len(causes)-1].Result
		if !last.Time.After(end) && (len(causes) == 1 || last.Symptom != pods.LostPeer) {
			break
		}
		causes = causes[:len(causes)-1]
	}
	return causes
}
