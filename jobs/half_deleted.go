package jobs

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
)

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
