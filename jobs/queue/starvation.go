package queue

import (
	"slices"
	"time"
)

// Reserved room stands idle until the last job in the way ends, and a job that has run for long is
// likely to run for long yet. For example, a job that needs the whole cluster waits behind one that
// runs all day: a reservation would start it no sooner, and would stop all other work for that day.
//
// So by default a starving job reserves only the room of jobs that are young beside its own wait. Its
// wait grows without end and their ages begin anew, so its turn comes.
const (
	// waitsPerRun is how many times longer a job must have waited than a job in its way has run.
	waitsPerRun = 12
	// shortestWait is the wait before which a job has no reservation. Until longestWait it has one
	// only if passing jobs hold passingShare of the room that is in use.
	shortestWait = time.Hour
	longestWait  = 24 * time.Hour
	passingShare = 0.75
	// reservationRecheck is how often the jobs' ages are looked at while one starves.
	reservationRecheck = 5 * time.Minute
)

// reserveIfCheap gives a starving job a reservation by that rule. One job has such a reservation at a time.
func (b *backfill) reserveIfCheap(e *entry, holders []*entry) (reserved bool) {
	waited := b.now.Sub(e.waitingSince())
	if waited < shortestWait {
		b.wakeAt(e.waitingSince().Add(shortestWait))
		return false
	}
	b.wakeAt(b.now.Add(reservationRecheck))
	if slices.ContainsFunc(b.reservations, func(r reservation) bool { return r.againstAll }) {
		return false
	}
	young := slices.DeleteFunc(slices.Clone(holders), func(holder *entry) bool { return b.now.Sub(b.admitTime(holder)) > waited/waitsPerRun })
	if waited < longestWait && !b.arePassing(young, holders, waited) {
		return false
	}
	return b.reserveAmong(e, young, true)
}

// arePassing reports whether most of the room in use is that of young jobs, which will probably end soon.
// A large job that has itself queued for long is young only because it has just had its turn, and does not count.
func (b *backfill) arePassing(young, holders []*entry, waited time.Duration) bool {
	var inUse, passing float64
	for _, holder := range holders {
		inUse += b.nodesHeldBy(holder)
	}
	const oneNode = 1 + 1e-6
	for _, holder := range young {
		held := b.nodesHeldBy(holder)
		isLarge := held > max(oneNode, inUse/3)
		if !isLarge || b.now.Sub(holder.next.EnqueueTime.Time) <= waited/2 {
			passing += held
		}
	}
	return passing >= passingShare*inUse
}

func (c *capacity) nodesHeldBy(e *entry) (nodes float64) {
	for _, m := range e.members() {
		if m.charged != nil {
			nodes += c.WeightOf(m.charged)
		}
	}
	return nodes
}
