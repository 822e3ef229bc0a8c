package lifecycle

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

const (
	// calm is the time without an incident that ends a streak. It is longer than the
	// longest backoff, so that waiting for a replacement does not end one.
	calm = 10 * time.Minute
	// maxStreakBytes bounds a role's streak in the state, which must leave room for the rest.
	maxStreakBytes = 16 << 10
)

// retryTime is when a replacement may be made after so many incidents in a row, or zero for at once.
func (j *job) retryTime(incidents int32) time.Time {
	backoff := policy.Backoff
	if j.spec.Overrides.Backoff != nil {
		backoff = j.spec.Overrides.Backoff
	}
	if wait := backoff(incidents); wait > 0 {
		return j.now.Add(wait)
	}
	return time.Time{}
}

// endBackoffs ends the waits that are over.
func (j *job) endBackoffs() {
	second := j.now.Unix()
	for _, s := range j.all() {
		if s.notBefore <= second {
			s.notBefore = 0
		}
	}
}

// streaks counts the incidents of one step into the roles' runs of incidents, which set how long a
// replacement waits. A suspension or a scale-down adds to none.
type streaks struct {
	table *table
	now   time.Time
	// inherited is the job's streak so far, if no role has one of its own. That is so for
	// a job that an earlier release stored, and for a CRD that lacks the roles' field.
	inherited int32
	// counts has, for each role with an incident in this step, the incidents of each index.
	counts map[int][]int32
	job    status.Streak
}

func (j *job) streaks() *streaks {
	s := &streaks{table: &j.table, now: j.now, counts: map[int][]int32{}, job: status.Streak{Length: 1, LastTime: *wholeSeconds(j.now)}}
	stored := j.state.Streak
	if stored == nil || j.now.Sub(stored.LastTime.Time) >= calm {
		return s
	}
	length := min(max(stored.Length, 0), limits.Count)
	s.job.Length += length
	if !slices.ContainsFunc(j.roles, func(role roleSlots) bool { return role.streak != nil }) {
		s.inherited = length
	}
	return s
}

// add counts an incident of an index, before its replica is retired, and returns how many
// that index has had in a row. With peers, it counts for every index of the role.
func (s *streaks) add(at place, peers bool) int32 {
	if s.counts[at.role] == nil {
		s.counts[at.role] = s.load(&s.table.roles[at.role])
	}
	counts := s.counts[at.role]
	if !peers {
		counts[at.index]++
		return counts[at.index]
	}
	for i := range counts {
		counts[i]++
	}
	return counts[at.index]
}

func (s *streaks) load(role *roleSlots) []int32 {
	counts := make([]int32, len(role.slots))
	if role.streak == nil || s.now.Sub(role.streak.LastTime.Time) >= calm {
		for i := range counts {
			counts[i] = min(role.slots[i].attempt, s.inherited)
		}
		return counts
	}
	for _, group := range role.streak.Retired {
		for index := range group.Indexes.All() {
			// Stopping at an index that is listed twice bounds the work for a damaged state.
			if int(index) >= len(counts) || counts[index] != 0 {
				break
			}
			counts[index] = min(max(group.Count, 1), limits.Count)
		}
	}
	return counts
}

// store puts the roles' streaks in the table, and returns the job's own.
func (s *streaks) store() *status.Streak {
	for role, counts := range s.counts {
		retired := grouped(counts)
		if sizeOf(retired) > maxStreakBytes {
			// Too many indexes differ, so all of them wait as long as the worst.
			retired = grouped(slices.Repeat([]int32{slices.Max(counts)}, len(counts)))
		}
		s.table.roles[role].streak = &status.RoleStreak{LastTime: s.job.LastTime, Retired: retired}
	}
	return &s.job
}

func grouped(counts []int32) []status.Retired {
	byCount := groups[int32]{}
	for index, count := range counts {
		if count > 0 {
			byCount.add(count, int32(index))
		}
	}
	return asRetired(byCount)
}

func sizeOf(retired []status.Retired) int {
	size := 0
	for _, group := range retired {
		size += len(`{"count":100,"indexes":""},`) + len(group.Indexes)
	}
	return size
}
