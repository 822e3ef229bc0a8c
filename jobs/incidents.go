package jobs

import (
	"cmp"
	"slices"
	"time"
)

// An incident is a member's current child that has failed, been disrupted or been lost.
type incident struct {
	book    *book
	index   int32
	result  *Result
	time    time.Time
	verdict Verdict
}

func (i incident) slot() *slot { return &i.book.slots[i.index] }

func (i incident) disruption() bool { return i.result.Outcome == Disruption }

func (i incident) wide() bool {
	return i.verdict.Action == RestartJob || i.verdict.Action == RestartRole
}

func (p *pass) describe(i incident) string {
	message := i.result.describe(p.job.ChildName(i.book.role.Name, i.index))
	if i.verdict.Rule != "" {
		message += "; failure rule " + i.verdict.Rule + " matched"
	}
	return message
}

// incidents lists what has gone wrong, earliest first, and then in role and index order.
func (p *pass) incidents() []incident {
	judge := p.job.Overrides.Judge
	if judge == nil {
		judge = Judge
	}
	var found []incident
	for b, index := range p.ledger.members() {
		s := &b.slots[index]
		child := p.ledger.current(s)
		switch {
		case !s.created:
			continue
		case child == nil && p.job.Policy.Suspend && p.kind.Suspend == nil:
			continue // it would be deleted anyway
		case child == nil:
			p.needLive = true
			child = &Child{Role: b.role.Name, Index: index, Attempt: p.ledger.attempt(s), Ended: true,
				Result: &Result{Outcome: Disruption, Reason: reasonDeleted}}
		case !s.seen.decided || s.seen.damaged:
			continue
		}
		found = append(found, incident{book: b, index: index, result: child.Result, time: p.timeOf(child.Result), verdict: judge(p.job, *child)})
	}
	slices.SortStableFunc(found, func(a, b incident) int { return a.time.Compare(b.time) })
	return found
}

// timeOf takes an unknown time as now.
func (p *pass) timeOf(result *Result) time.Time { return cmp.Or(result.Time, p.now) }

// causes picks the incidents that are charged, so that one that takes its peers
// with it costs one retry. A disruption explains the crashes in what it restarts,
// fatal ones too. A failure explains only those that would be retried.
func causes(all []incident) []incident {
	job := -1
	roles := map[*book]int{}
	outranks := func(i, other int) bool { return all[i].disruption() && !all[other].disruption() }
	for i, this := range all {
		role, known := roles[this.book]
		switch {
		case this.verdict.Action == RestartJob && (job < 0 || outranks(i, job)):
			job = i
		case this.verdict.Action == RestartRole && (!known || outranks(i, role)):
			roles[this.book] = i
		}
	}
	// A disruption that restarts a role also explains a peer's call for a whole restart.
	if job >= 0 {
		if role, known := roles[all[job].book]; known && outranks(role, job) {
			return causes(slices.DeleteFunc(slices.Clone(all), func(i incident) bool { return i.book == all[job].book && !i.disruption() }))
		}
	}

	var charged []incident
	for i, this := range all {
		explains := func(cause int) bool {
			return cause != i && (this.verdict.Action != FailJob || outranks(cause, i))
		}
		role, known := roles[this.book]
		if i == job || ((job < 0 || !explains(job)) && (!known || !explains(role))) {
			charged = append(charged, this)
		}
	}
	return charged
}

// charge adds incidents up to a time to the job's counters.
func (p *pass) charge(causes []incident, until time.Time) {
	for _, cause := range causes {
		if cause.time.After(until) {
			return
		}
		if cause.verdict.Counted {
			p.job.Status.Failures++
		}
		if cause.disruption() {
			p.job.Status.Disruptions++
		}
	}
}
