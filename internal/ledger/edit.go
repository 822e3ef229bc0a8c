package ledger

import (
	"iter"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
)

// An Editor changes a Ledger. Its methods name a role by its position in [Ledger.Roles].
type Editor struct{ *Ledger }

// Edit returns an Editor of a copy of the ledger.
func (l *Ledger) Edit() Editor {
	roles := slices.Clone(l.roles)
	for i := range roles {
		roles[i].slots = slices.Clone(roles[i].slots)
	}
	return Editor{&Ledger{roles: roles, restarts: l.restarts}}
}

// slot returns an index's slot, making room for it.
func (e Editor) slot(role int, index int32) *Slot {
	r := &e.roles[role]
	for len(r.slots) <= int(index) {
		r.slots = append(r.slots, Slot{attempt: e.restarts})
	}
	return &r.slots[index]
}

// each calls a function with every slot.
func (e Editor) each(edit func(*Slot)) {
	for i := range e.roles {
		slots := e.roles[i].slots
		for j := range slots {
			edit(&slots[j])
		}
	}
}

// Place puts a child, which is at a position in the caller's list, in its slot. It returns
// false if there is no such role or index, or if the index has a child already.
func (e Editor) Place(roleName string, index int32, position int, child Child) bool {
	role := e.Find(roleName)
	if role < 0 || index < 0 || index >= indexset.Limit {
		return false
	}
	slot := e.slot(role, index)
	if slot.HasChild() {
		return false
	}
	slot.position = int32(position) + 1
	slot.child = child
	e.roles[role].listed = true
	if !child.Damaged && child.Attempt > slot.attempt {
		// The status is behind its children, as after a restore from a backup.
		slot.attempt = min(child.Attempt, limits.Count)
	}
	return true
}

// Revise replaces the summary of an index's child.
func (e Editor) Revise(role int, index int32, child Child) { e.slot(role, index).child = child }

// Desire marks the indexes of a role that should have a child.
func (e Editor) Desire(role int, indexes iter.Seq[int32]) {
	for index := range indexes {
		e.slot(role, index).desired = true
	}
}

// DesireStarted also marks every index that has started, for when the spec does not say.
func (e Editor) DesireStarted() {
	e.each(func(slot *Slot) { slot.desired = slot.desired || slot.HasStarted() })
}

// List gives a role an entry in status. A new role joins any wait for an old attempt.
func (e Editor) List(role int) {
	if !e.roles[role].listed {
		e.roles[role].listed = true
		e.roles[role].draining = slices.ContainsFunc(e.roles, func(other Role) bool { return other.draining })
	}
}

// Choose records a role's indexes, or with nil that they are simply the lowest.
func (e Editor) Choose(role int, indexes []int32) { e.roles[role].chosen = indexes }

// RecordObserved records what the children of the desired indexes show: that they exist,
// or that they have succeeded.
func (e Editor) RecordObserved() {
	e.each(func(slot *Slot) {
		if !slot.desired || slot.succeeded || slot.failed || !slot.HasCurrentChild() {
			return
		}
		slot.succeeded = slot.child.Succeeded && !slot.child.Damaged
		slot.created = !slot.succeeded
		slot.notBefore = 0
	})
}

// RecordSucceeded records that an index is done, whatever its child shows.
func (e Editor) RecordSucceeded(role int, index int32) {
	slot := e.slot(role, index)
	slot.created = false
	slot.succeeded = true
}

// SetStarted records whether a role's turn in the start order has come.
func (e Editor) SetStarted(role int, started bool) { e.roles[role].started = started }

// CountFailed adds one to the children of a role that were seen to fail.
func (e Editor) CountFailed(role int) { e.roles[role].failed++ }

// RecordFailed records that an index failed and is not replaced.
func (e Editor) RecordFailed(role int, index int32) {
	slot := e.slot(role, index)
	slot.created = false
	slot.failed = true
	e.CountFailed(role)
}

// Retire begins an index's next attempt. No child is made for it before a time, unless that is zero.
func (e Editor) Retire(role int, index int32, notBefore time.Time) {
	slot := e.slot(role, index)
	slot.retire()
	slot.notBefore = unixCeiling(notBefore)
}

func (s *Slot) retire() {
	s.attempt++
	s.created = false
}

// unixCeiling rounds up, because status holds whole seconds and a wait must not end early.
func unixCeiling(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Add(time.Second - 1).Unix()
}

// RetireUndesired retires the children of the indexes that a scale-down has removed.
func (e Editor) RetireUndesired() {
	e.each(func(slot *Slot) {
		if slot.desired {
			return
		}
		slot.notBefore = 0
		if slot.created || slot.HasValidChild() || (slot.HasCurrentChild() && !slot.succeeded) {
			slot.retire()
		}
	})
}

// RetireAll retires every child and forgets every success, so that each index starts anew.
// With unseen, it also retires the desired indexes that show no child, because one may
// have been made a moment ago.
func (e Editor) RetireAll(unseen bool) {
	e.each(func(slot *Slot) {
		if slot.created || slot.HasCurrentChild() || (unseen && slot.desired) {
			slot.retire()
		}
		slot.succeeded = false
	})
}

// RestartRole begins the next attempt of every index of a role, finished ones included.
// With drain, the role makes no child until those of the old attempt have gone.
func (e Editor) RestartRole(role int, notBefore time.Time, drain bool) {
	slots := e.roles[role].slots
	for i := range slots {
		if slots[i].desired || slots[i].succeeded {
			slots[i].retire()
		}
	}
	e.roles[role].runAgain(notBefore, drain)
}

// RestartJob is RestartRole for every role, after which each waits for its turn again.
func (e Editor) RestartJob(notBefore time.Time, drain bool) {
	e.restarts++
	e.each((*Slot).retire)
	for i := range e.roles {
		e.roles[i].started = false
		e.roles[i].runAgain(notBefore, drain)
	}
}

func (r *Role) runAgain(notBefore time.Time, drain bool) {
	r.draining = drain && r.listed
	for i := range r.slots {
		slot := &r.slots[i]
		slot.created = false
		slot.succeeded = false
		slot.notBefore = 0
		if slot.desired {
			slot.notBefore = unixCeiling(notBefore)
		}
	}
}

// Drain has every role make no child until the retired ones have gone.
func (e Editor) Drain() {
	for i := range e.roles {
		e.roles[i].draining = e.roles[i].listed
	}
}

// EndDraining ends every role's wait for an old attempt.
func (e Editor) EndDraining() {
	for i := range e.roles {
		e.roles[i].draining = false
	}
}

// EndDelays ends every replacement's wait.
func (e Editor) EndDelays() {
	e.each(func(slot *Slot) { slot.notBefore = 0 })
}

// EndDelaysUntil ends the waits that are over at a time.
func (e Editor) EndDelaysUntil(now time.Time) {
	second := now.Unix()
	e.each(func(slot *Slot) {
		if slot.notBefore <= second {
			slot.notBefore = 0
		}
	})
}
