package queue

import (
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
	"github.com/jobkit/jobkit/status"
)

// repair sets room aside for each member that has no pod yet, and places anew those whose room is gone.
func (c *cluster) repair() {
	displaced := map[*role]int32{}
	for _, e := range c.entries {
		if e.phase == running {
			c.trim(e)
			c.withdrawUnhonoured(e, displaced)
		}
		for i := range e.roles {
			displaced[&e.roles[i]] += c.chargeMembers(e, &e.roles[i])
		}
	}
	for _, e := range c.entries {
		if e.phase == running && !c.replenish(e, displaced) {
			c.goWithout(e)
		}
	}
}

// trim takes the highest members off each role that has been scaled down.
func (c *capacity) trim(e *entry) {
	for i := range e.roles {
		r := &e.roles[i]
		for at := len(r.members) - 1; at >= 0 && r.size() > r.most; at-- {
			if m := r.members[at]; !e.protected(r, m.index) {
				c.release(e, r, m)
			}
		}
	}
}

// release takes a member away. Its room is free once its pod has gone.
func (c *capacity) release(e *entry, r *role, m member) {
	if m.charged != nil {
		c.soon.Give(m.Spot, m.charged)
	}
	r.remove(m.index)
	e.released = true
}

// chargeMembers keeps the members of a role that have their room, and returns how many have not.
func (c *capacity) chargeMembers(e *entry, r *role) (displaced int32) {
	kept := r.members[:0]
	for _, m := range r.members {
		switch {
		case r.isDone(m.index) || (r.later && m.charged == nil):
			m.Spot = packing.Nowhere
		case m.charged != nil:
		case c.free.Holds(m.Spot, r.shape):
			m.charged = r.shape
			c.free.Take(m.Spot, r.shape)
			c.soon.Take(m.Spot, r.shape)
		default:
			displaced++
			e.released = e.released || (e.phase == running && m.nodeName != "")
			e.lostRoom = e.lostRoom || m.nodeName != ""
			continue
		}
		kept = append(kept, m)
	}
	r.members = kept
	return displaced
}

// replenish brings a running job back to its minimum, and if it can, to the size that it had.
func (c *cluster) replenish(e *entry, displaced map[*role]int32) bool {
	minimum := e.lacks(least)
	if c.isSetBack(e) {
		return minimum.isEmpty()
	}
	if !minimum.isEmpty() && !c.supply(e, minimum) {
		return false
	}
	for i := range e.roles {
		r := &e.roles[i]
		for n := min(displaced[r], r.most-r.size()); n > 0 && c.addOne(e, r, n); {
			n--
		}
	}
	return true
}

// goWithout deals with a running job that cannot have its minimum. One whose pods still work,
// as after a scale-up, keeps them, and has the first pick of any room. Any other goes back to
// waiting, in its old place, rather than hold room that it cannot use.
func (c *capacity) goWithout(e *entry) {
	works := false
	for _, m := range e.members() {
		works = works || m.isBound()
	}
	broken := e.lostRoom || e.job.Status.Is(status.Restarting)
	if !works || e.neverRan || (broken && !e.isBatch) {
		c.evict(e)
		return
	}
	for i, indexes := range e.lacks(least).indexes {
		for _, index := range indexes {
			e.roles[i].add(member{index: index, Spot: packing.Nowhere})
		}
	}
	e.short = true
}

func (c *capacity) evict(e *entry) {
	for _, m := range e.members() {
		if m.charged != nil {
			c.soon.Give(m.Spot, m.charged)
		}
	}
	c.requeue(e)
}

// requeue has a job wait again, whose room has been accounted for.
func (c *capacity) requeue(e *entry) {
	for i := range e.roles {
		e.roles[i].members = nil
	}
	e.phase = waiting
	e.released = true
	e.next.PreemptTime = nil
	c.freesRoom = true
}
