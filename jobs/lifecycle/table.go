package lifecycle

import (
	"iter"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/status"
)

// A table has a slot for each index of each role, with the replicas in place.
type table struct {
	// roles are the spec's in their order, and then those that only the state has.
	roles    []roleSlots
	replicas []Replica
	// restarts is how often the whole job has restarted, which every attempt includes.
	restarts int32
}

// roleSlots is one role's part of a table.
type roleSlots struct {
	// Role has the indexes that a scale-down chose. If the spec lacks the role, it has only the name.
	Role
	slots []slot
	// listed is set if the role has, or has had, replicas, and so belongs in the state.
	listed bool
	// started is set once its turn has come, and draining while it waits for an old attempt to go.
	started, draining bool
	// failures counts its replicas that were seen to fail, charged or not.
	failures int32
	// chosen are its indexes if a scale-down left gaps between them, and otherwise nil.
	chosen []int32
	streak *status.RoleStreak
	// ranks is nil for a role that has no spares.
	ranks *status.Ranks
	// prior has, by index, the container restarts from before the job was inherited.
	prior map[int32]int32
}

// A place is one index of one role, which it names by its position in the table.
type place struct {
	role  int
	index int32
}

// find returns the position of a role, named in any letter case, or -1.
func (t *table) find(name string) int {
	for i := range t.roles {
		if t.roles[i].Name == name {
			return i
		}
	}
	return slices.IndexFunc(t.roles, func(role roleSlots) bool { return strings.EqualFold(role.Name, name) })
}

// locate finds an index that has a slot.
func (t *table) locate(role string, index int32) (at place, known bool) {
	at = place{t.find(role), index}
	return at, at.role >= 0 && index >= 0 && int(index) < len(t.roles[at.role].slots)
}

func (t *table) slot(at place) *slot { return &t.roles[at.role].slots[at.index] }

// grow returns an index's slot, making room for it.
func (t *table) grow(at place) *slot {
	role := &t.roles[at.role]
	if had := len(role.slots); had <= int(at.index) {
		role.slots = slices.Grow(role.slots, int(at.index)+1-had)[:at.index+1]
		for i := had; t.restarts > 0 && i < len(role.slots); i++ {
			role.slots[i].attempt = t.restarts
		}
	}
	return &role.slots[at.index]
}

// replica returns the replica of a slot that has one.
func (t *table) replica(s *slot) *Replica { return &t.replicas[s.position-1] }

func (t *table) member(at place) Member {
	s := t.slot(at)
	member := Member{Role: t.roles[at.role].Name, Index: at.index, Attempt: s.attempt, Position: int(s.position) - 1, Standing: s.standing(), Wanted: s.wanted}
	rank, hasRank := t.roles[at.role].ranks.RankOf(at.index)
	member.Rank = rank
	member.Spare = !hasRank
	if s.hasReplica() {
		member.Replica = t.replica(s)
	}
	return member
}

// all yields every slot, by role and then by index.
func (t *table) all() iter.Seq2[place, *slot] {
	return func(yield func(place, *slot) bool) {
		for role := range t.roles {
			slots := t.roles[role].slots
			for index := range slots {
				if !yield(place{role, int32(index)}, &slots[index]) {
					return
				}
			}
		}
	}
}

// where lists the places whose slots pass a test.
func (t *table) where(test func(*slot) bool) []place {
	var places []place
	for at, s := range t.all() {
		if test(s) {
			places = append(places, at)
		}
	}
	return places
}

// has reports whether any slot passes a test.
func (t *table) has(test func(*slot) bool) bool {
	for _, s := range t.all() {
		if test(s) {
			return true
		}
	}
	return false
}

func (t *table) isDraining() bool {
	return slices.ContainsFunc(t.roles, func(role roleSlots) bool { return role.draining })
}
