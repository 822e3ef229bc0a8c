package queue

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

const (
	// enough lets a job start in free room, without shrinking other jobs, if it would reach this fraction of its target speed.
	enough = 0.5
	// leastSpeedUp is the rise in speed for which a running job is resized.
	leastSpeedUp = 1.2
	// payback is how many times over a resize must earn its cost.
	payback = 2
	// shortestTurn is how many times the cost of its start a job runs before it may be preempted.
	shortestTurn = 4
	// waitsPerTurn is how much longer a job has starved than the turn that it then gets.
	waitsPerTurn = 12
)

// shortestFirst is the policy ShortestFirst at work.
type shortestFirst struct {
	*cluster
	opts     Options
	backfill *backfill
	// order has the jobs that may get room, best first.
	order []*entry
}

// decideShortestFirst estimates each job's remaining work, and shares the room out by priority and by that.
func decideShortestFirst(c *cluster, snapshot Snapshot, opts Options) Plan {
	p := &shortestFirst{cluster: c, opts: opts.withDefaults(), backfill: backfillOf(c, opts)}
	p.lookAtAll()
	updates := c.honourClaims(snapshot.Quotas)
	p.checkPriorities(snapshot)
	p.shareOut()
	return c.plan(updates)
}

// shareOut gives each job a target, and then moves the jobs toward those, best
// first. A job gives up room only when another is about to use it.
func (p *shortestFirst) shareOut() {
	var candidates []*entry
	for _, e := range p.entries {
		if (e.phase == running && !e.short) || (e.phase == waiting && p.mayStart(e) && (p.mayDisplace(e) || p.free.Fits(e.lacks(least).demands))) {
			candidates = append(candidates, e)
		}
	}
	p.order = p.setTargets(candidates)
	for _, e := range p.order {
		switch {
		case e.released:
		case e.phase == waiting:
			p.backfill.outsideReservations(e, p.serveWaiting)
		default:
			p.backfill.outsideReservations(e, p.resize)
		}
	}
	for _, e := range p.order {
		if e.phase == waiting && !p.isStarving(e) {
			p.wakeAt(e.waitingSince().Add(p.opts.StarveAfter))
		}
		// Time changes the bids.
		if e.phase == waiting || e.soleElasticRole() != nil {
			p.wakeAt(p.now.Add(p.opts.GrowAfter))
		}
	}
}

func (p *shortestFirst) isStarving(e *entry) bool {
	return e.phase == waiting && !e.released && p.now.Sub(e.waitingSince()) >= p.opts.StarveAfter
}

func (e *entry) isPreemptible() bool {
	policy := e.job.Policy.SchedulingPolicy
	return policy != nil && policy.Preemptible
}

// mayPreempt reports whether a running job allows preemption, and has had its turn.
func (p *shortestFirst) mayPreempt(e *entry) bool {
	turnEnds := e.next.PreemptTime
	return e.phase == running && e.isPreemptible() && !e.gained && (turnEnds == nil || !p.now.Before(turnEnds.Time))
}

func (p *shortestFirst) serveWaiting(e *entry) {
	starving := p.isStarving(e)
	minimum := e.lacks(least).demands
	sizes := p.largestFit(e, target)
	if e.chosen && (sizes == nil || e.speedAt(sizes) < enough*e.speedAt(target)) {
		if p.takeRoom(e, e.lacks(target).demands) || (sizes == nil && p.takeRoom(e, minimum)) {
			return
		}
	}
	if sizes != nil && p.start(e, sizes) {
		// A job that starved gets a long turn, so that it is sure to get work done.
		turn := shortestTurn * p.opts.ResizeCost
		if starving {
			turn = max(turn, p.opts.StarveAfter/waitsPerTurn)
		}
		if e.isPreemptible() {
			e.next.PreemptTime = ptr.To(metav1.NewTime(p.stamp.Add(turn).Truncate(time.Second)))
		}
		return
	}
	if blocker := p.blockerOf(minimum); blocker != "" {
		e.next.Message = "waiting behind " + blocker
	} else if p.isWithinQuota(e) && p.mayDisplace(e) {
		e.starves = starving
		e.outranks = slices.ContainsFunc(p.order, func(other *entry) bool { return other.priority < e.priority })
	}
}

