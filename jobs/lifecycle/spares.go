package lifecycle

import (
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// The ranks of a role with spares change only between two attempts of the whole job: after the old one
// has gone, and in the state that lets the new one begin. So no rank is held twice, and all agree on the world.

const (
	// sparePatience is how long a restart waits for a spare's supervisor to answer.
	sparePatience = 2 * time.Second
	// maxMoved bounds the state. Beyond it, a lost replica waits for its replacement.
	maxMoved = 1024
)

func (t *table) isSpare(at place) bool {
	_, hasRank := t.roles[at.role].ranks.RankOf(at.index)
	return !hasRank
}

// isLeavingSpare reports whether an index's retired replica is a spare that is not kept. It runs nothing, so no attempt waits for it.
func (t *table) isLeavingSpare(at place) bool {
	return t.slot(at).wanted && !t.slot(at).kept && t.isSpare(at)
}

// world is the number of ranks that the spec asks for.
func (r *Role) world() int32 { return r.Replicas - r.Spares }

// giveFirstRanks is for a role that has just got spares.
func (j *job) giveFirstRanks() {
	for i := range j.roles {
		if role := &j.roles[i]; role.Spares > 0 && role.ranks == nil {
			role.ranks = &status.Ranks{World: role.world()}
			// A replica that runs with a rank cannot simply become a spare.
			for index := range role.slots {
				if role.slots[index].wanted && role.slots[index].hasStarted() {
					role.ranks.World = max(role.ranks.World, int32(index)+1)
				}
			}
		}
	}
}

// followWorld restarts the job, at no charge, if an edit has changed the number of ranks or removed a replica that has one.
func (j *job) followWorld() {
	isStale := func(role roleSlots) bool { return !role.draining && role.hasStaleRanks() }
	if !slices.ContainsFunc(j.roles, isStale) {
		return
	}
	if slices.ContainsFunc(j.roles, func(role roleSlots) bool { return role.started }) || j.has((*slot).hasStarted) {
		j.restartJob(time.Time{})
		j.state.PeerLostTime = nil
		j.state.Outdated = min(max(j.state.Outdated, 0)+1, limits.Count)
	}
	for i := range j.roles {
		if isStale(j.roles[i]) {
			j.assignRanks(i)
		}
	}
}

func (r *roleSlots) hasStaleRanks() bool {
	// A queue may have taken all of its indexes away for a while.
	if r.ranks == nil || r.size() < r.world() {
		return false
	}
	isGone := func(index int32) bool { return int(index) >= len(r.slots) || !r.slots[index].wanted }
	return r.ranks.World != r.world() || slices.ContainsFunc(holdersOf(r.ranks), isGone)
}

// holdersOf lists the index of each rank.
func holdersOf(ranks *status.Ranks) []int32 {
	holders := make([]int32, ranks.World)
	for rank := range holders {
		holders[rank] = int32(rank)
	}
	for _, moved := range ranks.Moved {
		holders[moved.Rank] = moved.Index
	}
	return holders
}

// assignRanks gives each rank whose pod has gone to a spare that is ready. It is for a role in which nothing runs.
func (j *job) assignRanks(position int) {
	role := &j.roles[position]
	if role.ranks == nil || role.size() < role.world() {
		return
	}
	if role.Spares == 0 {
		role.ranks = nil
		return
	}
	holders := role.wantedIndexes()[:role.world()]
	if slices.ContainsFunc(role.slots, func(s slot) bool { return s.kept }) && !role.hasStaleRanks() {
		holders = holdersOf(role.ranks)
		ready := j.readySpares(position)
		for rank, index := range holders {
			if !role.slots[index].kept && len(ready) > 0 && len(role.ranks.Moved) < maxMoved {
				holders[rank] = ready[0]
				ready = ready[1:]
			}
		}
	}
	role.ranks = &status.Ranks{World: role.world()}
	for rank, index := range holders {
		if index != int32(rank) {
			role.ranks.Moved = append(role.ranks.Moved, status.MovedRank{Rank: int32(rank), Index: index})
		}
	}
}

// readySpares lists a role's spares whose supervisor has answered the order of the new attempt.
func (j *job) readySpares(position int) (ready []int32) {
	for index := range j.roles[position].slots {
		at := place{position, int32(index)}
		if s := j.slot(at); s.kept && j.isSpare(at) && j.replica(s).Process.confirms(s.attempt) {
			ready = append(ready, at.index)
		}
	}
	return ready
}

// untilSpareAnswers is how long a restart may still wait for a kept spare. One that has yet to start has nothing to stop.
func (j *job) untilSpareAnswers(s *slot) time.Duration {
	switch process := j.replica(s).Process; {
	case process == nil || process.confirms(s.attempt) || (!process.Heard && !process.Unreported):
		return 0
	case process.Attempt != s.attempt:
		return sparePatience
	default:
		return max(process.Since.Add(sparePatience).Sub(j.now), 0)
	}
}

// retireLostSpares replaces the spares that have ended or gone. That is no incident, but an index's repeats back off.
func (j *job) retireLostSpares() (lost []policy.Incident) {
	if (!j.seen.results && len(j.lost) == 0) || j.spec.Suspend {
		return nil
	}
	var streaks *streaks
	for at, s := range j.all() {
		isOver := s.isLost() || (s.isValid() && s.shows.incident)
		if !s.wanted || s.stage != created || !isOver || !j.isSpare(at) {
			continue
		}
		result := pods.Result{Outcome: pods.Disruption, Reason: pods.ReasonDeleted}
		if s.isLost() {
			j.needsFreshReplicas = true
		} else {
			result = *j.replica(s).Result
		}
		lost = append(lost, j.incidentOf(at, result, policy.Verdict{Action: policy.RestartReplica, Exempt: true}))
		if streaks == nil {
			streaks = j.streaks()
		}
		s.delay(j.retryTime(streaks.add(at, false)))
		s.retire()
	}
	if streaks != nil {
		j.state.Streak = streaks.store()
	}
	return lost
}

// rankProgress is a role's progress by its ranks. Its spares count for nothing.
func (j *job) rankProgress(role *roleSlots) policy.Progress {
	progress := policy.Progress{Role: role.Name, Replicas: role.ranks.World}
	for rank, index := range holdersOf(role.ranks) {
		if int(index) >= len(role.slots) || !role.slots[index].wanted {
			continue
		}
		if s := &role.slots[index]; s.stage == succeeded {
			progress.Succeeded = append(progress.Succeeded, policy.Finish{Index: int32(rank), Time: j.finishTime(s)})
		} else if s.shows.ready && s.isValid() {
			progress.Ready++
		}
	}
	return progress
}

// storeRanks returns a role's ranks with its spares listed, or nil.
func (t *table) storeRanks(position int) *status.Ranks {
	role := &t.roles[position]
	if role.ranks == nil {
		return nil
	}
	var spares, ready indexset.Builder
	for index := range role.slots {
		s := &role.slots[index]
		if !s.wanted || !t.isSpare(place{position, int32(index)}) {
			continue
		}
		spares.Add(int32(index))
		if !s.kept && !s.isUnfinished() {
			continue
		}
		if r := t.replica(s); r.Result == nil && !r.nodeFailed() && r.Process != nil && (r.Process.Heard || r.Process.Unreported) {
			ready.Add(int32(index))
		}
	}
	stored := ptr.To(*role.ranks)
	stored.Spares = status.Indexes(spares.String())
	stored.ReadySpares = status.Indexes(ready.String())
	return stored
}

func checkRanks(ranks *status.Ranks) error {
	if ranks == nil {
		return nil
	}
	if ranks.World < 1 || ranks.World > indexset.Limit {
		return errors.New("ranks.world is out of range")
	}
	for _, moved := range ranks.Moved {
		if moved.Rank < 0 || moved.Rank >= ranks.World || moved.Index < 0 || moved.Index >= indexset.Limit {
			return errors.New("ranks.moved has a rank or an index that is out of range")
		}
	}
	if len(ranks.Moved) > 0 && sets.New(holdersOf(ranks)...).Len() < int(ranks.World) {
		return errors.New("ranks gives one index two ranks")
	}
	return nil
}
