package lifecycle

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// excuseCrashes returns the incidents, with the crashes excused that follow from the loss of
// a coupled role's replica. It also returns the time of the latest such loss that was a disruption.
func (j *job) excuseCrashes(incidents []policy.Incident, judge *judge) ([]policy.Incident, time.Time) {
	if !slices.ContainsFunc(j.spec.Roles, func(role Role) bool { return role.couples(0) }) {
		return incidents, time.Time{}
	}
	lost := j.latestLoss(incidents, ptr.Deref(j.state.PeerLostTime, metav1.Time{}).Time)

	// Neither of the next two is an incident by itself. They count only if a crash is excused.
	stranded := j.peersOnFailedNodes(judge)
	latest := j.latestLoss(stranded, lost)
	restarted := j.containerCrashes(latest)

	// The job can do without an optional replica, so its crash is no reason to start again.
	isOptional := func(incident policy.Incident) bool { return j.roles[j.find(incident.Role)].Optional }
	needed := slices.DeleteFunc(slices.Clone(incidents), isOptional)
	excused := policy.Excuse(slices.Concat(needed, slices.DeleteFunc(slices.Concat(stranded, restarted), isOptional)), latest)
	if !slices.ContainsFunc(excused, isExcused) {
		excused = policy.ExcusePeers(needed, j.replacedFailure(needed))
	}
	if !slices.ContainsFunc(excused, isExcused) {
		return incidents, lost
	}
	optional := slices.DeleteFunc(slices.Clone(incidents), func(incident policy.Incident) bool { return !isOptional(incident) })
	return slices.Concat(excused, optional), lost
}

// replacedFailure returns the failure of a coupled replica that the others' crashes may follow from, or the zero
// Incident. It is one that has been replaced before, if that explains a crash, and otherwise this step's first cause.
func (j *job) replacedFailure(incidents []policy.Incident) policy.Incident {
	if len(incidents) == 0 {
		return policy.Incident{}
	}
	if earlier := j.earlierReplacedFailure(); slices.ContainsFunc(policy.ExcusePeers(incidents, earlier), isExcused) {
		return earlier
	}
	if first := policy.Blame(incidents)[0]; first.Result.Outcome == pods.Failure && j.couples(first.Role, first.Index) {
		return first
	}
	return policy.Incident{}
}

// earlierReplacedFailure looks in the history since the job last began anew.
func (j *job) earlierReplacedFailure() policy.Incident {
	for _, past := range slices.Backward(j.state.Incidents) {
		if past.Action == string(policy.RestartJob) || j.state.StartTime == nil || past.Time.Before(j.state.StartTime) {
			break
		}
		if past.Outcome == string(pods.Failure) && j.couples(past.Role, past.Index) {
			result := pods.Result{Outcome: pods.Failure, Time: past.Time.Time}
			return policy.Incident{Role: past.Role, Index: past.Index, Result: result, Verdict: policy.Verdict{Action: policy.Action(past.Action)}}
		}
	}
	return policy.Incident{}
}

func (j *job) couples(role string, index int32) bool {
	position := j.find(role)
	return position >= 0 && j.roles[position].couples(index) && !j.roles[position].Optional
}

func isExcused(incident policy.Incident) bool { return incident.Excused }

// latestLoss is the later of a time and the latest disruption of a coupled role's replica.
func (j *job) latestLoss(incidents []policy.Incident, latest time.Time) time.Time {
	for _, incident := range incidents {
		if incident.Result.Outcome == pods.Disruption && j.roles[j.find(incident.Role)].couples(incident.Index) {
			latest = later(latest, incident.Result.Time)
		}
	}
	return latest
}

// peersOnFailedNodes lists, as disruptions, the coupled replicas whose node has stopped
// reporting or has rebooted. Their peers crash though Kubernetes has not evicted them.
func (j *job) peersOnFailedNodes(judge *judge) []policy.Incident {
	if !j.seen.trouble {
		return nil
	}
	var incidents []policy.Incident
	for _, at := range j.where((*slot).isTroubled) {
		r := j.replica(j.slot(at))
		if !j.roles[at.role].couples(at.index) || j.slot(at).stage != created || !r.nodeFailed() || j.isSpare(at) {
			continue
		}
		result := pods.Result{Outcome: pods.Disruption, Time: r.Trouble.UnreachableSince, Reason: pods.ReasonNodeLost, Message: "its node has stopped reporting", Node: r.Node}
		if result.Time.IsZero() {
			result.Time = r.Trouble.RebootTime
			result.Message = "its node has rebooted"
		}
		incidents = append(incidents, judge.incident(at, result))
	}
	return incidents
}

// containerCrashes lists the crashes since a time that the kubelet restarts, if they would
// count against a limit. New pods are the only way to take them off that count.
func (j *job) containerCrashes(since time.Time) []policy.Incident {
	if since.IsZero() || j.spec.Limits.Failures == nil {
		return nil
	}
	var incidents []policy.Incident
	for _, at := range j.where((*slot).isTroubled) {
		if crash := j.replica(j.slot(at)).Trouble.LastCrash; crash != nil && !crash.Time.Before(since) && policy.IsCrash(*crash) {
			incidents = append(incidents, j.incidentOf(at, *crash, policy.Verdict{}))
		}
	}
	return incidents
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
