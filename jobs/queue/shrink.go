package queue

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// A victim is a replica that its job can do without.
type victim struct {
	entry *entry
	role  *role
	member
	// near is set if it shares a node with its job's parameter server or leader.
	near bool
	// surplus is how far above its minimum the role is when this one's turn comes.
	surplus int
	// position is the job's place in the queue.
	position int
}

// nodeTries is how many single nodes makeRoom tries to clear.
const nodeTries = 16

// makeRoom shrinks running jobs so that the demands will fit once their pods are
// gone. If they would fit anyway, or would not even then, no job shrinks. It returns where they will be.
func (c *cluster) makeRoom(demands []packing.Demand) (packing.Packing, bool) {
	if taken, fits := c.soon.Pack(demands); fits {
		return taken, true
	}
	all := c.candidates(demands)
	if taken, fits := c.shrink(singly(withinSurplus(all)), demands); fits {
		return taken, true
	}
	// What each job can spare may be spread too thin, so gather it on one node.
	counts := map[int32]int{}
	for _, v := range all {
		counts[v.Node]++
	}
	nodes := slices.SortedFunc(maps.Keys(counts), func(a, b int32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, node := range nodes[:min(len(nodes), nodeTries)] {
		here := slices.DeleteFunc(slices.Clone(all), func(v victim) bool { return v.Node != node })
		elsewhere := slices.DeleteFunc(slices.Clone(all), func(v victim) bool { return v.Node == node })
		if taken, fits := c.shrink(singly(withinSurplus(append(here, elsewhere...))), demands); fits {
			return taken, true
		}
	}
	return nil, false
}

// candidates lists the replicas whose room could serve the demands, in the order in
// which they go: far ones first, then those of the jobs with most to spare, then
// those of the youngest job.
func (c *cluster) candidates(demands []packing.Demand) []victim {
	var all []victim
	for position, e := range c.entries {
		for i := range e.roles {
			r := &e.roles[i]
			if e.phase != running || int32(len(r.members)) <= r.least {
				continue
			}
			anchors, first := e.anchors(), len(all)
			for _, m := range slices.Backward(r.members) {
				if m.charged != nil && !e.protected(r, m.index) && c.serves(m.Node, demands) {
					all = append(all, victim{entry: e, role: r, member: m, near: slices.Contains(anchors, m.Node), position: position})
				}
			}
			own := all[first:]
			slices.SortStableFunc(own, compareNear)
			for turn := range own {
				own[turn].surplus = len(r.members) - int(r.least) - turn
			}
		}
	}
	slices.SortStableFunc(all, func(a, b victim) int { return cmp.Or(compareNear(a, b), b.surplus-a.surplus, b.position-a.position) })
	return all
}

func compareNear(a, b victim) int {
	switch {
	case a.near == b.near:
		return 0
	case b.near:
		return -1
	}
	return 1
}

// withinSurplus keeps the first victims of each role, down to its minimum.
func withinSurplus(victims []victim) []victim {
	taken := map[*role]int32{}
	return slices.DeleteFunc(slices.Clone(victims), func(v victim) bool {
		taken[v.role]++
		return int32(len(v.role.members))-taken[v.role] < v.role.least
	})
}

// serves reports whether room on a node could be of use to some demands.
func (c *capacity) serves(node int32, demands []packing.Demand) bool {
	return c.closedFor[node] == "" && slices.ContainsFunc(demands, func(d packing.Demand) bool { return d.Shape.Eligible[node] })
}

// An offer is victims that go together or not at all.
type offer struct {
	victims []victim
	// preempts is set if they are all of a job.
	preempts *entry
}

func singly(victims []victim) []offer {
	offers := make([]offer, len(victims))
	for i := range victims {
		offers[i].victims = victims[i : i+1]
	}
	return offers
}

// shrink takes the shortest run of offers that lets the demands in, and then spares those
// of them whose room the demands did not use. It returns where the demands will be.
func (c *capacity) shrink(offers []offer, demands []packing.Demand) (packing.Packing, bool) {
	without := func(n int) *packing.Room {
		r := c.soon.Clone()
		for _, o := range offers[:n] {
			for _, v := range o.victims {
				r.Give(v.Spot, v.charged)
			}
		}
		return r
	}
	if len(offers) == 0 || !without(len(offers)).Fits(demands) {
		return nil, false
	}
	n := sort.Search(len(offers), func(n int) bool { return without(n).Fits(demands) })
	c.soon = without(n)
	taken, _ := c.soon.Pack(demands)
	for _, o := range slices.Backward(offers[:n]) {
		if c.spare(o) {
			continue
		}
		for _, v := range o.victims {
			v.role.remove(v.index)
			v.entry.released = true
		}
		if e := o.preempts; e != nil {
			c.requeue(e)
			e.preempted = true
		}
	}
	return taken, true
}

// spare gives an offer's victims their room back, if all of that is still there.
func (c *capacity) spare(o offer) bool {
	for i, v := range o.victims {
		if !c.soon.Holds(v.Spot, v.charged) {
			for _, back := range o.victims[:i] {
				c.soon.Give(back.Spot, back.charged)
			}
			return false
		}
		c.soon.Take(v.Spot, v.charged)
	}
	return true
}
