package jobs

import (
	"cmp"
	"slices"

	"github.com/jobkit/jobkit/internal/ledger"
)

// setDesiredIndexes marks the indexes that should have a child, and returns the roles with
// those that a scale-down chose. The roles' sizes must be valid.
func setDesiredIndexes(edit ledger.Editor, state *jobState) []Role {
	roles := slices.Clone(state.roles)
	for i := range roles {
		role := &roles[i]
		var chosen []int32
		if state.job.Overrides.ScaleDown != nil && role.Indexes == nil {
			chosen = chooseIndexes(state, i)
			role.Indexes = chosen
		}
		edit.Choose(i, chosen)
		edit.Desire(i, role.Members())
		if role.Replicas > 0 {
			edit.List(i)
		}
	}
	return roles
}

// guessDesiredIndexes is setDesiredIndexes for an invalid spec. An index that has started
// stays desired, so that a scale-down in an invalid edit cannot make the job succeed.
func guessDesiredIndexes(edit ledger.Editor, job Job) {
	if len(validateSizes(job)) == 0 && job.Overrides.ScaleDown == nil {
		for i, role := range job.Roles {
			if edit.Roles()[i].Listed() {
				edit.Desire(i, role.Members())
			}
		}
	}
	edit.DesireStarted()
}

// lostAndUndesired reports whether an index goes in a scale-down without its child having been seen.
func lostAndUndesired(slot *ledger.Slot) bool { return !slot.Desired() && slot.LostChild() }

// chooseIndexes picks a role's indexes by the job's ScaleDown order. It returns nil if
// they are simply the lowest.
func chooseIndexes(state *jobState, role int) []int32 {
	indexes := indexesInUse(&state.ledger.Roles()[role])
	want := int(state.roles[role].Replicas)
	if excess := len(indexes) - want; excess > 0 {
		slices.SortFunc(indexes, func(a, b int32) int { return compareVictims(state, place{role, a}, place{role, b}) })
		indexes = indexes[excess:]
		slices.Sort(indexes)
	}

	// A scale-up fills the lowest gaps.
	kept := len(indexes)
	for index := int32(0); len(indexes) < want; index++ {
		if _, taken := slices.BinarySearch(indexes[:kept], index); !taken {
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
func indexesInUse(role *ledger.Role) []int32 {
	if role.Chosen() != nil {
		return slices.Clone(role.Chosen())
	}
	span := role.Len()
	for span > 0 && !role.Slot(span-1).HasStarted() {
		span--
	}
	return slices.Collect(Role{Replicas: span}.Members())
}

// compareVictims puts first the index that a scale-down removes first: one with no child,
// then by the job's order, and then the higher. A leader goes last.
func compareVictims(state *jobState, a, b place) int {
	higherFirst := cmp.Compare(b.index, a.index)
	if state.roles[a.role].Leader && (a.index == 0 || b.index == 0) {
		return higherFirst
	}
	first, second := state.slot(a), state.slot(b)
	switch {
	case first.HasValidChild() && second.HasValidChild():
		return cmp.Or(state.job.Overrides.ScaleDown(*state.child(first), *state.child(second)), higherFirst)
	case first.HasValidChild():
		return 1
	case second.HasValidChild():
		return -1
	}
	return higherFirst
}
