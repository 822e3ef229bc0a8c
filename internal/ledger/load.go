package ledger

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/status"
)

// maxRoles leaves room for the roles that edits have removed from a spec.
const maxRoles = 256

// Shape is a role of the spec.
type Shape struct {
	Name string
	// Capacity is how many slots to make room for. It is only a hint.
	Capacity int32
}

// Load reads a status. If part of it is damaged, Load reads the rest and returns an error too.
func Load(stored status.Job, shapes []Shape) (Editor, error) {
	e := Editor{&Ledger{restarts: stored.Restarts, roles: make([]Role, len(shapes))}}
	for i, shape := range shapes {
		e.roles[i] = Role{name: shape.Name, slots: make([]Slot, 0, shape.Capacity)}
	}
	if len(stored.ReplicaStatuses) > maxRoles {
		return e, errors.New("status.replicaStatuses: too many roles")
	}

	var errs []error
	counts := []int32{stored.Restarts, stored.Failures, stored.Disruptions}
	if slices.Min(counts) < 0 || slices.Max(counts) >= limits.Count {
		errs = append(errs, errors.New("status: failures, disruptions or restarts is out of range"))
	}
	for _, name := range slices.Sorted(maps.Keys(stored.ReplicaStatuses)) {
		if err := e.loadRole(name, stored.ReplicaStatuses[name]); err != nil {
			errs = append(errs, fmt.Errorf("status.replicaStatuses[%s]: %w", name, err))
		}
	}
	return e, errors.Join(errs...)
}

func (e Editor) loadRole(name string, stored status.Replicas) error {
	role := e.Find(name)
	if role < 0 {
		role = len(e.roles)
		e.roles = append(e.roles, Role{name: name})
	}
	r := &e.roles[role]
	if r.listed {
		return errors.New("the role is listed twice")
	}
	r.listed = true
	r.streak = stored.Streak
	r.prior = stored.PriorRestarts
	r.started = stored.Started
	r.draining = stored.Draining
	r.failed = min(max(stored.Failed, 0), limits.Count)
	r.chosen = slices.Collect(stored.Indexes.All())

	loader := roleLoader{Editor: e, role: role}
	loader.mark(stored.Indexes, func(*Slot) {})
	loader.mark(stored.CreatedIndexes, func(slot *Slot) { slot.created = true })
	loader.mark(stored.SucceededIndexes, func(slot *Slot) {
		slot.succeeded = true
		slot.created = false
	})
	loader.mark(stored.FailedIndexes, func(slot *Slot) {
		slot.failed = true
		slot.created = false
	})
	for _, retired := range stored.Retired {
		loader.mark(retired.Indexes, func(slot *Slot) {
			if slot.attempt != e.restarts || retired.Count <= 0 || retired.Count >= limits.Count {
				loader.err = errors.New("retired lists an index twice, or a count that is out of range")
			}
			slot.attempt = e.restarts + retired.Count
		})
	}
	for _, delayed := range stored.Delayed {
		loader.mark(delayed.Indexes, func(slot *Slot) {
			if slot.notBefore != 0 {
				loader.err = errors.New("delayed lists an index twice")
			}
			slot.notBefore = max(delayed.Until.Unix(), 1)
		})
	}
	return loader.err
}

// A roleLoader reads one role's sets of indexes. It does nothing more after its first
// error, which bounds the work that a hostile status can cause.
type roleLoader struct {
	Editor
	role int
	err  error
}

func (l *roleLoader) mark(set status.Indexes, mark func(*Slot)) {
	for span, err := range indexset.Ranges(string(set)) {
		if l.err == nil {
			l.err = err
		}
		if l.err != nil {
			return
		}
		for index := span.First; index <= span.Last; index++ {
			mark(l.slot(l.role, index))
		}
	}
}
