package jobs

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// withCrashesExcused returns the incidents, with the crashes excused that follow from the
// loss of a coupled role's replica. It also returns the time of the latest such loss.
func withCrashesExcused(seen *observation, incidents []policy.Incident) ([]policy.Incident, time.Time) {
	if !slices.ContainsFunc(seen.roles, func(role Role) bool { return role.Coupled }) {
		return incidents, time.Time{}
	}
	var lost time.Time
	if stored := seen.job.Status.PeerLostTime; stored != nil {
		lost = stored.Time
	}
	lost = latestLoss(seen, incidents, lost)

	// Neither of the next two is an incident by itself. They count only if a crash is excused.
	stranded := peersOnFailedNodes(seen)
	latest := latestLoss(seen, stranded, lost)
	// The job can do without an optional replica, so its crash is no reason to start again.
	isOptional := func(incident policy.Incident) bool { return findRole(seen.roles, incident.Role).Optional }
	needed := slices.DeleteFunc(slices.Concat(incidents, stranded, crashesInPlace(seen, latest)), isOptional)
	if excused := policy.Excuse(needed, latest); slices.ContainsFunc(excused, isExcused) {
		optional := slices.DeleteFunc(slices.Clone(incidents), func(incident policy.Incident) bool { return !isOptional(incident) })
		return slices.Concat(excused, optional), lost
	}
	return incidents, lost
}

func isExcused(incident policy.Incident) bool { return incident.Excused }

// latestLoss is the later of a time and the latest disruption of a coupled role's replica.
func latestLoss(seen *observation, incidents []policy.Incident, latest time.Time) time.Time {
	for _, incident := range incidents {
		if incident.Result.Outcome == Disruption && findRole(seen.roles, incident.Role).Coupled && incident.Result.Time.After(latest) {
			latest = incident.Result.Time
		}
	}
	return latest
}

// peersOnFailedNodes lists, as disruptions, the coupled replicas whose node has stopped
// reporting or has rebooted. Their peers crash though Kubernetes has not evicted them.
func peersOnFailedNodes(seen *observation) []policy.Incident {
	var incidents []policy.Incident
	down := func(slot *ledger.Slot) bool {
		return hasTroubledChild(slot) && slot.Created() && seen.child(slot).nodeFailed()
	}
	var judge func(Child) Verdict
	for at, slot := range seen.slotsWhere(down) {
		if !seen.roles[at.role].Coupled {
			continue
		}
		if judge == nil {
			judge = judgeOf(seen.job)
		}
		child := *seen.child(slot)
		child.Result = &Result{Outcome: Disruption, Time: child.UnreachableSince, Reason: pods.ReasonNodeLost, Message: "its node has stopped reporting", Node: child.Node}
		if child.UnreachableSince.IsZero() {
			child.Result.Time = child.RebootTime
			child.Result.Message = "its node has rebooted"
		}
		incidents = append(incidents, incidentOf(seen, at, *child.Result, judge(child)))
	}
	return incidents
}

// crashesInPlace lists the crashes since a time that the kubelet restarts, if they would
// count against a backoff limit. New pods are the only way to take them off that count.
func crashesInPlace(seen *observation, since time.Time) []policy.Incident {
	if since.IsZero() || seen.job.Policy.BackoffLimit == nil {
		return nil
	}
	var incidents []policy.Incident
	for at, slot := range seen.slotsWhere(hasTroubledChild) {
		if crash := seen.child(slot).LastCrash; crash != nil && !crash.Time.Before(since) && policy.IsCrash(*crash) {
			incidents = append(incidents, incidentOf(seen, at, *crash, Verdict{}))
		}
	}
	return incidents
}
