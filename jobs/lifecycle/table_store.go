package lifecycle

import (
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/status"
)

// store is the inverse of loadTable, with the replicas counted.
func (t *table) store() map[string]status.Replicas {
	var stored map[string]status.Replicas
	for i := range t.roles {
		if role := &t.roles[i]; role.listed {
			if stored == nil {
				stored = make(map[string]status.Replicas, len(t.roles))
			}
			replicas := role.store(t.restarts)
			replicas.Ranks = t.storeRanks(i)
			stored[role.Name] = replicas
		}
	}
	return stored
}

func (r *roleSlots) store(restarts int32) status.Replicas {
	stored := status.Replicas{Started: r.started, Draining: r.draining, Failed: r.failures, Streak: r.streak, Indexes: status.IndexesOf(r.chosen...)}
	var byStage [failed + 1]indexset.Builder
	retired := groups[int32]{}
	delayed := groups[int64]{}
	for i := range r.slots {
		s, index := &r.slots[i], int32(i)
		s.count(&stored)
		if s.stage != pending {
			byStage[s.stage].Add(index)
		} else if s.notBefore != 0 {
			delayed.add(s.notBefore, index)
		}
		if s.attempt > restarts {
			retired.add(s.attempt-restarts, index)
		}
	}
	stored.Succeeded = byStage[succeeded].Len()
	stored.CreatedIndexes = status.Indexes(byStage[created].String())
	stored.SucceededIndexes = status.Indexes(byStage[succeeded].String())
	stored.FailedIndexes = status.Indexes(byStage[failed].String())
	stored.Retired = asRetired(retired)
	stored.PriorRestarts = r.priorOfCurrentReplicas()
	for _, until := range slices.Sorted(maps.Keys(delayed)) {
		stored.Delayed = append(stored.Delayed, status.Delayed{Until: metav1.NewTime(time.Unix(until, 0)), Indexes: delayed.set(until)})
	}
	return stored
}

// count adds the slot's replica to a role's counts.
func (s *slot) count(counts *status.Replicas) {
	if s.shows.active {
		counts.Active++
	}
	if s.shows.active && s.shows.deleting {
		counts.Terminating++
	}
	if s.shows.ready && s.isValid() {
		counts.Ready++
	}
	if s.shows.suspended && s.isValid() {
		counts.Suspended++
	}
}

// priorOfCurrentReplicas leaves out the indexes whose replica has finished or been retired since.
func (r *roleSlots) priorOfCurrentReplicas() []status.ContainerRestarts {
	if len(r.prior) == 0 {
		return nil
	}
	byCount := groups[int32]{}
	for _, index := range slices.Sorted(maps.Keys(r.prior)) {
		if int(index) < len(r.slots) && r.slots[index].stage == created {
			byCount.add(r.prior[index], index)
		}
	}
	var all []status.ContainerRestarts
	for _, group := range asRetired(byCount) {
		all = append(all, status.ContainerRestarts(group))
	}
	return all
}

// storeKept lists each role's kept indexes, or is nil if there are none.
func (t *table) storeKept() map[string]status.Indexes {
	byRole := groups[string]{}
	for _, at := range t.where((*slot).isKept) {
		byRole.add(t.roles[at.role].Name, at.index)
	}
	if len(byRole) == 0 {
		return nil
	}
	kept := map[string]status.Indexes{}
	for role := range byRole {
		kept[role] = byRole.set(role)
	}
	return kept
}

// withCountsOf gives the roles the counts of replicas that were last stored, so that
// no queue takes replicas that cannot be seen for gone.
func withCountsOf(stored, roles map[string]status.Replicas) map[string]status.Replicas {
	for name, role := range roles {
		role.Active = stored[name].Active
		role.Ready = stored[name].Ready
		role.Terminating = stored[name].Terminating
		role.Suspended = stored[name].Suspended
		roles[name] = role
	}
	return roles
}

// groups collects ascending indexes by something that they share.
type groups[K comparable] map[K]*indexset.Builder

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
