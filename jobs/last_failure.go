package jobs

import (
	"slices"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// laterFailure returns the record of an incident if that is a failure, and no earlier
// than the stored one. Otherwise it returns the stored one.
func laterFailure(stored *status.Failure, incident policy.Incident) *status.Failure {
	at := wholeSeconds(incident.Result.Time)
	if incident.Result.Outcome != pods.Failure || at.IsZero() || (stored != nil && at.Before(&stored.Time)) {
		return stored
	}
	incident.Verdict = policy.Verdict{}
	return &status.Failure{Time: at, Message: text.Clip(incident.Describe(), maxEventMessage), Node: incident.Result.Node}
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
			next.LastFailure = laterFailure(next.LastFailure, policy.Incident{Name: child.name(), Result: *child.LastCrash})
		}
	}
	return next
}
