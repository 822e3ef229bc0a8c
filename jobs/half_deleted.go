package jobs

import (
	"time"

	"k8s.io/utils/ptr"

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
func listHalfDeleted(seen *reading, next *stepped) (objects []Object, soonest time.Duration) {
	consider := func(object Object) {
		half, wait := halfDeleted(object, next.now)
		if half {
			objects = append(objects, object)
		}
		soonest = limits.Sooner(soonest, wait)
	}
	for _, child := range next.everyUnsettled() {
		if child.Deleting && !child.Gone && child.Object != nil {
			consider(child.Object)
		}
	}
	for _, object := range seen.snapshot.Objects {
		if seen.job.owns(object) {
			consider(object)
		}
	}
	return objects, soonest
}
