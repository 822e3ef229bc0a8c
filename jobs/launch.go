package jobs

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// launch makes the children that are missing and may start, and resumes those
// that are suspended in place.
func (p *pass) launch() {
	suspended := p.job.Policy.Suspend
	for i := range p.ledger.books {
		b := &p.ledger.books[i]
		if !p.mayLaunch(b) {
			continue
		}
		if b.role.Size() > 0 {
			p.job.Status = p.job.Status.Start(p.now)
		}
		if b.draining || p.unsupported {
			continue
		}
		for index := range b.role.Members() {
			s := &b.slots[index]
			switch child := p.ledger.current(s); {
			case s.succeeded:
			case child != nil && s.seen.suspended && !suspended:
				p.resume(b, index, child)
			case s.child == nil && s.notBefore == 0 && p.spend():
				if object := p.build(b, index); object != nil {
					p.plan.Create = append(p.plan.Create, object)
				}
			}
		}
	}
}

func (p *pass) mayLaunch(b *book) bool {
	if !p.job.Policy.Suspend {
		return b.started && p.held(b.role.Name) == nil
	}
	waits := func(d Dependency) bool { return strings.EqualFold(d.Role, b.role.Name) }
	return p.kind.Suspend != nil && !slices.ContainsFunc(p.job.Policy.StartOrder, waits)
}

// build makes an index's child, or returns nil and fails the pass.
func (p *pass) build(b *book, index int32) Object {
	replica := Replica{Role: b.role.Name, Index: index, Attempt: p.ledger.attempt(&b.slots[index]), Suspended: p.job.Policy.Suspend}
	object, err := p.kind.Build(p.job, replica, func(pod *corev1.Pod) {
		p.edit(Draft{Replica: replica, Pod: pod, MainContainer: b.role.mainName()})
	})
	name := p.job.ChildName(b.role.Name, index)
	if err != nil {
		p.err = fmt.Errorf("building %s %s/%s: %w", p.kind.Kind.Kind, p.job.Owner.Namespace, name, err)
		return nil
	}
	p.job.own(object, p.kind.Kind, name)
	return object
}
