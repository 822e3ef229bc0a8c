package jobs

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// nodeRecheck is how often a stuck child's node is looked at. Nodes are not watched.
const nodeRecheck = 30 * time.Second

// StuckNodes returns the nodes of children that have been terminating for longer
// than the policy allows. Those that are dead belong in [Snapshot.DeadNodes].
func StuckNodes(policy RunPolicy, children []Child, now time.Time) sets.Set[string] {
	nodes := sets.New[string]()
	for i := range children {
		if past, _ := stuck(policy, &children[i], now); past {
			nodes.Insert(children[i].Node)
		}
	}
	return nodes
}

func stuck(policy RunPolicy, child *Child, now time.Time) (past bool, wait time.Duration) {
	// With no grace period left, only a finalizer holds it, and force does not lift those.
	if !child.Deleting || child.Node == "" || ptr.Deref(child.Object.GetDeletionGracePeriodSeconds(), 0) == 0 {
		return false, 0
	}
	return elapsed(child.Object.GetDeletionTimestamp(), policy.ForceDeleteAfterSeconds, now)
}

func (p *pass) forceDelete() {
	if p.job.Policy.ForceDeleteAfterSeconds == nil {
		return
	}
	for b, index := range p.ledger.all() {
		child := b.slots[index].child
		if child == nil {
			continue
		}
		switch past, wait := stuck(p.job.Policy, child, p.now); {
		case !past:
			p.wakeIn(wait)
		case !p.snapshot.DeadNodes.Has(child.Node):
			p.wakeIn(nodeRecheck)
		case p.spend():
			deletion := p.deletionOf(child)
			deletion.Force = true
			p.plan.Delete = append(p.plan.Delete, deletion)
		}
	}
}
