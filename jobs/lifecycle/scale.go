package lifecycle

import (
	"cmp"
	"slices"
)

// wantIndexes marks the indexes that should have a replica.
func (j *job) wantIndexes() {
	if j.mode.may().followSpec {
		j.wantSpecifiedIndexes()
		return
	}
	guessable := j.mode != modeFinished && j.spec.checkSizes() == nil && j.spec.Overrides.ScaleDown == nil
	for role := range j.roles {
		if guessable && j.roles[role].listed {
			j.want(role)
		}
	}
	// An index that has started stays, so that a scale-down in an invalid edit cannot make the job succeed.
	j.wantStartedIndexes()
}

func (j *job) wantSpecifiedIndexes() {
	for position := range j.roles {
		role := &j.roles[position]
		if j.spec.Overrides.ScaleDown != nil && role.Indexes == nil {
			role.Indexes = j.chooseIndexes(position)
			role.chosen = role.Indexes
		} else {
			role.chosen = nil
		}
		j.want(position)
		if role.Replicas > 0 && !role.listed {
			// A new role joins any wait for an old attempt.
			role.listed = true
			role.draining = j.isDraining()
		}
	}
	// An index may have been chosen to go only because a cache lacks its replica.
	if j.spec.Overrides.ScaleDown != nil && j.has(func(s *slot) bool { return !s.wanted && s.isLost() }) {
		j.needsFreshReplicas = true
	}
}

func (j *job) want(position int) {
	role := &j.roles[position]
	if role.span() == 0 {
		return
	}
	j.grow(place{position, role.span() - 1})
	for _, index := range role.Indexes {
		role.slots[index].wanted = true
	}
	if role.Indexes == nil {
		for index := range role.Replicas {
			role.slots[index].wanted = true
		}
	}
}

func (j *job) wantStartedIndexes() {
	for _, s := range j.all() {
		s.wanted = s.wanted || s.hasStarted()
	}
}

// retireUnwanted retires the replicas of the indexes that a scale-down has removed.
func (j *job) retireUnwanted() {
	for _, s := range j.all() {
		if s.wanted {
			continue
		}
		s.notBefore = 0
		if s.stage == created || s.isValid() || (s.isCurrent() && s.stage != succeeded) {
			s.retire()
		}
	}
}

// chooseIndexes picks a role's indexes by the job's ScaleDown order. It returns nil if they are simply the lowest.
func (j *job) chooseIndexes(role int) []int32 {
	indexes := j.roles[role].indexesInUse()
	want := int(j.roles[role].Replicas)
	if excess := len(indexes) - want; excess > 0 {
		slices.SortFunc(indexes, func(a, b int32) int { return j.compareVictims(place{role, a}, place{role, b}) })
		indexes = indexes[excess:]
		slices.Sort(indexes)
	}
	// A scale-up fills the lowest gaps.
	staying := len(indexes)
	for index := int32(0); len(indexes) < want; index++ {
		if _, taken := slices.BinarySearch(indexes[:staying], index); !taken {
			indexes = append(indexes, index)
		}
	}
	slices.Sort(indexes)
	if want == 0 || int(indexes[want-1]) == want-1 {
		return nil
	}
	return indexes
}

// indexesInUse are those that an earlier scale-down chose, or else all up to the highest that has started.
func (r *roleSlots) indexesInUse() []int32 {
	if r.chosen != nil {
		return slices.Clone(r.chosen)
	}
	span := len(r.slots)
	for span > 0 && !r.slots[span-1].hasStarted() {
		span--
	}
	indexes := make([]int32, span)
	for i := range indexes {
		indexes[i] = int32(i)
	}
	return indexes
}

// compareVictims puts first the index that a scale-down removes first: one with no replica,
// then by the job's order, and then the higher. A leader goes last.
func (j *job) compareVictims(a, b place) int {
	higherFirst := cmp.Compare(b.index, a.index)
	if j.roles[a.role].Leader && (a.index == 0 || b.index == 0) {
		return higherFirst
	}
	switch first, second := j.slot(a).isValid(), j.slot(b).isValid(); {
	case first && second:
		return cmp.Or(j.spec.Overrides.ScaleDown(j.member(a), j.member(b)), higherFirst)
	case first:
		return 1
	case second:
		return -1
	}
	return higherFirst
}
