package queue

// firstCome is the policy FirstCome at work.
type firstCome struct {
	*cluster
	opts     Options
	backfill *backfill
}

// decideFirstCome admits the waiting jobs in their order of arrival, and then grows the running jobs.
func decideFirstCome(c *cluster, snapshot Snapshot, opts Options) Plan {
	f := &firstCome{cluster: c, opts: opts.withDefaults(), backfill: backfillOf(c, opts)}
	updates := c.honourClaims(snapshot.Quotas)
	f.admit()
	f.grow()
	return c.plan(updates)
}

// admit goes through the waiting jobs in order.
func (f *firstCome) admit() {
	for _, e := range f.entries {
		if e.phase == waiting && f.mayStart(e) {
			f.backfill.outsideReservations(e, f.startInTurn)
		}
	}
}

// startInTurn starts a job if it fits. If it does not and has waited long enough, running jobs shrink for
// it. If that would not let it in, it asks for a reservation, around which later jobs go on starting.
func (f *firstCome) startInTurn(e *entry) {
	if !e.released && f.start(e, func(r *role) int32 { return r.asked }) {
		return
	}
	minimum := e.lacks(least).demands
	starves := e.next.EnqueueTime.Add(f.opts.StarveAfter)
	switch blocker := f.blockerOf(minimum); {
	case blocker != "":
		e.next.Message = "waiting behind " + blocker
	case f.now.Before(starves):
		f.wakeAt(starves)
	case !f.mayDisplace(e):
	case f.backfill.atAnyCost:
		f.makeRoom(minimum)
		f.closeNodes(minimum, "an older job")
	default:
		if taken, fits := f.makeRoom(minimum); fits {
			f.keepFor(e, minimum, taken)
		} else {
			e.starves = true
		}
	}
}
