package jobs

import "github.com/jobkit/jobkit/status"

// suspend stops the job's children: in place if their kind can, and otherwise by
// retiring them, so that every index starts anew.
func (p *pass) suspend() {
	// A child that was just made may not be in the snapshot, so on the way into
	// suspension every member is retired, seen or not.
	started := p.job.Status.StartTime != nil
	for b, index := range p.ledger.all() {
		s := &b.slots[index]
		s.notBefore = 0
		child := p.ledger.current(s)
		if p.kind.Suspend == nil {
			if child != nil || s.created || (started && s.member) {
				s.retire()
			}
			s.succeeded = false
		} else if child != nil && !child.Suspended && !child.Ended && !child.Deleting && p.spend() {
			p.plan.Update = append(p.plan.Update, p.kind.Suspend(child.Object))
		}
	}
	for i := range p.ledger.books {
		p.ledger.books[i].started = false
	}
	p.enter(status.Suspended, p.reason(status.Suspended), p.subject()+" is suspended")
}

// resume takes a child that is suspended in place a step toward running.
func (p *pass) resume(b *book, index int32, child *Child) {
	if !p.spend() {
		return
	}
	if want := p.build(b, index); want != nil {
		if update, ok := p.kind.Resume(child.Object, want); ok {
			p.plan.Update = append(p.plan.Update, update)
			return
		}
	}
	p.writes--
}
