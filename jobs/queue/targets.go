package queue

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// A bid is a job's offer for its minimum, or for more pods in one role.
type bid struct {
	*entry
	// role is nil for the minimum. Otherwise count is how many more.
	role  *role
	count int32
	// class comes before worth, and position breaks ties.
	class    int64
	worth    float64
	position int
}

const (
	// patience is the power of its remaining time by which a job's bids are divided. At 1 the
	// shortest job would take all that it can use, however little that gains it.
	patience = 0.25
	// incumbency is how much better than a running job's a waiting one's bid must be.
	incumbency = 1.25
	// possession is the same for a further pod that a job has already.
	possession = 1.4
	// leastGain is the power of its size below which a job is not worth growing.
	leastGain = 0.25
)

// starvingClass is above every priority.
const starvingClass = math.MaxInt32 + 1

// setTargets shares out all the room that could be had, bid by bid, as if no pod had a place yet.
// It returns the jobs in the order in which their minimums were considered.
func (p *shortestFirst) setTargets(candidates []*entry) []*entry {
	pool := p.soon.Clone()
	lowest := int32(math.MaxInt32)
	var open bids
	for position, e := range candidates {
		lowest = min(lowest, e.priority)
		p.putInPool(e, pool)
		open = append(open, p.minimumBid(e, position))
	}
	heap.Init(&open)
	var order []*entry
	for len(open) > 0 {
		b := heap.Pop(&open).(bid)
		if b.role == nil {
			order = append(order, b.entry)
		}
		if !p.accept(b, pool) {
			continue
		}
		for i := range b.roles {
			if r := &b.roles[i]; r.isElastic() && (b.role == nil || b.role == r) {
				if next, offers := p.nextBid(b.entry, i, lowest); offers {
					next.position = b.position
					heap.Push(&open, next)
				}
			}
		}
	}
	return order
}

// putInPool gives the pool whatever room could be taken from a job, whose target is then what could not.
func (p *shortestFirst) putInPool(e *entry, pool *packing.Room) {
	whole := p.mayPreempt(e)
	for i := range e.roles {
		r := &e.roles[i]
		r.target = r.size()
		for _, m := range slices.Backward(r.members) {
			if whole || (r.isElastic() && r.target > r.least && !e.protected(r, m.index)) {
				r.target--
				if m.charged != nil {
					pool.Give(m.Spot, m.charged)
				}
			}
		}
	}
}

func (p *shortestFirst) minimumBid(e *entry, position int) bid {
	b := bid{entry: e, class: int64(e.priority), position: position}
	if p.isStarving(e) {
		b.class = starvingClass
		b.worth = p.now.Sub(e.waitingSince()).Seconds()
		return b
	}
	var weight float64
	for i := range e.roles {
		if r := &e.roles[i]; !r.later {
			weight += p.WeightOf(r.shape) * float64(r.least)
		}
	}
	b.worth = e.worthOf(e.speedAt(least), 0, weight)
	if e.phase == running {
		b.worth *= incumbency
	}
	return b
}

// worthOf is how much a rise in the job's speed is worth, for each node that it takes.
func (e *entry) worthOf(speed, before, weight float64) float64 {
	return (speed - before) / max(weight, 1e-9) * e.weight / math.Pow(e.weight*e.left, patience)
}

// nextBid is for the number of further pods that gains most for each. Beyond the size that
// it asks for, a job has no priority over others.
func (p *shortestFirst) nextBid(e *entry, position int, lowest int32) (best bid, offers bool) {
	r, c := &e.roles[position], e.curves[position]
	best = bid{entry: e, role: r, class: int64(e.priority)}
	if r.target >= r.asked {
		best.class = int64(lowest)
	}
	others := e.speedAt(target) / c.speed(max(r.target, 1))
	now := c.speed(max(r.target, 1))
	for count := int32(1); r.target+count <= r.most; count *= 2 {
		speed := c.speed(r.target + count)
		if r.target > 0 && speed < now*math.Pow(float64(r.target+count)/float64(r.target), leastGain) {
			continue
		}
		if worth := e.worthOf(others*speed, others*now, p.WeightOf(r.shape)*float64(count)); !offers || worth > best.worth {
			best.worth = worth
			best.count = count
			offers = true
		}
	}
	if r.target < r.size() {
		best.worth *= possession
	}
	return best, offers
}

func target(r *role) int32 { return r.target }

// accept takes a bid's room from the pool, if it is there.
func (p *shortestFirst) accept(b bid, pool *packing.Room) bool {
	if b.role != nil {
		if p.pastQuota(b.entry, b.more(b.role, b.role.target+b.count-b.role.size())) != "" {
			return false
		}
		_, fits := pool.Pack([]packing.Demand{{Shape: b.role.shape, Count: b.count}})
		if fits {
			b.role.target += b.count
		}
		return fits
	}
	demands := make([]packing.Demand, len(b.roles))
	for i := range b.roles {
		r := &b.roles[i]
		demands[i].Shape = r.shape
		if !r.later {
			demands[i].Count = max(r.least-max(r.target, r.done.Len()*podsPerChild(r.Role)), 0)
		}
	}
	if _, fits := pool.Pack(demands); !fits {
		return false
	}
	for i := range b.roles {
		b.roles[i].target = max(b.roles[i].target, b.roles[i].least)
	}
	b.chosen = true
	return true
}

// bids is a heap with the best first.
type bids []bid

func (b bids) Len() int      { return len(b) }
func (b bids) Swap(i, j int) { b[i], b[j] = b[j], b[i] }

func (b bids) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(b[j].class, b[i].class), cmp.Compare(b[j].worth, b[i].worth), b[i].position-b[j].position) < 0
}

func (b *bids) Push(item any) { *b = append(*b, item.(bid)) }

func (b *bids) Pop() any {
	last := (*b)[len(*b)-1]
	*b = (*b)[:len(*b)-1]
	return last
}
