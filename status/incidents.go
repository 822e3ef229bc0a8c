package status

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// MaxIncidents is how many incidents a status keeps.
const MaxIncidents = 32

// Incident is one failure or disruption. The crashes that only followed from it have no entry of their own,
// unless they came after it had been dealt with.
type Incident struct {
	// Time is when it began. For a hang, that is the last progress.
	Time metav1.Time `json:"time"`
	// Replica is the name of the child at fault. It is empty if that is not known.
	Replica string `json:"replica,omitempty"`
	// Guess is set if Replica is only the likeliest of several.
	Guess bool `json:"guess,omitempty"`
	// ReportedBy names the child that showed the failure, if that is not Replica. For an MPI rank it is the launcher.
	ReportedBy string `json:"reportedBy,omitempty"`
	// Role is that of the child that showed it.
	Role string `json:"role,omitempty"`
	// Index is that child's.
	Index int32 `json:"index,omitempty"`
	// Node is where Replica ran.
	Node string `json:"node,omitempty"`
	// BlamesNode is set if there is evidence that the node was the cause.
	BlamesNode bool `json:"blamesNode,omitempty"`
	// Outcome is Failure or Disruption.
	Outcome string `json:"outcome"`
	// Reason is such as Error, OOMKilled, NoProgress, LostPeer or PreemptionByScheduler.
	Reason string `json:"reason,omitempty"`
	// ExitCode is the rank's own where that is known, and 128 plus the signal for a kill.
	ExitCode int32 `json:"exitCode,omitempty"`
	// Rank is the global rank at fault, if that is known.
	Rank *int32 `json:"rank,omitempty"`
	// Exception is the type of its exception, and never its text.
	Exception string `json:"exception,omitempty"`
	// Action is what the job did: FailJob, RestartReplica, RestartRole or RestartJob.
	Action string `json:"action"`
	// Counted says whether it was charged to the backoff limit.
	Counted bool `json:"counted"`
	// Step is the step that the program had reached, if it reports steps.
	Step int64 `json:"step,omitempty"`
	// LostSeconds is the time until work went on, the next incident began, or the job ended. It is unset until then.
	LostSeconds *int64 `json:"lostSeconds,omitempty"`
}

// Goodput is the share of the time since the job's start that it has not lost to incidents, from 0 to 1.
// It is not known for a job that has no start time, such as a suspended one.
func (s Job) Goodput(now time.Time) (share float64, known bool) {
	if s.StartTime == nil {
		return 0, false
	}
	if s.CompletionTime != nil {
		now = s.CompletionTime.Time
	}
	elapsed := now.Sub(s.StartTime.Time).Seconds()
	if elapsed <= 0 {
		return 1, true
	}
	lost := float64(s.LostSeconds)
	for _, incident := range s.Incidents {
		if incident.LostSeconds == nil {
			lost += max(now.Sub(incident.Time.Time).Seconds(), 0)
		}
	}
	return min(max(1-lost/elapsed, 0), 1), true
}
