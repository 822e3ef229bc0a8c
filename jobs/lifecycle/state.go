package lifecycle

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// State is all that a job remembers. Its zero value is a new job. Store it whole, in a status field or as
// JSON in one annotation. It grows with the number of distinct attempts, and not with the number of replicas.
// +kubebuilder:object:generate=true
type State struct {
	// Phase is Created, Running, Restarting, Suspended, Succeeded or Failed. Created is any time at
	// which the job waits for replicas and is not restarting.
	Phase status.State `json:"phase,omitempty"`
	// Reason and Message say why the job is Restarting or has Failed.
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`

	// StartTime is when the job could first make replicas, and RunningTime when it was first Running. Suspension clears both.
	StartTime   *metav1.Time `json:"startTime,omitempty"`
	RunningTime *metav1.Time `json:"runningTime,omitempty"`
	// CompletionTime is when the job's outcome was recorded.
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// HoldTime is when the job was asked to suspend, for as long as [Spec.Hold] delays that.
	HoldTime *metav1.Time `json:"holdTime,omitempty"`
	// PeerLostTime is when the job last lost a replica of a coupled role.
	PeerLostTime *metav1.Time `json:"peerLostTime,omitempty"`

	// Failures counts the incidents that were charged to the limit on failures.
	Failures int32 `json:"failures,omitempty"`
	// Disruptions counts the incidents that were not the program's fault.
	Disruptions int32 `json:"disruptions,omitempty"`
	// Restarts counts restarts of the whole job.
	Restarts int32 `json:"restarts,omitempty"`
	// Recoveries counts the incidents that led to a restart of any kind, charged or not.
	Recoveries int32 `json:"recoveries,omitempty"`
	// Outdated counts the replicas that were replaced at the caller's request.
	Outdated int32 `json:"outdated,omitempty"`

	// Incidents are the latest 32, oldest first. LostSeconds is the time that all since StartTime have cost.
	Incidents   []status.Incident `json:"incidents,omitempty"`
	LostSeconds int64             `json:"lostSeconds,omitempty"`

	// Streak is the latest run of incidents, which sets the backoff.
	Streak *status.Streak `json:"streak,omitempty"`
	// InPlace is the record of restarts in place.
	InPlace *status.InPlace `json:"inPlace,omitempty"`
	// Roles has each role's counts, and the attempt and outcome of each of its indexes.
	Roles map[string]status.Replicas `json:"roles,omitempty"`
}

// Finished reports whether the job has an outcome.
func (s State) Finished() bool { return s.Phase == status.Succeeded || s.Phase == status.Failed }

// enter sets the phase, and the times that go with it.
func (s *State) enter(phase status.State, reason, message string, now time.Time) {
	s.Phase = phase
	s.Reason = reason
	s.Message = message
	switch phase {
	case status.Suspended:
		s.StartTime = nil
		s.RunningTime = nil
	case status.Running:
		s.RunningTime = cmp.Or(s.RunningTime, wholeSeconds(now))
	case status.Succeeded, status.Failed:
		s.CompletionTime = wholeSeconds(now)
	}
}

func (s *State) counts() policy.Counts {
	return policy.Counts{Failures: s.Failures, Disruptions: s.Disruptions}
}

func wholeSeconds(t time.Time) *metav1.Time { return ptr.To(metav1.NewTime(t.Truncate(time.Second))) }
