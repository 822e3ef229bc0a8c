package queue

import (
	"cmp"
	"slices"
	"sort"

	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// A need is the replicas that a job lacks: for each role, these indexes.
type need struct {
	demands []packing.Demand
	indexes [][]int32
}

// lacks is what it takes to bring each role up to a size. Indexes that are done, or of a later stage, need no room.
func (e *entry) lacks(size func(*role) int32) need {
	n := need{make([]packing.Demand, len(e.roles)), make([][]int32, len(e.roles))}
	for i := range e.roles {
		r := &e.roles[i]
		n.demands[i].Shape = r.shape
		n.indexes[i] = e.vacancies(r, size(r)-r.size())
		for _, index := range n.indexes[i] {
			if r.needsRoom(index) {
				n.demands[i].Count++
			}
		}
	}
	return n
}

func (n need) isEmpty() bool {
	return !slices.ContainsFunc(n.indexes, func(indexes []int32) bool { return len(indexes) > 0 })
}

func least(r *role) int32 { return r.least }

// supply gives a job all that it needs, or nothing.
func (c *capacity) supply(e *entry, n need) bool {
	if c.pastQuota(e, n.demands) != "" {
		return false
	}
	taken, ok := c.free.Pack(n.demands)
	if !ok {
		return false
	}
	c.useQuota(e, n.demands)
	for i, indexes := range n.indexes {
		r := &e.roles[i]
		slices.Sort(indexes)
		for _, index := range indexes {
			if !r.needsRoom(index) {
				r.add(member{index: index, Spot: packing.Nowhere})
				continue
			}
			c.soon.Take(taken[i][0], r.shape)
			r.add(member{index: index, Spot: taken[i][0], charged: r.shape})
			taken[i] = taken[i][1:]
			e.gained = true
		}
	}
	return true
}

// largestFit returns the largest sizes up to those wanted for which there is room, each role the
// same number above where it is or must be. It returns nil if there is none for the job's minimum.
func (c *capacity) largestFit(e *entry, wanted func(*role) int32) func(*role) int32 {
	var most int32
	for i := range e.roles {
		r := &e.roles[i]
		most = max(most, wanted(r)-max(r.least, r.size()))
	}
	with := func(extra int) func(*role) int32 {
		return func(r *role) int32 {
			base := max(r.least, r.size())
			return max(min(base+int32(extra), wanted(r)), base)
		}
	}
	fits := func(extra int) bool {
		demands := e.lacks(with(extra)).demands
		return c.pastQuota(e, demands) == "" && c.free.Fits(demands)
	}
	switch {
	case fits(int(most)):
		return with(int(most))
	case most == 0 || !fits(0):
		return nil
	}
	return with(sort.Search(int(most)-1, func(extra int) bool { return !fits(extra + 1) }))
}

// start gives a waiting job its minimum, and as much more of what is wanted as there is room for.
func (c *capacity) start(e *entry, wanted func(*role) int32) bool {
	if !c.supply(e, e.lacks(func(r *role) int32 { return max(wanted(r), r.least) })) {
		sizes := c.largestFit(e, wanted)
		if sizes == nil || !c.supply(e, e.lacks(sizes)) {
			return false
		}
	}
	e.phase = running
	e.gained = true
	return true
}

const preemptedMessage = "it was preempted, and is waiting for room"

// mayStart reports whether a waiting job may be given room at all in this decision. If not, it says why in its grant.
func (c *cluster) mayStart(e *entry) bool {
	stored := e.next.Message
	e.next.Reason = ReasonQueued
	e.next.Message = "waiting for room"
	if e.next.PreemptTime != nil {
		e.next.Message = preemptedMessage
	}
	switch {
	case c.isSetBack(e):
		e.next.Message = stored
	case c.isTooLarge(e):
		e.next.Reason = ReasonTooLarge
		e.next.Message = "its minimum would not fit the nodes that it may use even if they were empty"
	case e.leaving && e.job.Status.StartTime != nil:
		// Its new pods must not meet its old ones.
	case !c.isWithinQuota(e):
	default:
		return true
	}
	return false
}

// isWithinQuota reports whether a waiting job's namespace has quota for its minimum. If not, it says so in its grant.
func (c *capacity) isWithinQuota(e *entry) bool {
	if len(c.quotas[e.job.Owner.Namespace]) == 0 {
		return true
	}
	why := c.pastQuota(e, e.lacks(least).demands)
	e.next.Message = cmp.Or(why, e.next.Message)
	return why == ""
}

// more is the demand for some further pods of one of the job's roles.
func (e *entry) more(r *role, count int32) []packing.Demand {
	demands := make([]packing.Demand, len(e.roles))
	for i := range e.roles {
		if &e.roles[i] == r {
			demands[i] = packing.Demand{Shape: r.shape, Count: count}
		}
	}
	return demands
}

// isTooLarge looks at the job's present stage, and at each later role alone.
func (c *capacity) isTooLarge(e *entry) bool {
	for i := range e.roles {
		if r := &e.roles[i]; r.later && !c.empty.Fits([]packing.Demand{{Shape: r.shape, Count: r.least}}) {
			return true
		}
	}
	return !c.empty.Fits(e.lacks(least).demands)
}
