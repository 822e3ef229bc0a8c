package lifecycle

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// maxNewIncidents is how many of one step's incidents the history takes, so that a mass
// preemption does not push out all that came before it.
const maxNewIncidents = status.MaxIncidents / 2

// recordIncidents adds a step's causes to the history. At most one entry still loses time: each new one ends
// the one before, so that no second is counted twice.
func (j *job) recordIncidents(found assessment) {
	if len(found.causes) == 0 {
		return
	}
	step := j.furthestStep()
	// A cause had begun by the time that a rank lost its peer, however late a kubelet shows it.
	var lostPeer time.Time
	for _, incident := range found.incidents {
		if incident.Result.Symptom == pods.LostPeer {
			lostPeer = earliest(lostPeer, incident.Result.Time)
		}
	}
	j.state.Incidents = slices.Clone(j.state.Incidents)
	for _, cause := range found.causes[:min(len(found.causes), maxNewIncidents)] {
		entry := j.entryFor(cause)
		entry.Step = step
		if !lostPeer.IsZero() && lostPeer.Before(entry.Time.Time) {
			entry.Time = *wholeSeconds(lostPeer)
		}
		if found.fatal != nil && cause.Result.Time.Equal(found.fatal.Time) {
			entry.Action = string(policy.FailJob)
		}
		if j.roles[j.find(cause.Role)].Optional && cause.Verdict.Action == policy.RestartReplica {
			entry.LostSeconds = ptr.To[int64](0)
		} else {
			j.endLoss(entry.Time.Time)
		}
		j.state.Incidents = append(j.state.Incidents, entry)
	}
	j.state.Incidents = j.state.Incidents[max(len(j.state.Incidents)-status.MaxIncidents, 0):]
}

func (j *job) entryFor(cause policy.Incident) status.Incident {
	const longestName, longestException = validation.DNS1123SubdomainMaxLength, 128
	at, result := place{j.find(cause.Role), cause.Index}, cause.Result
	entry := status.Incident{
		Time:       *wholeSeconds(result.Time),
		Role:       cause.Role,
		Index:      cause.Index,
		BlamesNode: policy.BlamesNode(cause),
		Outcome:    string(result.Outcome),
		Reason:     text.Reason(result.Reason),
		Exception:  text.Clip(result.Exception, longestException),
		Action:     string(cause.Verdict.Action),
		Counted:    cause.Verdict.Counted,
	}
	if finding := j.findingAt(at); finding != nil && !finding.Since.IsZero() {
		entry.Time = *wholeSeconds(finding.Since)
	}
	if len(result.Exits) > 0 {
		entry.ExitCode = result.Exits[0].Code
	}
	if result.Symptom == pods.LostPeer || result.Symptom == pods.NodeError {
		entry.Reason = string(result.Symptom)
	}
	name := text.Clip(cause.Name, longestName)
	if cause.Certainty == policy.Unknown {
		entry.ReportedBy = name
		if result.Remote {
			entry.Rank = result.Rank
		}
		return entry
	}
	entry.Replica = name
	if cause.Culprit != "" {
		entry.Replica = text.Clip(cause.Culprit, longestName)
		entry.ReportedBy = name
	}
	entry.Guess = cause.Certainty == policy.Guess
	entry.Node = text.Clip(result.Node, longestName)
	entry.Rank = result.Rank
	// A batch Job's pod that is replaced may just have been preempted.
	if s := j.slot(at); s.hasReplica() && j.replica(s).Group && result.Reason == ReasonPodLost {
		entry.BlamesNode = false
	}
	return entry
}

// furthestStep is the highest step that a replica's current attempt has reported.
func (j *job) furthestStep() (step int64) {
	for i := range j.replicas {
		if process := j.replicas[i].Process; process != nil {
			step = max(step, process.Step)
		}
	}
	return step
}

// followLoss ends the loss of time once work goes on, or the job no longer means to work. A
// program that has reported steps works again at its next step, and any other once the job is Running.
func (j *job) followLoss() {
	open := j.openIncident()
	switch {
	case open == nil:
	case j.state.Finished() || j.state.Phase == status.Suspended:
		j.endLoss(j.now)
	case j.state.Phase != status.Running:
	case open.Step == 0:
		j.endLoss(j.now)
	default:
		if resumed := j.firstStepAfter(open.Time.Time); !resumed.IsZero() {
			j.endLoss(resumed)
		}
	}
	if j.state.Phase == status.Suspended {
		j.state.LostSeconds = 0
	}
}

// firstStepAfter is the earliest step that is known to have come in a later second than a time, or zero.
func (j *job) firstStepAfter(t time.Time) (first time.Time) {
	for i := range j.replicas {
		r := &j.replicas[i]
		if !r.hasLiveProcess() || !j.takesPart(r) {
			continue
		}
		// A replica that has run on through the incident had its first step long before.
		if step := r.Process.FirstStep; step.After(t) {
			first = earliest(first, step)
		} else if step := r.Process.Activity.Step; step.After(t.Add(time.Second)) {
			first = earliest(first, step)
		}
	}
	return first
}

// openIncident returns the entry that still loses time, or nil.
func (j *job) openIncident() *status.Incident {
	for i := range j.state.Incidents {
		if j.state.Incidents[i].LostSeconds == nil {
			return &j.state.Incidents[i]
		}
	}
	return nil
}

func (j *job) endLoss(end time.Time) {
	if j.openIncident() == nil {
		return
	}
	j.state.Incidents = slices.Clone(j.state.Incidents)
	open := j.openIncident()
	lost := max(end.Unix()-open.Time.Unix(), 0)
	open.LostSeconds = &lost
	j.state.LostSeconds = max(j.state.LostSeconds, 0) + lost
}
