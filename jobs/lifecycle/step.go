package lifecycle

import (
	"cmp"
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// Step says what to do next about a job. Its result does not depend on the order of the replicas.
//
// An error is a mistake in the spec, or a [*DamageError]. The output then has the state as it
// was given, and nothing to do but to clean up after a job that has finished.
func Step(spec Spec, state State, replicas []Replica, now time.Time) (Output, error) {
	j, err := load(&spec, state, replicas, now)
	if err != nil {
		out := Output{State: state, View: j.view()}
		j.listCleanUp(&out)
		return out, err
	}
	found := j.assess()
	if found.mistake != nil {
		return Output{State: state, View: j.view()}, found.mistake
	}
	out := j.advance(found)
	if j.mode == modeHolding && j.holdLeft() <= 0 {
		spec.Hold = 0
		return Step(spec, state, replicas, now)
	}
	j.listWork(&out)
	out.View = j.view()
	return out, nil
}

// A job is the working copy of one step. It goes through four stages: load fills it in, assess only
// reads it, advance makes every change to its state, and listWork only reads it again.
type job struct {
	table
	spec *Spec
	// stored is the state as it was given, and state the one that is to be stored.
	stored, state State
	mode          mode
	now           time.Time
	strays        []Member
	// lost are the indexes whose replica the stored state has, and the caller has not.
	lost []place
	// ownsReplicas is set once the replicas are a copy, which may be changed.
	ownsReplicas bool
	// seen tells what the replicas have among them, so that a settled job needs few walks.
	seen traits
	// rollCallWait is how long a failure may still wait for the other supervisors, or zero.
	rollCallWait time.Duration
	// needsFreshReplicas is set once anything rests on what a cache may have wrong.
	needsFreshReplicas bool
}

// advance charges the incidents, retires replicas, suspends or ends the job, and lets roles start.
func (j *job) advance(found assessment) (out Output) {
	may := j.mode.may()
	j.needsFreshReplicas = j.needsFreshReplicas || j.restsOnCache(found)
	if may.followSpec {
		j.state.Phase = cmp.Or(j.state.Phase, status.Created)
		j.retireUnwanted()
	}
	if may.start {
		j.startInheritedRoles()
	}
	j.continueHold()

	counts := policy.Charge(j.state.counts(), found.causes...)
	j.state.Failures = counts.Failures
	j.state.Disruptions = counts.Disruptions
	out.Incidents = found.causes
	j.recordIncidents(found)
	if may.followSpec && found.fatal == nil && !found.succeeded {
		out.LostSpares = j.retireLostSpares()
	}
	if found.fatal == nil && !found.succeeded && len(found.causes) > 0 {
		out.Restart = j.restart(found)
		// The restart may have left alone the replicas that decide success.
		_, found.succeeded = j.successTime()
	}

	suspends := false
	switch {
	case found.fatal != nil || found.succeeded || j.state.Finished():
		j.finish(found)
	case may.suspend && j.spec.Suspend && j.hasBegun():
		suspends = true
		j.suspend()
	case may.start:
		j.followWorld()
		j.resume()
		j.startRoles()
	}
	j.dropUnfitKept(found.causes)

	drained := false
	if j.mode.may().followSpec {
		j.endBackoffs()
		drained = j.endDraining()
		out.Outdated = j.retireOutdated()
		j.startClock()
	}
	// A restart shows as Restarting for at least one step. While a crash waits for its cause, the phase stays as it was.
	if j.mode.may().start && out.Restart == nil && j.rollCallWait == 0 {
		j.updateRunning()
	}
	j.followLoss()
	j.storeTable(suspends)

	// A replica that is to be stopped may only have lost its labels, and no later step would look for it.
	stops := (suspends && (!may.followSpec || j.spec.OverlapAttempts)) || (j.state.Finished() && !j.stored.Finished())
	if j.needsFreshReplicas || drained || (stops && !j.spec.Doubts.Blind && len(j.lost) > 0) {
		out.Need = j.need(drained)
	}
	out.State = j.state
	out.Again = (out.Restart != nil && j.mode.may().start) || (j.stored.HoldTime != nil && j.state.HoldTime == nil)
	return out
}

// restsOnCache reports whether an assessment could be wrong because a cache is behind.
func (j *job) restsOnCache(found assessment) bool {
	// A supervisor may tell of a crash before the cache shows the peer's disruption that caused it.
	if found.replicaLost || (j.seen.soundPods && len(found.causes) > 0) {
		return true
	}
	// A restart in place relabels a replica. If the cache still shows the old attempt, it must not be deleted.
	return j.stored.InPlace != nil && j.has(func(s *slot) bool { return s.isRetired() && (s.stage == created || s.stage == succeeded) })
}

// need names the lost replicas. If a wait for an old attempt has ended, any index may still have one.
func (j *job) need(drained bool) *Need {
	lost := j.lost
	if drained {
		lost = j.where(func(s *slot) bool { return !s.hasReplica() })
	}
	need := &Need{}
	for _, at := range lost {
		if !j.slot(at).hasReplica() {
			need.Missing = append(need.Missing, j.member(at))
		}
	}
	return need
}

// storeTable puts the table in the state.
func (j *job) storeTable(suspends bool) {
	j.state.Restarts = j.restarts
	j.state.Roles = j.store()
	if j.spec.Doubts.Blind {
		j.state.Roles = withCountsOf(j.stored.Roles, j.state.Roles)
	}
	if j.state.InPlace != nil && (!j.spec.Doubts.Blind || suspends || j.state.Finished()) {
		j.state.InPlace = ptr.To(*j.state.InPlace)
		j.state.InPlace.Kept = j.storeKept()
	}
}

func (j *job) nameOf(at place) string {
	role, s := j.roles[at.role].Name, j.slot(at)
	switch {
	case j.spec.Overrides.Name != nil:
		return j.spec.Overrides.Name(role, at.index)
	case s.hasReplica() && j.replica(s).ID != "":
		return j.replica(s).ID
	}
	return fmt.Sprintf("%s-%d", role, at.index)
}
