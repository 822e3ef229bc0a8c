package ledger

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/status"
)

// Store is the inverse of [Load], with the children counted. The function gives each role's selector.
func (l *Ledger) Store(selector func(role string) string) map[string]status.Replicas {
	var stored map[string]status.Replicas
	for i := range l.roles {
		role := &l.roles[i]
		if !role.listed {
			continue
		}
		if stored == nil {
			stored = make(map[string]status.Replicas, len(l.roles))
		}
		replicas := role.store(l.restarts)
		replicas.Selector = selector(role.name)
		stored[role.name] = replicas
	}
	return stored
}

func (r *Role) store(restarts int32) status.Replicas {
	stored := status.Replicas{Started: r.started, Draining: r.draining, Failed: r.failed, Streak: r.streak, Indexes: status.IndexesOf(r.chosen...)}
	var created, succeeded, failed indexset.Builder
	retired := groups[int32]{}
	delayed := groups[int64]{}
	for index := range r.Len() {
		slot := &r.slots[index]
		slot.count(&stored)
		switch {
		case slot.succeeded:
			succeeded.Add(index)
		case slot.failed:
			failed.Add(index)
		case slot.created:
			created.Add(index)
		case slot.notBefore != 0:
			delayed.add(slot.notBefore, index)
		}
		if slot.attempt > restarts {
			retired.add(slot.attempt-restarts, index)
		}
	}

	stored.Succeeded = succeeded.Len()
	stored.CreatedIndexes = status.Indexes(created.String())
	stored.SucceededIndexes = status.Indexes(succeeded.String())
	stored.FailedIndexes = status.Indexes(failed.String())
	stored.Retired = asRetired(retired)
	stored.PriorRestarts = r.priorOfCurrentChildren()
	for _, until := range slices.Sorted(maps.Keys(delayed)) {
		stored.Delayed = append(stored.Delayed, status.Delayed{Until: metav1.NewTime(time.Unix(until, 0)), Indexes: delayed.set(until)})
	}
	return stored
}

// count adds the slot's child to a role's counts.
func (s *Slot) count(counts *status.Replicas) {
	if s.child.Active {
		counts.Active++
	}
	if s.child.Active && s.child.Deleting {
		counts.Terminating++
	}
	if s.child.Ready && s.HasValidChild() {
		counts.Ready++
	}
	if s.child.Suspended && s.HasValidChild() {
		counts.Suspended++
	}
}

// groups collects indexes by a number that they share.
type groups[K int32 | int64] map[K]*indexset.Builder

func (g groups[K]) add(key K, index int32) {
	if g[key] == nil {
		g[key] = &indexset.Builder{}
	}
	g[key].Add(index)
}

func (g groups[K]) set(key K) status.Indexes { return status.Indexes(g[key].String()) }

func asRetired(byCount groups[int32]) []status.Retired {
	var retired []status.Retired
	for _, count := range slices.Sorted(maps.Keys(byCount)) {
		retired = append(retired, status.Retired{Count: count, Indexes: byCount.set(count)})
	}
	return retired
}
