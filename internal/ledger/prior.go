package ledger

import (
	"maps"
	"slices"

	"github.com/jobkit/jobkit/status"
)

// PriorRestarts returns, by index, the container restarts that a role's children had at a takeover.
func (r *Role) PriorRestarts() map[int32]int32 {
	var restarts map[int32]int32
	for _, group := range r.prior {
		if restarts == nil {
			restarts = map[int32]int32{}
		}
		for index := range group.Indexes.All() {
			// Stopping at an index that is listed twice bounds the work for a damaged status.
			if _, listed := restarts[index]; listed {
				break
			}
			restarts[index] = max(group.Count, 0)
		}
	}
	return restarts
}

// SetPriorRestarts records, by index, the container restarts that a role's children have at a takeover.
func (e Editor) SetPriorRestarts(role int, restarts map[int32]int32) {
	e.roles[role].prior = groupedRestarts(restarts)
}

// priorOfCurrentChildren leaves out the indexes whose child has finished or been retired since.
func (r *Role) priorOfCurrentChildren() []status.ContainerRestarts {
	restarts := r.PriorRestarts()
	maps.DeleteFunc(restarts, func(index, _ int32) bool { return index >= r.Len() || !r.slots[index].created })
	return groupedRestarts(restarts)
}

func groupedRestarts(restarts map[int32]int32) []status.ContainerRestarts {
	if len(restarts) == 0 {
		return nil
	}
	byCount := groups[int32]{}
	for _, index := range slices.Sorted(maps.Keys(restarts)) {
		byCount.add(restarts[index], index)
	}
	var all []status.ContainerRestarts
	for _, group := range asRetired(byCount) {
		all = append(all, status.ContainerRestarts(group))
	}
	return all
}
