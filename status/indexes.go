package status

import (
	"iter"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/internal/indexset"
)

// Indexes is a set of replica indexes, written as ascending ranges: "0-3,7".
// The methods read damaged text up to the damage, which [Check] reports.
type Indexes string

// IndexesOf returns the set of the given indexes, which must not be negative.
func IndexesOf(indexes ...int32) Indexes {
	var set indexset.Builder
	for _, index := range slices.Compact(slices.Sorted(slices.Values(indexes))) {
		set.Add(index)
	}
	return Indexes(set.String())
}

// All yields the indexes in ascending order.
func (x Indexes) All() iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for r, err := range indexset.Ranges(string(x)) {
			for index := r.First; err == nil && index <= r.Last; index++ {
				if !yield(index) {
					return
				}
			}
		}
	}
}

// Has reports whether index is in the set.
func (x Indexes) Has(index int32) bool {
	for r, err := range indexset.Ranges(string(x)) {
		if err == nil && index <= r.Last {
			return index >= r.First
		}
	}
	return false
}

// Len is the number of indexes in the set.
func (x Indexes) Len() int32 {
	var n int32
	for r, err := range indexset.Ranges(string(x)) {
		if err == nil {
			n += r.Last - r.First + 1
		}
	}
	return n
}

// Attempt is the current attempt of one index of a role, named in any letter case.
// A child with a lower one is retired.
func (s Job) Attempt(role string, index int32) int32 {
	for name, r := range s.ReplicaStatuses {
		if !strings.EqualFold(name, role) {
			continue
		}
		for _, retired := range r.Retired {
			if retired.Indexes.Has(index) {
				return s.Restarts + retired.Count
			}
		}
	}
	return s.Restarts
}

// Total adds up the counts of every role. Its other fields are empty.
func (s Job) Total() Replicas {
	var total Replicas
	for _, r := range s.ReplicaStatuses {
		total.Active += r.Active
		total.Ready += r.Ready
		total.Terminating += r.Terminating
		total.Suspended += r.Suspended
		total.Succeeded += r.Succeeded
		total.Failed += r.Failed
	}
	return total
}
