package jobs

import "strings"

// Dependency makes one role wait for another.
type Dependency struct {
	// Role is the role that waits.
	Role string `json:"role"`
	// After is the role that it waits for.
	After string `json:"after"`
	// Until is Ready if unset.
	Until Milestone `json:"until,omitempty"`
}

// Milestone is a point in a role's life that others can wait for.
type Milestone string

const (
	// Ready is reached when the role's required replicas are ready or done.
	Ready Milestone = "Ready"
	// Complete is reached when all of its replicas have succeeded.
	Complete Milestone = "Complete"
)

// MayStart reports whether a role's turn in the start order has come. Once status
// records that it has, as [Count] does, it stays so.
func MayStart(job Job, children []Child, role string) bool {
	l := survey(job, children)
	b := l.book(role)
	l.open(job.Policy)
	return b != nil && b.started
}

// awaited is the first of a role's dependencies that is not met, or nil.
func (l *ledger) awaited(policy RunPolicy, b *book) *Dependency {
	for i, dependency := range policy.StartOrder {
		if strings.EqualFold(dependency.Role, b.role.Name) && !l.reached(dependency) {
			return &policy.StartOrder[i]
		}
	}
	return nil
}

func (l *ledger) reached(dependency Dependency) bool {
	after := l.book(dependency.After)
	if after == nil {
		return true
	}
	members, done, up := l.progress(after)
	if members == 0 && after.role.Required() == 0 {
		return after.started // a role that is left out passes its own wait on
	}
	if dependency.Until == Complete {
		return done >= max(members, after.role.Required())
	}
	return up >= after.role.Required()
}

// openGates starts every role whose turn has come, or that is already running, as
// in a job that another operator began.
func (p *pass) openGates() {
	l := p.ledger
	for b, index := range l.members() {
		if p.stored.ChildKind != "" {
			break
		}
		if s := &b.slots[index]; l.current(s) != nil && !s.seen.suspended {
			b.started = true
		}
	}
	l.open(p.job.Policy)
}

func (l *ledger) open(policy RunPolicy) {
	for opened := true; opened; {
		opened = false
		for i := range l.books {
			if b := &l.books[i]; !b.started && l.awaited(policy, b) == nil {
				b.started, opened = true, true
			}
		}
	}
}
