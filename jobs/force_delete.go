package jobs

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/ledger"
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
	if !child.Deleting || child.Gone || child.Node == "" || child.Object == nil {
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

// removalTime is how long the API server may take between marking an object as deleted, with
// no grace period, and removing it.
const removalTime = 3 * time.Second

// halfDeleted reports whether the API server was interrupted between those two steps. Nothing
// holds such an object, and nothing but another delete removes it. If it is too early to
// tell, wait is the time until it is not.
func halfDeleted(object Object, now time.Time) (half bool, wait time.Duration) {
	marked := object.GetDeletionTimestamp()
	if marked == nil || len(object.GetFinalizers()) > 0 || ptr.Deref(object.GetDeletionGracePeriodSeconds(), 0) > 0 {
		return false, 0
	}
	wait = marked.Add(removalTime).Sub(now)
	return wait <= 0, max(wait, 0)
}

// listHalfDeleted lists the children and supporting objects to delete again, and gives the time until another may be.
func listHalfDeleted(seen *observation) (objects []Object, next time.Duration) {
	consider := func(object Object) {
		half, wait := halfDeleted(object, seen.now)
		if half {
			objects = append(objects, object)
		}
		next = limits.Sooner(next, wait)
	}
	children := slices.Clone(seen.strays)
	for _, slot := range seen.slotsWhere(func(slot *ledger.Slot) bool { return slot.Child().Deleting }) {
		children = append(children, seen.child(slot))
	}
	for _, child := range children {
		if child.Deleting && !child.Gone && child.Object != nil {
			consider(child.Object)
		}
	}
	for _, object := range seen.snapshot.Objects {
		if seen.job.Owner.Controls(object) {
			consider(object)
		}
	}
	return objects, next
}
