package jobs

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/status"
)

// restart charges the causes and retires what they restart, all in one status.
func (p *pass) restart(all, causes []incident) {
	if len(causes) == 0 {
		return
	}
	for _, i := range all {
		if !i.disruption() {
			i.book.failed++
		}
	}
	p.charge(causes, causes[len(causes)-1].time)
	p.lengthenStreak()

	for _, cause := range causes {
		notBefore := p.retryTime(p.ledger.attempt(cause.slot()) + 1)
		switch cause.verdict.Action {
		case RestartJob:
			p.ledger.restarts++
			for i := range p.ledger.books {
				p.ledger.books[i].started = false
				p.reset(&p.ledger.books[i], notBefore)
			}
		case RestartRole:
			for i := range cause.book.slots {
				if s := &cause.book.slots[i]; s.member || s.succeeded {
					s.retire()
				}
			}
			p.reset(cause.book, notBefore)
		default:
			cause.slot().retire()
			cause.slot().notBefore = notBefore
		}
	}

	first := causes[max(slices.IndexFunc(causes, incident.wide), 0)]
	reason := string(first.verdict.Action)
	if !first.verdict.Counted {
		reason += "Uncounted"
	}
	p.job.Status.Restarts = p.ledger.restarts
	p.restarted = true
	if !p.job.Policy.Suspend {
		p.enter(status.Restarting, reason, p.describe(first))
	}
}

// reset makes every index of a role, whose children are already retired, run again.
func (p *pass) reset(b *book, notBefore int64) {
	b.draining = b.listed && !p.job.Policy.OverlapAttempts
	for i := range b.slots {
		s := &b.slots[i]
		s.created, s.succeeded, s.notBefore = false, false, 0
		if s.member {
			s.notBefore = notBefore
		}
	}
}

// drain ends the wait for an old attempt once none of it is left. Only a live
// snapshot can show that, since a cache may not have seen a child yet.
func (p *pass) drain() {
	draining := false
	for b, index := range p.ledger.all() {
		if s := &b.slots[index]; b.draining && s.child != nil && p.ledger.current(s) == nil {
			return
		}
	}
	for i := range p.ledger.books {
		draining = draining || p.ledger.books[i].draining
		p.ledger.books[i].draining = false
	}
	p.needLive = p.needLive || draining
}

// replaceOutdated retires the children that a plugin wants made anew.
func (p *pass) replaceOutdated() {
	for _, wiring := range p.wirings {
		if wiring.Outdated == nil {
			continue
		}
		for b, index := range p.ledger.members() {
			s := &b.slots[index]
			if child := p.ledger.sound(s); child != nil && s.created && wiring.Outdated(*child) {
				s.retire()
			}
		}
	}
}

// deleteRetired deletes every child that status has retired.
func (p *pass) deleteRetired() {
	for b, index := range p.ledger.all() {
		if s := &b.slots[index]; s.child != nil && p.ledger.current(s) == nil {
			p.deleteChild(s.child)
		}
	}
}

// expireDelays frees the replacements whose wait is over, and wakes for the next.
func (p *pass) expireDelays() {
	for b, index := range p.ledger.members() {
		s := &b.slots[index]
		if s.notBefore == 0 {
			continue
		}
		if wait := time.Unix(s.notBefore, 0).Sub(p.now); wait > 0 {
			p.wakeIn(wait)
		} else {
			s.notBefore = 0
		}
	}
}
