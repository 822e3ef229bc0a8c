package queue

import (
	"slices"
	"sort"
	"time"

	"github.com/jobkit/jobkit/jobs"
)

// A need is the replicas that a job lacks: for each role, these indexes.
type need struct {
	demands []demand
	indexes [][]int32
}

// lacks is what it takes to bring each role up to a size. Indexes that are done need no room.
func (e *entry) lacks(size func(*role) int32) need {
	n := need{make([]demand, len(e.roles)), make([][]int32, len(e.roles))}
	for i := range e.roles {
		r := &e.roles[i]
		n.demands[i].shape, n.indexes[i] = r.shape, e.vacancies(r, size(r)-int32(len(r.members)))
		for _, index := range n.indexes[i] {
			if !r.done.Has(index) {
				n.demands[i].count++
			}
		}
	}
	return n
}

func least(r *role) int32 { return r.least }

// supply gives a job all that it needs, or nothing.
func (p *pass) supply(e *entry, n need) bool {
	taken, ok := p.free.pack(n.demands)
	if !ok {
		return false
	}
	for i, indexes := range n.indexes {
		r := &e.roles[i]
		slices.Sort(indexes)
		for _, index := range indexes {
			if r.done.Has(index) {
				r.add(member{index: index, spot: nowhere})
				continue
			}
			p.soon.take(taken[i][0], r.shape)
			r.add(member{index: index, spot: taken[i][0], charged: r.shape})
			taken[i], e.gained = taken[i][1:], true
		}
	}
	return true
}

// repair sets room aside for each member that has no pod yet, and places anew those
// whose room is gone. A job that cannot keep its minimum goes back to waiting, in
// its old place, rather than hold room that it cannot use.
func (p *pass) repair() {
	displaced := map[*role]int32{}
	for _, e := range p.entries {
		for i := range e.roles {
			r := &e.roles[i]
			kept := r.members[:0]
			for _, m := range r.members {
				switch {
				case r.done.Has(m.index):
					m.spot = nowhere
				case m.charged != nil:
				case p.free.holds(m.spot, r.shape):
					m.charged = r.shape
					p.free.take(m.spot, r.shape)
					p.soon.take(m.spot, r.shape)
				default:
					displaced[r]++
					e.released = e.phase == running
					continue
				}
				kept = append(kept, m)
			}
			r.members = kept
		}
	}

	for _, e := range p.entries {
		if e.phase != running {
			continue
		}
		if !p.replenish(e) {
			p.evict(e)
			continue
		}
		for i := range e.roles {
			r := &e.roles[i]
			for n := min(displaced[r], r.most-int32(len(r.members))); n > 0 && p.addOne(e, r, n); {
				n--
			}
		}
	}
}

// replenish brings a running job back to its minimum.
func (p *pass) replenish(e *entry) bool {
	n := e.lacks(least)
	if !slices.ContainsFunc(n.indexes, func(indexes []int32) bool { return len(indexes) > 0 }) {
		return true
	}
	return p.supply(e, n)
}

func (p *pass) evict(e *entry) {
	for i := range e.roles {
		for _, m := range e.roles[i].members {
			if m.charged != nil {
				p.soon.give(m.spot, m.charged)
			}
		}
		e.roles[i].members = nil
	}
	e.phase, e.released, p.soon.bounds = waiting, true, nil
	p.wakeAt(p.now.Add(time.Second)) // its room is granted again only once this is stored
}

// serveUrgent keeps room for each urgent pod, and has jobs shrink if there is none.
func (p *pass) serveUrgent() {
	for _, t := range p.urgent {
		demands := []demand{{p.shapeOf(&t.pod.Spec, t.share), 1}}
		if taken, ok := p.free.pack(demands); ok {
			p.soon.take(taken[0][0], demands[0].shape)
			if t.sharePod != nil {
				p.plan.Update = append(p.plan.Update, jobs.Update{Old: t.sharePod, New: placed(t.sharePod, p.nodeName(taken[0][0].node), taken[0][0].device)})
			}
		} else if p.empty.fits(demands) {
			p.makeRoom(demands)
			if p.blocker == "" {
				p.blocker = "an urgent pod"
			}
		}
	}
}

// admit goes through the waiting jobs in order.
func (p *pass) admit() {
	for _, e := range p.entries {
		if e.phase != waiting {
			continue
		}
		minimum := e.lacks(least)
		if p.blocker == "" && !e.released && p.start(e, minimum) {
			continue
		}
		starves := e.next.EnqueueTime.Add(p.opts.StarveAfter)
		e.next.Reason, e.next.Message = ReasonQueued, "waiting for room"
		switch {
		case !p.empty.fits(minimum.demands):
			e.next.Reason, e.next.Message = ReasonTooLarge, "its minimum would not fit the nodes that it may use even if they were empty"
		case p.blocker != "":
			e.next.Message = "waiting behind " + p.blocker
		case p.now.Before(starves):
			p.wakeAt(starves)
		default:
			p.makeRoom(minimum.demands)
			p.blocker = "an older job"
		}
	}
}

// start gives a job its minimum, and as much more of what it asks for as there is room for.
func (p *pass) start(e *entry, minimum need) bool {
	var most int32
	for i := range e.roles {
		most = max(most, e.roles[i].Replicas-e.roles[i].least)
	}
	with := func(extra int) need {
		return e.lacks(func(r *role) int32 { return min(r.least+int32(extra), r.Replicas) })
	}
	if !p.supply(e, with(int(most))) {
		if most == 0 || !p.free.fits(minimum.demands) {
			return false
		}
		extra := sort.Search(int(most)-1, func(extra int) bool { return !p.free.fits(with(extra + 1).demands) })
		p.supply(e, with(extra))
	}
	e.phase, e.gained = running, true
	return true
}
