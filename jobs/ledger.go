package jobs

import (
	"iter"
	"slices"
	"strings"
)

// A ledger is the stored status unpacked to one slot an index, with each child
// put in its slot. A pass edits it, and packs it into the new status.
type ledger struct {
	// books has the job's roles in order, and then those that only status knows.
	books    []book
	restarts int32
	// strays are the children that fit no slot.
	strays []*Child
}

// A book is one role's part of the ledger.
type book struct {
	role  Role
	slots []slot
	// listed is set if the role belongs in status.
	listed            bool
	started, draining bool
	failed            int32
	// members are the indexes that status held, if they had gaps.
	members []int32
}

type slot struct {
	child *Child
	// notBefore is the Unix time before which no child is made, or zero.
	notBefore int64
	retired   int32

	member, created, succeeded, failed bool
	// seen spares the walks over every slot a visit to each child, which in a large
	// job is a miss in the processor's cache.
	seen glance
}

// A glance is what most walks need of a child.
type glance struct {
	attempt                                     int32
	damaged, ready, active, deleting, suspended bool
	// decided is set if it has a result, and restarted if it has restarts.
	decided, restarted bool
}

func (l *ledger) book(role string) *book {
	for i := range l.books {
		if name := l.books[i].role.Name; name == role || strings.EqualFold(name, role) {
			return &l.books[i]
		}
	}
	return nil
}

// slot returns nil for an index that the ledger has never heard of.
func (l *ledger) slot(role string, index int32) *slot {
	if b := l.book(role); b != nil && int(index) < len(b.slots) {
		return &b.slots[index]
	}
	return nil
}

// at returns an index's slot, making room for it.
func (b *book) at(index int32) *slot {
	if missing := int(index) + 1 - len(b.slots); missing > 0 {
		b.slots = slices.Grow(b.slots, missing)[:index+1] // slots never shrink, so the spare ones are zero
	}
	return &b.slots[index]
}

// all yields every index of every role, in order.
func (l *ledger) all() iter.Seq2[*book, int32] {
	return func(yield func(*book, int32) bool) {
		for i := range l.books {
			for index := range int32(len(l.books[i].slots)) {
				if !yield(&l.books[i], index) {
					return
				}
			}
		}
	}
}

// members yields every index that should have a child, in order.
func (l *ledger) members() iter.Seq2[*book, int32] {
	return func(yield func(*book, int32) bool) {
		for b, index := range l.all() {
			if b.slots[index].member && !yield(b, index) {
				return
			}
		}
	}
}

// place puts each child in its slot.
func (l *ledger) place(children []Child) {
	for i := range children {
		child := &children[i]
		b := l.book(child.Role)
		if b == nil || child.Index < 0 || child.Index >= maxReplicas || b.at(child.Index).child != nil {
			l.strays = append(l.strays, child)
			continue
		}
		s := &b.slots[child.Index]
		s.child, b.listed = child, true
		s.seen = glance{
			attempt: child.Attempt, damaged: child.Damage != "", ready: child.Ready && !child.Deleting, active: child.Active,
			deleting: child.Deleting, suspended: child.Suspended && !child.Deleting, decided: child.Result != nil, restarted: child.Restarts > 0,
		}
		if child.Damage == "" && child.Attempt > l.attempt(s) {
			s.retired = min(child.Attempt, maxAttempt) - l.restarts // the status is behind, as after a restore
		}
	}
	slices.SortFunc(l.strays, func(a, b *Child) int { return strings.Compare(a.Object.GetName(), b.Object.GetName()) })
}

func (l *ledger) attempt(s *slot) int32 { return l.restarts + s.retired }

// current returns the slot's child unless it is retired.
func (l *ledger) current(s *slot) *Child {
	switch {
	case s.child == nil:
		return nil
	case s.seen.damaged:
		// Its attempt cannot be read, but retiring an index always clears these marks.
		if s.created || s.succeeded || s.failed || l.attempt(s) == 0 {
			return s.child
		}
		return nil
	case s.seen.attempt < l.attempt(s):
		return nil
	}
	return s.child
}

// sound returns the slot's child unless it is retired or damaged.
func (l *ledger) sound(s *slot) *Child {
	if s.seen.damaged || s.seen.attempt < l.attempt(s) {
		return nil
	}
	return s.child
}

// retire makes whatever the index's child does next mean nothing.
func (s *slot) retire() {
	s.retired++
	s.created = false
}

func (l *ledger) expectsChildren() bool {
	for b, index := range l.all() {
		if b.slots[index].created {
			return true
		}
	}
	return false
}

// note records what the members' children show: that they exist, or have succeeded.
func (l *ledger) note() {
	for b, index := range l.members() {
		s := &b.slots[index]
		child := l.current(s)
		if child == nil || s.succeeded || s.failed {
			continue
		}
		s.succeeded = !s.seen.damaged && s.seen.decided && child.Result.Outcome == Success
		s.created, s.notBefore = !s.succeeded, 0
	}
}

// progress counts a role's members that are done, and those that are ready or done.
func (l *ledger) progress(b *book) (members, done, up int32) {
	for i := range b.slots {
		s := &b.slots[i]
		if !s.member {
			continue
		}
		members++
		if s.succeeded {
			done++
			up++
		} else if s.seen.ready && l.sound(s) != nil {
			up++
		}
	}
	return members, done, up
}