// resize grows a running job toward its target, or shrinks one that has been measured to be faster so.
// One that keeps its size is gathered.
func (p *shortestFirst) resize(e *entry) {
	if e.gained || !e.chosen || p.isSetBack(e) || p.now.Sub(e.waitingSince()) < p.opts.GrowAfter {
		return
	}
	if r := e.soleElasticRole(); r != nil && r.target < r.size() && p.pays(e, target) {
		for _, v := range p.excessOf(e) {
			p.release(e, v.role, v.member)
		}
		return
	}
	wanted := func(r *role) int32 { return max(r.target, r.size()) }
	if !p.pays(e, wanted) {
		if r := e.soleElasticRole(); r != nil {
			p.gather(e, r)
		}
		return
	}
	sizes := p.largestFit(e, wanted)
	if sizes == nil || (e.speedAt(sizes) < enough*e.speedAt(wanted) && p.takeRoom(e, e.lacks(wanted).demands)) || !p.pays(e, sizes) {
		return
	}
	for i := range e.roles {
		r := &e.roles[i]
		for n := sizes(r) - r.size(); n > 0 && p.addOne(e, r, n); {
			n--
		}
	}
}

// pays reports whether other sizes would earn the cost of the change before the job ends.
func (p *shortestFirst) pays(e *entry, sizes func(*role) int32) bool {
	now, then := e.speedAt((*role).size), e.speedAt(sizes)
	saved := e.left/now - e.left/then
	return then >= leastSpeedUp*now && saved >= payback*p.opts.ResizeCost.Seconds()
}

// excessOf lists a job's members beyond its target, those on the nodes where it has fewest first.
func (p *shortestFirst) excessOf(e *entry) []victim {
	var all []victim
	for i := range e.roles {
		r := &e.roles[i]
		excess := r.size() - max(r.target, r.least)
		if excess <= 0 || !r.isElastic() {
			continue
		}
		count := map[int32]int{}
		var own []victim
		for _, m := range slices.Backward(r.members) {
			count[m.Node]++
			if m.charged != nil && !e.protected(r, m.index) {
				own = append(own, victim{entry: e, role: r, member: m})
			} else {
				count[m.Node] += len(r.members)
			}
		}
		slices.SortStableFunc(own, func(a, b victim) int { return cmp.Or(count[a.Node]-count[b.Node], cmp.Compare(b.Node, a.Node)) })
		all = append(all, own[:min(len(own), int(excess))]...)
	}
	return all
}

// takeRoom has other jobs give up room beyond their targets so that some demands will fit, and keeps
// that room from the jobs that come after. It reports whether they will fit once the pods have gone.
func (p *shortestFirst) takeRoom(e *entry, demands []packing.Demand) bool {
	if !p.mayDisplace(e) || p.pastQuota(e, demands) != "" {
		return false
	}
	taken, fits := p.soon.Pack(demands)
	if !fits {
		taken, fits = p.shrink(p.offersTo(e, demands), demands)
	}
	if fits {
		p.keepFor(e, demands, taken)
	}
	return fits
}

// offersTo lists what other jobs could give up for one. First come their pods beyond their targets, from
// the job with most, since each resize has its cost. Then come whole jobs that got no target, worst first.
func (p *shortestFirst) offersTo(e *entry, demands []packing.Demand) []offer {
	var shrinking [][]victim
	var whole []offer
	for _, other := range slices.Backward(p.order) {
		if other == e || other.phase != running || other.gained {
			continue
		}
		if !other.chosen && p.mayPreempt(other) && other.priority <= e.priority {
			preempted := offer{preempts: other}
			for r, m := range other.members() {
				if m.charged != nil {
					preempted.victims = append(preempted.victims, victim{entry: other, role: r, member: *m})
				}
			}
			if slices.ContainsFunc(preempted.victims, func(v victim) bool { return p.serves(v.Node, demands) }) {
				whole = append(whole, preempted)
			}
			continue
		}
		shrinking = append(shrinking, slices.DeleteFunc(p.excessOf(other), func(v victim) bool {
			return !p.serves(v.Node, demands) || (other.priority > e.priority && v.index < v.role.asked)
		}))
	}
	slices.SortStableFunc(shrinking, func(a, b []victim) int { return len(b) - len(a) })
	return append(singly(slices.Concat(shrinking...)), whole...)
}
