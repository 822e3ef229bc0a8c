// Package ledger holds the state of each index of a job, loaded from and stored in a status.
//
// Each index has an attempt, and so has each child. A child whose attempt is below its
// index's is retired: whatever it does next means nothing. A [Ledger] can only be read.
// Changes go through an [Editor], which works on a copy.
package ledger

import (
	"slices"
	"strings"
	"time"

	"github.com/jobkit/jobkit/status"
)

// A Ledger is a job's roles, each with one slot for every index.
type Ledger struct {
	roles []Role
	// restarts is how often the whole job has restarted, which every attempt includes.
	restarts int32
}

// A Role is one role's part of a Ledger.
type Role struct {
	name  string
	slots []Slot
	// listed is set if the role belongs in status.
	listed            bool
	started, draining bool
	failed            int32
	// chosen are the role's indexes if a scale-down left gaps between them, and otherwise nil.
	chosen []int32
	streak *status.RoleStreak
	// prior are the container restarts from before a takeover.
	prior []status.ContainerRestarts
}

// A Slot is the state of one index. It holds no pointer, so a ledger is cheap to copy.
type Slot struct {
	// notBefore is the Unix time before which no child is made, or zero.
	notBefore int64
	attempt   int32
	// position is one more than the child's position in the caller's list, or zero for no child.
	position int32
	child    Child

	desired, created, succeeded, failed bool
}

// Child is a summary of a child. A walk over every slot reads it in place of the child
// itself, which in a large job would be a miss in the processor's cache.
type Child struct {
	Attempt int32
	// Damaged is set if its labels cannot be read, so that Attempt means nothing.
	Damaged bool
	// Ready and Suspended are not set for a child that is being deleted.
	Ready, Suspended bool
	Active, Deleting bool
	// Succeeded is set if it ended well, and Incident if it failed or was disrupted.
	Succeeded, Incident bool
	// Troubled is set if the kubelet has restarted one of its containers, its node has died or
	// rebooted, or it lacks a label or its owner. These are rare, and one flag for all keeps a slot at 32 bytes.
	Troubled bool
}

// Roles are the roles given to [Load] in that order, and then those that only the status has.
func (l *Ledger) Roles() []Role { return l.roles }

// Find returns the position of a role, named in any letter case, or -1.
func (l *Ledger) Find(name string) int {
	for i := range l.roles {
		if l.roles[i].name == name {
			return i
		}
	}
	return slices.IndexFunc(l.roles, func(role Role) bool { return strings.EqualFold(role.name, name) })
}

// Restarts is how often the whole job has restarted.
func (l *Ledger) Restarts() int32 { return l.restarts }

// Any reports whether any slot of any role passes a test.
func (l *Ledger) Any(test func(*Slot) bool) bool {
	for i := range l.roles {
		if l.roles[i].Any(test) {
			return true
		}
	}
	return false
}

// Name is the role's key in status.
func (r *Role) Name() string { return r.name }

// Listed reports whether the role has, or has had, replicas.
func (r *Role) Listed() bool { return r.listed }

// Started reports whether the role's turn in the start order has come.
func (r *Role) Started() bool { return r.started }

// Draining reports whether the role waits for the children of an old attempt to go.
func (r *Role) Draining() bool { return r.draining }

// Chosen are the role's indexes if a scale-down left gaps between them, and otherwise nil.
func (r *Role) Chosen() []int32 { return r.chosen }

// Len is one more than the highest index that the role has a slot for.
func (r *Role) Len() int32 { return int32(len(r.slots)) }

// Slot returns the slot of an index below Len.
func (r *Role) Slot(index int32) *Slot { return &r.slots[index] }

// Any reports whether any of the role's slots passes a test.
func (r *Role) Any(test func(*Slot) bool) bool {
	for i := range r.slots {
		if test(&r.slots[i]) {
			return true
		}
	}
	return false
}

// Attempt is the attempt that the index's next child gets.
func (s *Slot) Attempt() int32 { return s.attempt }

// Desired reports whether the index should have a child.
func (s *Slot) Desired() bool { return s.desired }

// Created reports whether a child of the current attempt has been seen and has not finished.
func (s *Slot) Created() bool { return s.created }

// Succeeded reports whether the index has finished its work.
func (s *Slot) Succeeded() bool { return s.succeeded }

// NotBefore is the time before which no child is made, if there is one.
func (s *Slot) NotBefore() (time.Time, bool) { return time.Unix(s.notBefore, 0), s.notBefore != 0 }

// Child is the summary of the index's child, or the zero value if it has none.
func (s *Slot) Child() Child { return s.child }

// Position is the child's position in the list that it was placed from, or -1 if there is none.
func (s *Slot) Position() int { return int(s.position) - 1 }

// HasChild reports whether the index has a child, of any attempt.
func (s *Slot) HasChild() bool { return s.position != 0 }

// HasCurrentChild reports whether the index has a child that is not retired.
func (s *Slot) HasCurrentChild() bool {
	if s.child.Damaged {
		// Its attempt cannot be read. Retiring an index clears these marks, so they tell instead.
		return s.created || s.succeeded || s.failed || s.attempt == 0
	}
	return s.HasValidChild()
}

// HasValidChild reports whether the index has a child that is neither retired nor damaged.
func (s *Slot) HasValidChild() bool {
	return s.HasChild() && !s.child.Damaged && s.child.Attempt >= s.attempt
}

// HasRetiredChild reports whether the index still has a child of an earlier attempt.
func (s *Slot) HasRetiredChild() bool { return s.HasChild() && !s.HasCurrentChild() }

// HasStarted reports whether the index has, or has had, a child in its current attempt.
func (s *Slot) HasStarted() bool { return s.created || s.succeeded || s.HasCurrentChild() }

// LostChild reports whether the index had a child that is not there now.
func (s *Slot) LostChild() bool { return s.created && !s.HasCurrentChild() }
