package queue

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs"
)

// serveUrgent keeps room for each urgent pod, and has jobs shrink if there is none.
func (p *pass) serveUrgent() {
	var unplaced [][]demand
	for _, t := range p.urgent {
		demands := []demand{{p.shapeOf(&t.pod.Spec, t.share), 1}}
		if taken, ok := p.free.pack(demands); ok {
			p.soon.take(taken[0][0], demands[0].shape)
			if t.sharePod != nil {
				p.plan.Update = append(p.plan.Update, jobs.Update{Old: t.sharePod, New: placed(t.sharePod, p.nodeName(taken[0][0].node), taken[0][0].device)})
			}
		} else if p.empty.fits(demands) {
			p.makeRoom(demands)
			unplaced = append(unplaced, demands)
		}
	}
	for _, demands := range unplaced {
		p.closeNodes(demands, "an urgent pod")
	}
}

// admit goes through the waiting jobs in order.
func (p *pass) admit() {
	for _, e := range p.entries {
		if e.phase == waiting && p.mayStart(e) {
			p.outsideReservations(e, p.startInTurn)
		}
	}
}

// startInTurn starts a job if it fits. If it does not and has waited long enough, running jobs shrink for
// it. If that would not let it in, it asks for a reservation, around which later jobs go on starting.
func (p *pass) startInTurn(e *entry) {
	if !e.released && p.start(e, func(r *role) int32 { return r.asked }) {
		return
	}
	minimum := e.lacks(least).demands
	starves := e.next.EnqueueTime.Add(p.opts.StarveAfter)
	switch blocker := p.blockerOf(minimum); {
	case blocker != "":
		e.next.Message = "waiting behind " + blocker
	case p.now.Before(starves):
		p.wakeAt(starves)
	case !p.mayDisplace(e):
	case p.reservesAtAnyCost:
		p.makeRoom(minimum)
		p.closeNodes(minimum, "an older job")
	default:
		if taken, fits := p.makeRoom(minimum); fits {
			p.keepFor(e, minimum, taken)
		} else {
			e.starves = true
		}
	}
}

// keepFor keeps the room that some demands will get, once its pods have gone, from the jobs that come after.
func (p *pass) keepFor(e *entry, demands []demand, taken packing) {
	for i, spots := range taken {
		for _, at := range spots {
			p.free.take(at, demands[i].shape)
		}
	}
	p.useQuota(e, demands)
	p.wakeAt(p.now.Add(time.Second)) // room that no pod holds is free as soon as this is stored
}

// closeNodes lets nothing more onto the nodes that could serve what some demands lack. Other pools stay open.
func (p *pass) closeNodes(demands []demand, blocker string) {
	lacking := slices.DeleteFunc(slices.Clone(demands), p.free.hasSlots)
	if len(lacking) == 0 {
		lacking = demands
	}
	if p.closedFor == nil {
		p.closedFor = map[int32]string{}
		p.free.closed = make([]bool, len(p.nodes))
		p.soon.closed = p.free.closed
	}
	for node := range int32(len(p.nodes)) {
		serves := func(d demand) bool { return d.count > 0 && p.empty.slots(node, d.shape, 1) > 0 }
		if !p.free.closed[node] && slices.ContainsFunc(lacking, serves) {
			p.free.closed[node] = true
			p.closedFor[node] = blocker
		}
	}
}

// blockerOf says what the nodes are kept for without which some demands could never fit, or is empty.
func (p *pass) blockerOf(demands []demand) string {
	if len(p.closedFor) == 0 {
		return ""
	}
	if p.open == nil {
		p.open = p.empty.clone()
		p.open.closed = p.free.closed
	}
	if p.open.fits(demands) {
		return ""
	}
	for node, closed := range p.free.closed {
		if closed && slices.ContainsFunc(demands, func(d demand) bool { return d.count > 0 && d.shape.eligible[node] }) {
			return p.closedFor[int32(node)]
		}
	}
	return ""
}
