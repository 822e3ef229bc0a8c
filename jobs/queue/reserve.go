package queue

import (
	"slices"
	"sort"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
)

// A reservation is the room that a job which cannot start yet will get. Other jobs backfill around it.
type reservation struct {
	holder  *entry
	demands []demand
	spots   packing
	// latest is when the jobs in its way must have ended, or zero if one of them has no deadline.
	latest time.Time
	// againstAll is set if its holder starves. Otherwise it binds only lower priorities.
	againstAll bool
}

// maxReservations bounds the work of a decision. The jobs beyond it have their turn as those before them start.
const maxReservations = 8

// outsideReservations serves a job with the room hidden that is reserved against it.
func (p *pass) outsideReservations(e *entry, serve func(*entry)) {
	binding := slices.DeleteFunc(slices.Clone(p.reservations), func(r reservation) bool { return !p.binds(r, e) })
	changeAll := func(change func(*room, spot, *shape)) {
		for _, r := range binding {
			for i, spots := range r.spots {
				for _, at := range spots {
					change(p.free, at, r.demands[i].shape)
					change(p.soon, at, r.demands[i].shape)
				}
			}
			p.free.bounds = nil
			p.soon.bounds = nil
		}
	}
	changeAll((*room).take)
	serve(e)
	if (e.starves || e.outranks) && len(p.reservations) < maxReservations {
		p.reserve(e)
	}
	changeAll((*room).give)
}

// binds reports whether a job must keep out of a reservation. It need not if it will have ended
// by then. Nor need it for a mere priority if it can be preempted.
func (p *pass) binds(r reservation, e *entry) bool {
	if deadline := e.job.Policy.ActiveDeadlineSeconds; e.phase == waiting && deadline != nil && !p.now.Add(limits.Seconds(*deadline)).After(r.latest) {
		return false
	}
	return r.againstAll || (e.priority < r.holder.priority && !e.isPreemptible())
}

// reserve gives a job that cannot start a reservation, if one can be found.
func (p *pass) reserve(e *entry) {
	holders := slices.DeleteFunc(slices.Clone(p.entries), func(other *entry) bool { return other.phase != running })
	switch {
	case e.starves && p.reservesAtAnyCost:
		// If pods that are not the queue's are in the way, nobody knows which will end first.
		if !p.reserveAmong(e, holders, true) && len(p.reservations) == 0 {
			p.closeNodes(e.lacks(least).demands, "an older job")
		}
	case e.starves && p.reserveIfCheap(e, holders):
	case e.outranks:
		p.reserveAmong(e, holders, false)
	}
}

func (p *pass) admitTime(e *entry) time.Time { return ptr.Deref(e.next.AdmitTime, p.stamp).Time }

// reserveAmong finds where a job will fit once the fewest of some running jobs have ended, oldest first.
// A job that is admitted later is never among those, so the wait only gets shorter.
func (p *pass) reserveAmong(e *entry, holders []*entry, againstAll bool) (found bool) {
	demands := e.lacks(least).demands
	slices.SortStableFunc(holders, func(a, b *entry) int { return p.admitTime(a).Compare(p.admitTime(b)) })
	without := func(n int) *room {
		r := p.soon.clone()
		for _, holder := range holders[:n] {
			for _, m := range holder.members() {
				if m.charged != nil {
					r.give(m.spot, m.charged)
				}
			}
		}
		return r
	}
	if !without(len(holders)).fits(demands) {
		return false
	}
	n := sort.Search(len(holders), func(n int) bool { return without(n).fits(demands) })
	spots, _ := without(n).pack(demands)

	reserved := reservation{holder: e, demands: demands, spots: spots, againstAll: againstAll}
	for _, holder := range holders[:n] {
		deadline, started := holder.job.Policy.ActiveDeadlineSeconds, holder.job.Status.StartTime
		if deadline == nil || started == nil {
			reserved.latest = time.Time{}
			break
		}
		reserved.latest = later(reserved.latest, started.Add(limits.Seconds(*deadline+holder.next.WaitedSeconds)))
	}
	p.reservations = append(p.reservations, reserved)
	return true
}
