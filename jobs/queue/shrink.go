package queue

import (
	"cmp"
	"maps"
	"slices"
	"sort"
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
func (p *pass) makeRoom(demands []demand) (packing, bool) {
	if taken, fits := p.soon.pack(demands); fits {
		return taken, true
	}
	all := p.candidates(demands)
	if taken, fits := p.shrink(singly(withinSurplus(all)), demands); fits {
		return taken, true
	}
	// What each job can spare may be spread too thin, so gather it on one node.
	counts := map[int32]int{}
	for _, v := range all {
		counts[v.node]++
	}
	nodes := slices.SortedFunc(maps.Keys(counts), func(a, b int32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	for _, node := range nodes[:min(len(nodes), nodeTries)] {
		here := slices.DeleteFunc(slices.Clone(all), func(v victim) bool { return v.node != node })
		elsewhere := slices.DeleteFunc(slices.Clone(all), func(v victim) bool { return v.node == node })
		if taken, fits := p.shrink(singly(withinSurplus(append(here, elsewhere...))), demands); fits {
			return taken, true
		}
	}
	return nil, false
}

// candidates lists the replicas whose room could serve the demands, in the order in
// which they go: far ones first, then those of the jobs with most to spare, then
// those of the youngest job.
func (p *pass) candidates(demands []demand) []victim {
	var all []victim
	for position, e := range p.entries {
		for i := range e.roles {
			r := &e.roles[i]
			if e.phase != running || int32(len(r.members)) <= r.least {
				continue
			}
			anchors, first := e.anchors(), len(all)
			for _, m := range slices.Backward(r.members) {
				if m.charged != nil && !e.protected(r, m.index) && p.serves(m.node, demands) {
					all = append(all, victim{entry: e, role: r, member: m, near: slices.Contains(anchors, m.node), position: position})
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
func (p *pass) serves(node int32, demands []demand) bool {
	return p.closedFor[node] == "" && slices.ContainsFunc(demands, func(d demand) bool { return d.shape.eligible[node] })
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
func (p *pass) shrink(offers []offer, demands []demand) (packing, bool) {
	without := func(n int) *room {
		r := p.soon.clone()
		for _, o := range offers[:n] {
			for _, v := range o.victims {
				r.give(v.spot, v.charged)
			}
		}
		return r
	}
	if len(offers) == 0 || !without(len(offers)).fits(demands) {
		return nil, false
	}
	n := sort.Search(len(offers), func(n int) bool { return without(n).fits(demands) })
	p.soon = without(n)
	taken, _ := p.soon.pack(demands)
	for _, o := range slices.Backward(offers[:n]) {
		if p.spare(o) {
			continue
		}
		for _, v := range o.victims {
			v.role.remove(v.index)
			v.entry.released = true
		}
		if e := o.preempts; e != nil {
			p.requeue(e)
			e.next.Reason = ReasonQueued
			e.next.Message = preemptedMessage
		}
	}
	return taken, true
}

// spare gives an offer's victims their room back, if all of that is still there.
func (p *pass) spare(o offer) bool {
	for i, v := range o.victims {
		if !p.soon.holds(v.spot, v.charged) {
			for _, back := range o.victims[:i] {
				p.soon.give(back.spot, back.charged)
			}
			p.soon.bounds = nil
			return false
		}
		p.soon.take(v.spot, v.charged)
	}
	return true
}
