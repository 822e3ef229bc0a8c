package jobs

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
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

// childrenToForce lists the children that are stuck on a dead node, in order of name.
func childrenToForce(seen *observation) []*Child {
	if seen.job.Policy.ForceDeleteAfterSeconds == nil {
		return nil
	}
	var stuck []*Child
	for i := range seen.children {
		child := &seen.children[i]
		if past, _ := pastForceDelay(seen.job.Policy, child, seen.now); past && seen.snapshot.DeadNodes.Has(child.Node) {
			stuck = append(stuck, child)
		}
	}
	slices.SortFunc(stuck, compareNames)
	return stuck
}

// nextForceCheck is the time until a terminating child may have to be forced, or zero for never.
func nextForceCheck(seen *observation) time.Duration {
	if seen.job.Policy.ForceDeleteAfterSeconds == nil {
		return 0
	}
	var next time.Duration
	for i := range seen.children {
		child := &seen.children[i]
		past, wait := pastForceDelay(seen.job.Policy, child, seen.now)
		if past && !seen.snapshot.DeadNodes.Has(child.Node) {
			wait = nodeRecheck
		}
		next = limits.Sooner(next, wait)
	}
	return next
}
