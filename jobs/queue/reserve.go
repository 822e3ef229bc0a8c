package queue

import (
	"slices"
	"sort"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// A reservation is the room that a job which cannot start yet will get. Other jobs backfill around it.
type reservation struct {
	holder  *entry
	demands []packing.Demand
	spots   packing.Packing
	// latest is when the jobs in its way must have ended, or zero if one of them has no deadline.
	latest time.Time
	// againstAll is set if its holder starves. Otherwise it binds only lower priorities.
	againstAll bool
}

// backfill has the reservations that one decision has made so far.
type backfill struct {
	*cluster
	reservations []reservation
	// atAnyCost is set if StarveAfter was given, so that room is kept for a starving job however long that idles it.
	atAnyCost bool
}

func backfillOf(c *cluster, opts Options) *backfill {
	return &backfill{cluster: c, atAnyCost: opts.StarveAfter != 0}
}

// maxReservations bounds the work of a decision. The jobs beyond it have their turn as those before them start.
const maxReservations = 8

// outsideReservations serves a job with the room hidden that is reserved against it.
func (b *backfill) outsideReservations(e *entry, serve func(*entry)) {
	binding := slices.DeleteFunc(slices.Clone(b.reservations), func(r reservation) bool { return !b.binds(r, e) })
	changeAll := func(change func(*packing.Room, packing.Spot, *packing.Shape)) {
		for _, r := range binding {
			for i, spots := range r.spots {
				for _, at := range spots {
					change(b.free, at, r.demands[i].Shape)
					change(b.soon, at, r.demands[i].Shape)
				}
			}
		}
	}
	changeAll((*packing.Room).Take)
	serve(e)
	if (e.starves || e.outranks) && len(b.reservations) < maxReservations {
		b.reserve(e)
	}
	changeAll((*packing.Room).Give)
}

// binds reports whether a job must keep out of a reservation. It need not if it will have ended
// by then. Nor need it for a mere priority if it can be preempted.
func (b *backfill) binds(r reservation, e *entry) bool {
	if deadline := e.job.Policy.ActiveDeadlineSeconds; e.phase == waiting && deadline != nil && !b.now.Add(limits.Seconds(*deadline)).After(r.latest) {
		return false
	}
	return r.againstAll || (e.priority < r.holder.priority && !e.isPreemptible())
}

// reserve gives a job that cannot start a reservation, if one can be found.
func (b *backfill) reserve(e *entry) {
	holders := slices.DeleteFunc(slices.Clone(b.entries), func(other *entry) bool { return other.phase != running })
	switch {
	case e.starves && b.atAnyCost:
		// If pods that are not the queue's are in the way, nobody knows which will end first.
		if !b.reserveAmong(e, holders, true) && len(b.reservations) == 0 {
			b.closeNodes(e.lacks(least).demands, "an older job")
		}
	case e.starves && b.reserveIfCheap(e, holders):
	case e.outranks:
		b.reserveAmong(e, holders, false)
	}
}

func (c *clock) admitTime(e *entry) time.Time { return ptr.Deref(e.next.AdmitTime, c.stamp).Time }

// reserveAmong finds where a job will fit once the fewest of some running jobs have ended, oldest first.
// A job that is admitted later is never among those, so the wait only gets shorter.
func (b *backfill) reserveAmong(e *entry, holders []*entry, againstAll bool) (found bool) {
	demands := e.lacks(least).demands
	slices.SortStableFunc(holders, func(x, y *entry) int { return b.admitTime(x).Compare(b.admitTime(y)) })
	without := func(n int) *packing.Room {
		r := b.soon.Clone()
		for _, holder := range holders[:n] {
			for _, m := range holder.members() {
				if m.charged != nil {
					r.Give(m.Spot, m.charged)
				}
			}
		}
		return r
	}
	if !without(len(holders)).Fits(demands) {
		return false
	}
	n := sort.Search(len(holders), func(n int) bool { return without(n).Fits(demands) })
	spots, _ := without(n).Pack(demands)

	reserved := reservation{holder: e, demands: demands, spots: spots, againstAll: againstAll}
	for _, holder := range holders[:n] {
		deadline, started := holder.job.Policy.ActiveDeadlineSeconds, holder.job.Status.StartTime
		if deadline == nil || started == nil {
			reserved.latest = time.Time{}
			break
		}
		reserved.latest = later(reserved.latest, started.Add(limits.Seconds(*deadline+holder.next.WaitedSeconds)))
	}
	b.reservations = append(b.reservations, reserved)
	return true
}
