package lifecycle

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// A restart in place retires replicas as any restart does, and lists those that it keeps in the
// same state. A kept replica is not deleted. Its supervisor is told to stop, and once the old
// attempt has gone the replica is given the new one, where another would be created.

// silentWork is how long a program that prints nothing must run to be taken to have worked.
const silentWork = 10 * time.Minute

// headway is how far the attempt that a restart ends has come.
type headway struct {
	// worked is set if it got further than the one before.
	worked bool
	// step is what the next attempt must pass.
	step int64
}

// restartsRole reports whether any of the causes restarts every replica of a role.
func restartsRole(causes []policy.Incident, role string) bool {
	return slices.ContainsFunc(causes, func(cause policy.Incident) bool {
		return cause.Verdict.Action == policy.RestartJob || (cause.Verdict.Action == policy.RestartRole && cause.Role == role)
	})
}

// restartedBy lists the supervised replicas of the roles that the causes are about to restart.
func (j *job) restartedBy(causes []policy.Incident) []place {
	places := j.where(func(s *slot) bool { return s.inPlay() && j.replica(s).Process != nil })
	return slices.DeleteFunc(places, func(at place) bool { return !restartsRole(causes, j.roles[at.role].Name) })
}

// headwayOf looks at the replicas that are restarted. Where there are steps, they decide. A crash at
// the step that the job had reached before is no progress, even in new pods that know nothing of that.
func (j *job) headwayOf(restarted []place) headway {
	before := ptr.Deref(j.state.InPlace, status.InPlace{}).Step
	var step int64
	var stepped, steppedFurther, printedNews, ranLong bool
	for _, at := range restarted {
		process := j.replica(j.slot(at)).Process
		started := process.Activity.Started
		ranLong = ranLong || (!started.IsZero() && j.now.Sub(started) >= silentWork)
		printedNews = printedNews || process.Worked
		if !process.Activity.Step.IsZero() {
			stepped = true
			steppedFurther = steppedFurther || process.Worked
			step = max(step, process.Step)
		}
	}
	switch {
	case !stepped:
		// If progress is watched, a long silence is a hang and no work.
		return headway{worked: printedNews || (ranLong && !j.spec.WatchesProgress), step: before}
	case (steppedFurther && step > before) || (ranLong && step != before):
		// The steps of a long run may be lower, as when they begin again with each epoch.
		return headway{worked: true, step: step}
	}
	return headway{step: max(step, before)}
}

// keep marks those of the replicas that a restart has just retired which can run again.
func (j *job) keep(restarted []place, causes []policy.Incident, made headway) {
	record := ptr.To(ptr.Deref(j.state.InPlace, status.InPlace{}))
	j.state.InPlace = record
	record.Step = made.step
	var inPlace bool
	inPlace, record.Fruitless = policy.InPlace(record.Fruitless, made.worked)
	if !inPlace {
		for _, at := range j.where((*slot).isKept) {
			j.slot(at).kept = !restartsRole(causes, j.roles[at.role].Name)
		}
		return
	}

	added := false
	for _, at := range restarted {
		r := j.replica(j.slot(at))
		// A pod that has not started has no supervisor to say that it will not.
		if (r.Process.Heard || r.Ready || j.isSpare(at)) && r.canRunAgain() && j.reuse(at, causes) != Replace {
			j.slot(at).kept = true
			added = true
		}
	}
	if !added || j.mustReplaceAll(causes) {
		return
	}
	record.Restarts = min(record.Restarts+1, limits.Count)
	if j.endsRendezvous() {
		record.Rendezvous = min(record.Rendezvous+1, limits.Count)
	}
}

// canRunAgain reports whether a replica could run another attempt. A failure of its processes is no obstacle.
func (r *Replica) canRunAgain() bool {
	if r.Process == nil || r.Process.Leaving || r.Process.NeedsNewPod || (r.Result != nil && !r.podIsSound) {
		return false
	}
	return !r.Deleting && !r.Gone && !r.Suspended && !r.Damaged && !r.stoppedInHold && !r.nodeFailed()
}

func (j *job) reuse(at place, causes []policy.Incident) Reuse {
	if j.spec.Overrides.Reuse == nil {
		return Keep
	}
	return j.spec.Overrides.Reuse(j.member(at), causes)
}

func (j *job) mustReplaceAll(causes []policy.Incident) bool {
	return slices.ContainsFunc(j.where((*slot).isKept), func(at place) bool { return j.reuse(at, causes) == ReplaceAll })
}

// endsRendezvous reports whether no replica that runs on has a rendezvous, which the restarted ones would have to share.
func (j *job) endsRendezvous() bool {
	has := j.spec.Overrides.HasRendezvous
	return !slices.ContainsFunc(j.where((*slot).isUnfinished), func(at place) bool { return has == nil || has(j.member(at)) })
}

// dropUnfitKept gives up the kept replicas that cannot run again after all, or that have not
// stopped in time. They are then deleted as any retired replica is.
func (j *job) dropUnfitKept(causes []policy.Incident) {
	if j.state.InPlace == nil {
		return
	}
	kept := j.where((*slot).isKept)
	if j.state.Finished() || j.isSuspended() {
		for _, at := range kept {
			j.slot(at).kept = false
		}
		return
	}
	if !j.mode.may().followSpec {
		return
	}
	dropAll := !j.spec.RestartInPlace || j.mustReplaceAll(causes)
	for _, at := range kept {
		s := j.slot(at)
		left, awaited := j.untilStopLimit(at)
		if dropAll || !s.wanted || !j.replica(s).canRunAgain() || j.reuse(at, causes) != Keep || (awaited && left <= 0) {
			s.kept = false
			// A cache may not show that it has been given the new attempt already.
			j.needsFreshReplicas = true
		}
	}
}

// hasStopped reports whether an index's replica is kept, and has nothing left of an earlier attempt.
func (j *job) hasStopped(at place) bool {
	s := j.slot(at)
	if !s.kept {
		return false
	}
	if j.isSpare(at) {
		return j.untilSpareAnswers(s) == 0
	}
	return j.replica(s).Process.confirms(s.attempt)
}

// confirms reports whether every supervisor has said that nothing from before an attempt is left.
func (p *Process) confirms(attempt int32) bool { return p != nil && p.Stopped && p.Attempt == attempt }

// untilStopLimit is the time that a kept replica has left to stop, if the job waits for that.
// It runs from when the hub had the order, so an operator's outage is not held against the replica.
func (j *job) untilStopLimit(at place) (left time.Duration, awaited bool) {
	s := j.slot(at)
	if j.isSpare(at) {
		left = j.untilSpareAnswers(s)
		return left, left > 0 && j.roles[at.role].draining
	}
	process := j.replica(s).Process
	if !j.roles[at.role].draining || process == nil || process.Attempt != s.attempt || process.Stopped {
		return 0, false
	}
	return process.Since.Add(process.Grace + policy.StopLimit).Sub(j.now), true
}
