package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// successTime reports whether the success rules hold, and since when.
func (j *job) successTime() (time.Time, bool) {
	if !j.seen.successes {
		return time.Time{}, false
	}
	all := make([]policy.Progress, len(j.roles))
	for role := range all {
		all[role] = j.progressOf(role)
	}
	return policy.Succeeded(j.spec.successRules(), all...)
}

// successRules are the spec's, with optional and long-running roles left out of each rule that names none.
func (s *Spec) successRules() []policy.SuccessRule {
	var deciding []string
	for _, role := range s.Roles {
		if !role.Optional && !role.LongRunning {
			deciding = append(deciding, role.Name)
		}
	}
	if len(deciding) == len(s.Roles) {
		return s.SuccessRules
	}
	if len(deciding) == 0 {
		deciding = []string{""} // no role has this name, so the job runs until it is stopped
	}
	rules := slices.Clone(s.SuccessRules)
	if len(rules) == 0 {
		rules = []policy.SuccessRule{{}}
	}
	for i := range rules {
		if len(rules[i].Roles) == 0 {
			rules[i].Roles = deciding
		}
	}
	return rules
}

func (j *job) progressOf(position int) policy.Progress {
	role := &j.roles[position]
	if role.ranks != nil {
		return j.rankProgress(role)
	}
	progress := policy.Progress{Role: role.Name, Replicas: role.Replicas, MinReplicas: role.MinReplicas}
	var wanted, span int32
	for i := range role.slots {
		s := &role.slots[i]
		if !s.wanted {
			continue
		}
		wanted++
		span = int32(i) + 1
		if s.stage == succeeded {
			progress.Succeeded = append(progress.Succeeded, policy.Finish{Index: int32(i), Time: j.finishTime(s)})
		} else if s.shows.ready && s.isValid() {
			progress.Ready++
		}
	}
	if wanted != role.Replicas || span != wanted {
		progress.Indexes = role.wantedIndexes()
	}
	return progress
}

// wantedIndexes never returns nil, which would stand for the lowest indexes.
func (r *roleSlots) wantedIndexes() []int32 {
	indexes := []int32{}
	for i := range r.slots {
		if r.slots[i].wanted {
			indexes = append(indexes, int32(i))
		}
	}
	return indexes
}

// finishTime is when an index succeeded. If its replica reports no finish time, now is used.
// If the replica no longer exists, the zero time is used, so that its success sorts before any failure.
func (j *job) finishTime(s *slot) time.Time {
	if !s.isValid() || !s.shows.succeeded {
		return time.Time{}
	}
	return cmp.Or(j.replica(s).Result.Time, j.now)
}

// isRunning reports whether every role that is not optional has enough replicas that are ready or have
// succeeded. An invalid spec cannot say how many that takes, so then it is all that have started.
func (j *job) isRunning() bool {
	if j.mode.may().followSpec {
		for role := range j.roles {
			if !j.roles[role].Optional && !j.progressOf(role).Running() {
				return false
			}
		}
		return true
	}
	for at, s := range j.all() {
		if s.stage == created && (!s.shows.ready || !s.isValid()) && !j.roles[at.role].Optional && !j.isSpare(at) {
			return false
		}
	}
	return j.has((*slot).hasStarted)
}

func (j *job) updateRunning() {
	if j.isRunning() {
		j.state.enter(status.Running, "", "", j.now)
	} else if j.state.Phase == status.Running {
		j.state.enter(status.Created, "", "", j.now)
	}
}
