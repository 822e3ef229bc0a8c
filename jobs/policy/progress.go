package policy

import (
	"cmp"
	"iter"
	"slices"
	"time"
)

// Progress is how far the replicas of one role have come.
type Progress struct {
	// Role is the role's name, which rules give in any letter case.
	Role string
	// Replicas is how many the role should have. Their indexes start at 0.
	Replicas int32
	// MinReplicas is how many are enough for the role to run. Zero means all.
	MinReplicas int32
	// Indexes, if not nil, lists the role's indexes in ascending order, in place of the lowest ones.
	Indexes []int32
	// Ready counts the replicas that are ready and have not ended.
	Ready int32
	// Succeeded lists the replicas that have succeeded, in any order. An index counts
	// once, and not at all if the role no longer has it.
	Succeeded []Finish
}

// Finish is one replica's success.
type Finish struct {
	Index int32
	// Time is when it succeeded. Zero means long ago.
	Time time.Time
}

// Running reports whether enough replicas are ready or have succeeded.
func (p Progress) Running() bool { return int(p.Ready)+p.succeeded() >= p.required() }

// Complete reports whether every replica has succeeded.
func (p Progress) Complete() bool { return p.succeeded() >= p.toComplete() }

func (p Progress) required() int {
	return max(int(min(cmp.Or(p.MinReplicas, p.Replicas), p.Replicas)), 0)
}

// toComplete is how many replicas must succeed. A queue may have granted no indexes yet,
// and that does not make the role complete.
func (p Progress) toComplete() int {
	if p.Indexes != nil {
		return max(len(p.Indexes), p.required())
	}
	return max(int(p.Replicas), 0)
}

func (p Progress) succeeded() int {
	count := 0
	for range p.finishes() {
		count++
	}
	return count
}

// finishes yields the earliest success of each of the role's indexes that has one.
func (p Progress) finishes() iter.Seq[Finish] {
	order := func(a, b Finish) int {
		if a.Index != b.Index {
			return cmp.Compare(a.Index, b.Index)
		}
		return a.Time.Compare(b.Time)
	}
	sorted := p.Succeeded
	if !slices.IsSortedFunc(sorted, order) {
		sorted = slices.SortedFunc(slices.Values(sorted), order)
	}
	return func(yield func(Finish) bool) {
		for i, finish := range sorted {
			repeated := i > 0 && sorted[i-1].Index == finish.Index
			if !repeated && p.has(finish.Index) && !yield(finish) {
				return
			}
		}
	}
}

func (p Progress) has(index int32) bool {
	if p.Indexes != nil {
		_, found := slices.BinarySearch(p.Indexes, index)
		return found
	}
	return index >= 0 && index < p.Replicas
}
