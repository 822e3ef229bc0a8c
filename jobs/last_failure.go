package jobs

import (
	"slices"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// laterFailure returns the record of a child's result if that is a failure, and no earlier
// than the stored one. Otherwise it returns the stored one.
func laterFailure(stored *status.Failure, name string, result pods.Result) *status.Failure {
	at := wholeSeconds(result.Time)
	if result.Outcome != pods.Failure || at.IsZero() || (stored != nil && at.Before(&stored.Time)) {
		return stored
	}
	return &status.Failure{Time: at, Message: text.Clip(result.Describe(name), maxEventMessage), Node: result.Node}
}

// withLastCrash returns the status with the latest crash that the kubelet restarts in place.
// A crash changes the conditions too, so it is recorded only with such a change. Otherwise
// a CRD that lacks the field would have it written again on every pass.
func withLastCrash(members []member, stored, next status.Job) status.Job {
	if stored.Finished() || slices.Equal(stored.Conditions, next.Conditions) {
		return next
	}
	for _, m := range members {
		if child := m.child; m.InPlay() && child.LastCrash != nil {
			next.LastFailure = laterFailure(next.LastFailure, child.name(), *child.LastCrash)
		}
	}
	return next
}
