package jobstest

import (
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// checkLeastCounts wants a status to pay for the children that it retires. The upper bound is in checkStatus.
func (c *Cluster) checkLeastCounts(run *Run, next status.Job) {
	stored := run.job.Status
	stops := next.Finished() || next.Is(status.Suspended) || stored.HoldTime != nil
	if stops || next.Outdated > stored.Outdated || run.job.Overrides.Judge != nil {
		return
	}
	due := 0
	for _, role := range run.job.Roles {
		due += run.chargesDue(role, next)
	}
	if next.Restarts > stored.Restarts {
		due = min(due, 1)
		// Where a replica that is lost or fails takes its peers with it, their crash was paid for with that incident.
		coupled := slices.ContainsFunc(run.job.Roles, func(role jobs.Role) bool { return role.Coupled || role.FirstIsCoupled })
		if (coupled && stored.Failures+stored.Disruptions > run.countsAtRestart) || slices.ContainsFunc(run.job.Roles, run.mayRestartFree) {
			due = 0
		}
		run.countsAtRestart = next.Failures + next.Disruptions
	}
	if charged := int(next.Failures - stored.Failures + next.Disruptions - stored.Disruptions); charged < due {
		c.violate("%d incidents were dealt with, and %d counted", due, charged)
	}
}

// chargesDue is the least number of incidents that explains the children of a role that a status retires.
func (r *Run) chargesDue(role jobs.Role, next status.Job) int {
	if r.mayRestartFree(role) {
		return 0
	}
	due := 0
	for index := range role.Replicas {
		if attemptIn(next, role.Name, index) > attemptIn(r.job.Status, role.Name, index) && r.keepsIndex(role, index, next) && !isSpareIn(r.job.Status, role.Name, index) {
			due++
		}
	}
	together := func(rule jobs.FailureRule) bool { return rule.Action == jobs.RestartRole }
	if r.job.Policy.OnFailure == jobs.RestartRole || slices.ContainsFunc(r.job.Policy.FailureRules, together) {
		return min(due, 1)
	}
	return due
}

// mayRestartFree reports whether the spec lets a failure of a role cost nothing.
func (r *Run) mayRestartFree(role jobs.Role) bool {
	isFree := func(rule jobs.FailureRule) bool {
		names := len(rule.Roles) == 0 || slices.ContainsFunc(rule.Roles, func(name string) bool { return strings.EqualFold(name, role.Name) })
		return names && !rule.Disruption && !ptr.Deref(rule.Counted, true)
	}
	return role.Optional || role.LongRunning || slices.ContainsFunc(r.job.Policy.FailureRules, isFree)
}

// isSpareIn reports whether a status lists an index as a spare.
func isSpareIn(s status.Job, role string, index int32) bool {
	ranks := s.ReplicaStatuses[role].Ranks
	return ranks != nil && lists(ranks.Spares, index)
}

// keepsIndex is false for an index that a scale-down or the queue may have taken away.
func (r *Run) keepsIndex(role jobs.Role, index int32, next status.Job) bool {
	if grant := next.Grant; r.cluster.opts.Queue != nil {
		return grant != nil && slices.ContainsFunc(grant.Placements, func(p status.Placement) bool { return p.Role == role.Name && lists(p.Indexes, index) })
	}
	if chosen := next.ReplicaStatuses[role.Name].Indexes; chosen != "" {
		return lists(chosen, index)
	}
	return role.Indexes == nil || slices.Contains(role.Indexes, index)
}

// chargesDisruptions reports whether the spec may hold a disruption against the backoff limit.
func (r *Run) chargesDisruptions() bool {
	charges := func(rule jobs.FailureRule) bool { return rule.Disruption && ptr.Deref(rule.Counted, false) }
	return r.job.Overrides.Judge != nil || slices.ContainsFunc(r.job.Policy.FailureRules, charges)
}

// checkHistory wants each charge to have its entry in the write that makes it.
func (c *Cluster) checkHistory(stored, next status.Job) {
	if len(next.Incidents) == status.MaxIncidents {
		return // older entries may have gone
	}
	var counted, disrupted int32
	for _, incident := range next.Incidents[min(len(stored.Incidents), len(next.Incidents)):] {
		if incident.Counted {
			counted++
		}
		if incident.Outcome == "Disruption" {
			disrupted++
		}
	}
	if counted != next.Failures-stored.Failures || disrupted < next.Disruptions-stored.Disruptions {
		c.violate("the history has %d new charges and %d new disruptions, and the counts do not agree", counted, disrupted)
	}
}
