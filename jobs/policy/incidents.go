package policy

import (
	"cmp"
	"slices"

	"github.com/jobkit/jobkit/jobs/pods"
)

// Incident is a replica that has failed or been disrupted.
type Incident struct {
	// Name is its pod's, for messages.
	Name string
	// Role and Index say which replica it is. Incidents of one role have the same text in Role.
	Role  string
	Index int32
	// Result is from [pods.Ending], and Verdict from [Judge].
	Result  pods.Result
	Verdict Verdict
	// Named is from [Rules.Names]. Such a failure is the program's, whatever has happened to its peers.
	Named bool
	// Excused is set by [Excuse] and [ExcusePeers] on a crash that follows from another incident.
	Excused bool
	// Certainty is set by [Blame] and [RootCauses].
	Certainty Certainty
	// Culprit names the pod in which a launcher's failed rank ran, if that is another.
	Culprit string
}

// Describe words the incident for a condition or an event.
func (i Incident) Describe() string {
	sentence := i.Result.Describe(cmp.Or(i.Culprit, i.Name))
	if i.Culprit != "" {
		sentence += "; " + i.Name + " has reported that"
	}
	if i.Verdict.Rule != "" {
		sentence += "; failure rule " + i.Verdict.Rule + " matched"
	}
	switch {
	case i.Excused:
		sentence += "; that follows from the loss of a peer"
	case i.Certainty == Guess:
		sentence += "; that it was the first cause is a guess"
	case i.Certainty == Unknown:
		sentence = "the replica at fault is not known; " + sentence
	}
	return sentence
}

func (i *Incident) isDisruption() bool { return i.Result.Outcome == pods.Disruption }

// outranks reports whether this is the likelier cause of two incidents, whichever came first.
// A preempted pod's peers often exit before the preempted pod itself is seen to end.
func (i *Incident) outranks(other *Incident) bool {
	if other.isDisruption() {
		return false
	}
	return (i.isDisruption() && !other.Named) || (other.Excused && !i.Excused)
}

// explains reports whether another incident, which this one's restart covers, is its
// side effect. A disruption explains even a fatal crash, and a failure only if that has just lost a peer.
func (i *Incident) explains(other *Incident) bool {
	return i != nil && i != other && (other.Verdict.Action != FailJob || i.outranks(other) || (other.lostPeer() && !i.lostPeer()))
}

// RootCauses returns the incidents that count against the job's limits, in the order of [Blame].
// Entries with the zero Verdict are left out.
//
// When one rank dies, its peers usually crash too. If their role or the job restarts
// anyway, those crashes are side effects and are not counted. For example, under
// RestartJob worker 3 is preempted and workers 0 to 2 exit with 1: that is one
// disruption, and no failure.
//
// It has no memory. On later passes, leave out every pod that the restart is replacing.
func RootCauses(incidents []Incident) []Incident {
	incidents = slices.DeleteFunc(slices.Clone(incidents), func(i Incident) bool { return i.Verdict.Action == "" })
	incidents = Blame(incidents)
	passRestartToCause(incidents)

	jobRestart, roleRestarts := restartCauses(incidents)
	// A disruption that restarts a role also explains a crash in that role which would
	// restart the whole job.
	for jobRestart != nil && roleRestarts[jobRestart.Role] != nil && roleRestarts[jobRestart.Role].outranks(jobRestart) {
		role := jobRestart.Role
		incidents = slices.DeleteFunc(incidents, func(i Incident) bool { return i.Role == role && !i.isDisruption() && !i.Named })
		jobRestart, roleRestarts = restartCauses(incidents)
	}

	var causes []Incident
	for i := range incidents {
		incident := &incidents[i]
		explained := jobRestart.explains(incident) || roleRestarts[incident.Role].explains(incident)
		if incident == jobRestart || !explained {
			causes = append(causes, *incident)
		}
	}
	return causes
}

// restartCauses picks the incident that restarts the job, and those that restart each role:
// the first disruption that does, or else the first failure.
func restartCauses(incidents []Incident) (job *Incident, roles map[string]*Incident) {
	roles = map[string]*Incident{}
	for i := range incidents {
		incident := &incidents[i]
		switch incident.Verdict.Action {
		case RestartJob:
			if job == nil || incident.outranks(job) {
				job = incident
			}
		case RestartRole:
			if known := roles[incident.Role]; known == nil || incident.outranks(known) {
				roles[incident.Role] = incident
			}
		}
	}
	return job, roles
}

// passRestartToCause has the first cause restart the job, if a crash that has only lost a peer would.
// That crash is then explained, and not charged in its place.
func passRestartToCause(ranked []Incident) {
	restartsJob := func(i Incident) bool { return i.lostPeer() && i.Verdict.Action == RestartJob }
	if slices.ContainsFunc(ranked, restartsJob) && ranked[0].Verdict.Action != FailJob && ranked[0].Result.Symptom != "" {
		ranked[0].Verdict.Action = RestartJob
	}
}
