package ledger

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/status"
)

const (
	// calm is the time without an incident that ends a streak. It is longer than the
	// longest backoff, so that waiting for a replacement does not end one.
	calm = 10 * time.Minute
	// maxStreakBytes bounds a role's streak in status, which must leave room for the rest.
	maxStreakBytes = 16 << 10
)

// Streaks counts the incidents of one pass into the roles' streaks, which set how long a
// replacement waits. Only an incident adds to one: a suspension or a scale-down does not.
type Streaks struct {
	edit Editor
	now  time.Time
	// inherited is the job's streak so far, if no role has one of its own. That is so for
	// a job that an earlier release stored, and for a CRD that lacks the roles' field.
	inherited int32
	// counts has, for each role with an incident in this pass, the incidents of each index.
	counts map[int][]int32
	job    status.Streak
}

// Streaks begins to count the incidents of a pass, given the job's own stored streak.
func (e Editor) Streaks(stored *status.Streak, now time.Time) *Streaks {
	s := &Streaks{edit: e, now: now, counts: map[int][]int32{}}
	s.job = status.Streak{Length: 1, LastTime: metav1.NewTime(now.Truncate(time.Second))}
	if stored == nil || now.Sub(stored.LastTime.Time) >= calm {
		return s
	}
	length := min(max(stored.Length, 0), limits.Count)
	s.job.Length += length
	if !slices.ContainsFunc(e.roles, func(role Role) bool { return role.streak != nil }) {
		s.inherited = length
	}
	return s
}

// Add counts an incident of an index, before its child is retired, and returns how many
// that index has had in a row. With peers, it counts for every index of the role.
func (s *Streaks) Add(role int, index int32, peers bool) int32 {
	if s.counts[role] == nil {
		s.counts[role] = s.load(&s.edit.roles[role])
	}
	counts := s.counts[role]
	if !peers {
		counts[index]++
		return counts[index]
	}
	for i := range counts {
		counts[i]++
	}
	return counts[index]
}

func (s *Streaks) load(role *Role) []int32 {
	counts := make([]int32, role.Len())
	if role.streak == nil || s.now.Sub(role.streak.LastTime.Time) >= calm {
		for i := range counts {
			counts[i] = min(role.slots[i].attempt, s.inherited)
		}
		return counts
	}
	for _, group := range role.streak.Retired {
		for index := range group.Indexes.All() {
			// Stopping at an index that is listed twice bounds the work for a damaged status.
			if index >= role.Len() || counts[index] != 0 {
				break
			}
			counts[index] = min(max(group.Count, 1), limits.Count)
		}
	}
	return counts
}

// Store puts the roles' streaks in the ledger, and returns the job's own.
func (s *Streaks) Store() *status.Streak {
	for role, counts := range s.counts {
		retired := grouped(counts)
		if sizeOf(retired) > maxStreakBytes {
			// Too many indexes differ, so all of them wait as long as the worst.
			retired = grouped(slices.Repeat([]int32{slices.Max(counts)}, len(counts)))
		}
		s.edit.roles[role].streak = &status.RoleStreak{LastTime: s.job.LastTime, Retired: retired}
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
