package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/status"
)

// maxStoredRoles leaves room for the roles that edits have removed from a spec.
const maxStoredRoles = 256

// DamageError is the error for a state that no step can have written.
type DamageError struct {
	// Role is the key in Roles of the part that cannot be read, or empty if it is another part.
	Role string
	// Problem says what is wrong with that part.
	Problem string
}

// Error names the part by its path in the state's JSON.
func (e *DamageError) Error() string {
	if e.Role == "" {
		return "the state is damaged: " + e.Problem
	}
	return fmt.Sprintf("the state is damaged: roles[%s]: %s", e.Role, e.Problem)
}

// loadTable reads a state. No index of the table is wanted yet, and it has no replicas.
func loadTable(spec *Spec, state *State) (table, error) {
	t := table{restarts: state.Restarts, roles: make([]roleSlots, len(spec.Roles))}
	sized := spec.checkSizes() == nil
	for i, role := range spec.Roles {
		t.roles[i].Role = role
		if sized {
			t.roles[i].slots = make([]slot, 0, role.span())
		}
	}
	phases := []status.State{"", status.Created, status.Running, status.Restarting, status.Suspended, status.Succeeded, status.Failed}
	switch counts := []int32{state.Restarts, state.Failures, state.Disruptions}; {
	case len(state.Roles) > maxStoredRoles:
		return table{}, &DamageError{Problem: "too many roles"}
	case slices.Min(counts) < 0 || slices.Max(counts) >= limits.Count:
		return table{}, &DamageError{Problem: "failures, disruptions or restarts is out of range"}
	case !slices.Contains(phases, state.Phase):
		return table{}, &DamageError{Problem: fmt.Sprintf("%q is no phase", state.Phase)}
	}
	for _, name := range slices.Sorted(maps.Keys(state.Roles)) {
		if err := t.loadRole(name, state.Roles[name]); err != nil {
			return table{}, &DamageError{Role: name, Problem: err.Error()}
		}
	}
	return t, nil
}

func (t *table) loadRole(name string, stored status.Replicas) error {
	position := t.find(name)
	if position < 0 {
		position = len(t.roles)
		t.roles = append(t.roles, roleSlots{Role: Role{Name: name}})
	}
	role := &t.roles[position]
	if role.listed {
		return errors.New("the role is listed twice")
	}
	role.listed = true
	if err := checkRanks(stored.Ranks); err != nil {
		return err
	}
	role.ranks = stored.Ranks
	role.streak = stored.Streak
	role.prior = priorRestartsOf(stored)
	role.started = stored.Started
	role.draining = stored.Draining
	role.failures = min(max(stored.Failed, 0), limits.Count)
	role.chosen = slices.Collect(stored.Indexes.All())

	loader := roleLoader{table: t, role: position}
	loader.mark(stored.Indexes, func(*slot) {})
	loader.mark(stored.CreatedIndexes, func(s *slot) { s.stage = created })
	loader.mark(stored.FailedIndexes, func(s *slot) { s.stage = failed })
	loader.mark(stored.SucceededIndexes, func(s *slot) { s.stage = succeeded })
	for _, retired := range stored.Retired {
		loader.mark(retired.Indexes, func(s *slot) {
			if s.attempt != t.restarts || retired.Count <= 0 || retired.Count >= limits.Count {
				loader.err = errors.New("retired lists an index twice, or a count that is out of range")
			}
			s.attempt = t.restarts + retired.Count
		})
	}
	for _, delayed := range stored.Delayed {
		loader.mark(delayed.Indexes, func(s *slot) {
			if s.notBefore != 0 {
				loader.err = errors.New("delayed lists an index twice")
			}
			s.notBefore = max(delayed.Until.Unix(), 1)
		})
	}
	return loader.err
}

// A roleLoader reads one role's sets of indexes. It does nothing more after its first
// error, which bounds the work that a hostile state can cause.
type roleLoader struct {
	table *table
	role  int
	err   error
}

func (l *roleLoader) mark(set status.Indexes, mark func(*slot)) {
	for span, err := range indexset.Ranges(string(set)) {
		l.err = cmp.Or(l.err, err)
		if l.err != nil {
			return
		}
		l.table.grow(place{l.role, span.Last})
		slots := l.table.roles[l.role].slots[span.First : span.Last+1]
		for i := range slots {
			mark(&slots[i])
		}
	}
}

func priorRestartsOf(stored status.Replicas) map[int32]int32 {
	if len(stored.PriorRestarts) == 0 {
		return nil
	}
	restarts := map[int32]int32{}
	for _, group := range stored.PriorRestarts {
		for index := range group.Indexes.All() {
			// Stopping at an index that is listed twice bounds the work for a damaged state.
			if _, listed := restarts[index]; listed {
				break
			}
			restarts[index] = max(group.Count, 0)
		}
	}
	return restarts
}

// A replicaKey is a role, as the state names it, and an index.
type replicaKey struct {
	role  string
	index int32
}

// keptIn lists the indexes whose replica a state keeps.
func keptIn(state *State) sets.Set[replicaKey] {
	if state.InPlace == nil || len(state.InPlace.Kept) == 0 {
		return nil
	}
	kept := sets.New[replicaKey]()
	for role, indexes := range state.InPlace.Kept {
		for index := range indexes.All() {
			if kept.Len() >= indexset.Limit { // only a damaged state has more
				return kept
			}
			kept.Insert(replicaKey{role, index})
		}
	}
	return kept
}
