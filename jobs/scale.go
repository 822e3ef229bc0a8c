package jobs

import (
	"cmp"
	"slices"
)

// enrol marks the indexes that should have a child. The roles' sizes must be valid.
func (l *ledger) enrol(job Job) {
	for i := range l.books {
		b := &l.books[i]
		if job.Overrides.ScaleDown != nil && b.role.Indexes == nil {
			b.role.Indexes = l.survivors(b, job.Overrides.ScaleDown)
			b.members = b.role.Indexes
		} else {
			b.members = nil
		}
		for index := range b.role.Members() {
			b.at(index).member = true
		}
		b.listed = b.listed || b.role.Replicas > 0
	}
}

// enrolKnown also marks every index that has started, for when the spec cannot be trusted.
func (l *ledger) enrolKnown() {
	for b, index := range l.all() {
		s := &b.slots[index]
		s.member = s.member || s.created || s.succeeded || l.current(s) != nil
	}
}

// survivors picks a role's members by the caller's order. It returns nil if they
// are simply the lowest indexes.
func (l *ledger) survivors(b *book, order func(a, b Child) int) []int32 {
	members := slices.Clone(b.members)
	if members == nil {
		for i := range b.slots {
			if s := &b.slots[i]; s.created || s.succeeded || l.current(s) != nil {
				for index := int32(len(members)); index <= int32(i); index++ {
					members = append(members, index)
				}
			}
		}
	}
	want := int(b.role.Replicas)
	if excess := len(members) - want; excess > 0 {
		slices.SortFunc(members, func(x, y int32) int { return l.compareVictims(b, x, y, order) })
		members = members[excess:]
		slices.Sort(members)
	}
	kept := len(members)
	for index := int32(0); len(members) < want; index++ {
		if _, taken := slices.BinarySearch(members[:kept], index); !taken {
			members = append(members, index)
		}
	}
	slices.Sort(members)
	if want == 0 || int(members[want-1]) == want-1 {
		return nil
	}
	return members
}

func (l *ledger) compareVictims(b *book, x, y int32, order func(a, b Child) int) int {
	if b.role.Leader && (x == 0 || y == 0) {
		return cmp.Compare(y, x)
	}
	first, second := l.sound(b.at(x)), l.sound(b.at(y))
	switch {
	case first != nil && second != nil:
		return cmp.Or(order(*first, *second), cmp.Compare(y, x))
	case first != nil:
		return 1
	case second != nil:
		return -1
	}
	return cmp.Compare(y, x)
}

// scaleDown retires the children of indexes that are no longer members.
func (l *ledger) scaleDown() {
	for b, index := range l.all() {
		s := &b.slots[index]
		if s.member {
			continue
		}
		s.notBefore = 0
		if s.created || l.sound(s) != nil || (l.current(s) != nil && !s.succeeded) {
			s.retire()
		}
	}
}

// doubtsVictims reports whether a choice of victims rests on a child that a cache may be missing.
func (l *ledger) doubtsVictims() bool {
	for b, index := range l.all() {
		if s := &b.slots[index]; !s.member && s.created && l.current(s) == nil {
			return true
		}
	}
	return false
}
