package jobs

import (
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/jobs/policy"
)

// nodeRecheck is how often a stuck child's node is looked at. Nodes are not watched.
const nodeRecheck = 30 * time.Second

// StuckNodes returns the nodes of children that have been terminating for longer
// than the policy allows. Those that are dead belong in [Snapshot.DeadNodes].
func StuckNodes(runPolicy RunPolicy, children []Child, now time.Time) sets.Set[string] {
	nodes := sets.New[string]()
	for i := range children {
		if past, _ := pastForceDelay(runPolicy, &children[i], now); past {
			nodes.Insert(children[i].Node)
		}
	}
	return nodes
}

// pastForceDelay reports whether a child has been terminating for longer than the policy allows.
func pastForceDelay(runPolicy RunPolicy, child *Child, now time.Time) (past bool, wait time.Duration) {
	if !child.Deleting || child.Node == "" || child.Object == nil {
		return false, 0
	}
	// With no grace period left, only a finalizer holds it, and force does not lift those.
	if ptr.Deref(child.Object.GetDeletionGracePeriodSeconds(), 0) == 0 {
		return false, 0
	}
	return policy.Deadline(child.Object.GetDeletionTimestamp(), runPolicy.ForceDeleteAfterSeconds, now)
}

// terminatingChildren is empty unless the job asks for forced deletion.
func terminatingChildren(state *jobState) []*Child {
	if state.job.Policy.ForceDeleteAfterSeconds == nil {
		return nil
	}
	var children []*Child
	for _, slot := range state.slotsWhere(func(slot *ledger.Slot) bool { return slot.Child().Deleting }) {
		children = append(children, state.child(slot))
	}
	return children
}

// childrenToForce lists the children that are stuck on a dead node.
func childrenToForce(state *jobState, deadNodes sets.Set[string]) []*Child {
	var stuck []*Child
	for _, child := range terminatingChildren(state) {
		if past, _ := pastForceDelay(state.job.Policy, child, state.now); past && deadNodes.Has(child.Node) {
			stuck = append(stuck, child)
		}
	}
	return stuck
}

// nextForceCheck is the time until a terminating child may have to be forced, or zero for never.
func nextForceCheck(state *jobState, deadNodes sets.Set[string]) time.Duration {
	var next time.Duration
	for _, child := range terminatingChildren(state) {
		past, wait := pastForceDelay(state.job.Policy, child, state.now)
		if past && !deadNodes.Has(child.Node) {
			wait = nodeRecheck
		}
		next = sooner(next, wait)
	}
	return next
}
