package jobs

import (
	"slices"

	"github.com/jobkit/jobkit/status"
)

// CleanUp returns the children to delete from a finished job. A job that failed on
// a deadline or limit stops every child that has not ended, whatever its policy.
func CleanUp(policy RunPolicy, s status.Job, children []Child) []Child {
	var doomed []Child
	clean := cleaning(policy, s)
	for i := range children {
		if clean(&children[i]) {
			doomed = append(doomed, children[i])
		}
	}
	return doomed
}

func cleaning(policy RunPolicy, s status.Job) func(*Child) bool {
	all, live := policy.CleanPodPolicy == CleanAll, policy.CleanPodPolicy == CleanRunning
	switch s.Condition(status.Failed).Reason {
	case status.ReasonBackoffLimitExceeded, status.ReasonDisruptionLimitExceeded, status.ReasonDeadlineExceeded, status.ReasonStartupDeadlineExceeded:
		live = true
	}
	finished := s.Finished()
	return func(child *Child) bool { return finished && !child.Deleting && (all || (live && !child.Ended)) }
}

// finish keeps the counts of a finished job current, and cleans up after it.
func (p *pass) finish() {
	s := &p.job.Status
	if s.CompletionTime == nil { // another operator left it out
		s.CompletionTime = new(s.Condition(s.State()).LastTransitionTime)
		if s.CompletionTime.IsZero() {
			s.CompletionTime = new(p.wholeNow())
		}
	}
	p.plan.RequeueAfter = 0
	p.ledger.enrolKnown()
	p.ledger.note()

	clean := cleaning(p.job.Policy, *s)
	for b, index := range p.ledger.all() {
		slot := &b.slots[index]
		slot.notBefore, b.draining = 0, false
		if child := p.ledger.sound(slot); child != nil && slot.created && child.Result != nil && child.Result.Outcome == Failure {
			slot.created, slot.failed = false, true
			b.failed++
		}
		if child := slot.child; child != nil && (clean(child) || (!child.Ended && p.ledger.current(slot) == nil)) {
			p.deleteChild(child)
		}
	}
	for _, child := range p.ledger.strays {
		if clean(child) {
			p.deleteChild(child)
		}
	}
	p.forceDelete()
	p.deleteTransient(nil)
	p.deleteServices()

	past, wait := PastTTL(p.job.Policy, *s, p.now)
	p.plan.DeleteJob = past
	p.wakeIn(wait)
}

// deleteServices waits until no child is alive, since one may still need its peers' names.
func (p *pass) deleteServices() {
	policy := p.job.Policy.CleanPodPolicy
	alive := slices.ContainsFunc(p.snapshot.Children, func(c Child) bool { return !c.Ended })
	if p.job.NoDNS || alive || (policy != CleanRunning && policy != CleanAll) {
		return
	}
	for _, object := range p.snapshot.Objects {
		if kindOf(object) == serviceKind {
			p.deleteObject(object)
		}
	}
}
