// Package stored has all that reads what is not today's format: a status from an earlier
// release, one that an older CRD has pruned, and one that another operator wrote.
package stored

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// State reads the lifecycle's facts from a status of any format.
func State(s status.Job) lifecycle.State {
	phase := s.Condition(s.State())
	state := lifecycle.State{
		Phase:          s.State(),
		Reason:         phase.Reason,
		Message:        phase.Message,
		StartTime:      s.StartTime,
		RunningTime:    s.RunningTime,
		CompletionTime: s.CompletionTime,
		HoldTime:       s.HoldTime,
		PeerLostTime:   s.PeerLostTime,
		Failures:       s.Failures,
		Disruptions:    s.Disruptions,
		Restarts:       s.Restarts,
		Recoveries:     Recoveries(s),
		Outdated:       s.Outdated,
		Incidents:      s.Incidents,
		LostSeconds:    s.LostSeconds,
		Streak:         s.Streak,
		InPlace:        s.InPlace,
		Roles:          s.ReplicaStatuses,
	}
	// Another operator may have left the time of the end out.
	if s.Finished() && s.CompletionTime == nil && !phase.LastTransitionTime.IsZero() {
		state.CompletionTime = &phase.LastTransitionTime
	}
	return state
}

// Recoveries is how many incidents a job has restarted something for. If its status does not
// say, as in formats 1 and 2, the incidents that were charged stand in.
func Recoveries(s status.Job) int32 {
	if s.Recoveries > 0 {
		return s.Recoveries
	}
	charged := int64(s.Failures) + int64(s.Disruptions)
	if s.Is(status.Failed) && charged > 0 && !policy.TraitsOf(s.Condition(status.Failed).Reason).NoIncident {
		charged-- // the last one restarted nothing
	}
	return int32(min(max(charged, int64(s.Restarts)), limits.Count))
}

// ByAnotherOperator reports whether a status has yet to be written by us. Ours has the kind of
// child from the write that first makes the job Created.
func ByAnotherOperator(s status.Job) bool { return s.ChildKind == "" && s.State() != "" }

// Inherited reports whether another operator has begun a job, and may have restarted its containers.
func Inherited(s status.Job) bool {
	return ByAnotherOperator(s) && (s.Is(status.Created) || s.Is(status.Running))
}

// HasServicePerReplica reports whether a pod shows that another operator gave each replica a Service.
func HasServicePerReplica(s status.Job, pod *corev1.Pod) bool {
	return s.ChildKind == "" && pod != nil && pod.Spec.Subdomain == ""
}

// WithGenerations returns the next status with its generation in each condition of some types, so
// that kubectl wait takes them as current. Conditions of format 1 have none, and keep that until
// something else in them changes: an upgrade writes nothing.
func WithGenerations(before, next status.Job, types []status.State) status.Job {
	same := func(a, b metav1.Condition) bool {
		a.ObservedGeneration = b.ObservedGeneration
		return a == b
	}
	if before.ObservedGeneration == next.ObservedGeneration && slices.EqualFunc(before.Conditions, next.Conditions, same) {
		next.Conditions = before.Conditions
		return next
	}
	next.Conditions = slices.Clone(next.Conditions)
	for i, condition := range next.Conditions {
		if slices.Contains(types, status.State(condition.Type)) {
			next.Conditions[i].ObservedGeneration = next.ObservedGeneration
		}
	}
	return next
}

// DrainMessage returns the status's own words for a wait on an old child if an earlier format worded
// that very wait, and otherwise today's. It decides nothing but whether an upgrade rewrites a message.
func DrainMessage(s status.Job, today string) string {
	const format1 = "waiting for the old attempt to go"
	// Format 2 added advice to today's words.
	if message := s.Condition(status.Reconciling).Message; message == format1 || strings.HasPrefix(message, today+"; ") {
		return message
	}
	return today
}

// RefusalTag begins the warning that tells of a refused write when the conditions cannot. Warnings
// are plain strings in every format, so this tag is part of the format.
const RefusalTag = "a write was refused: "

// IsRefusal reports whether a warning has that tag.
func IsRefusal(warning string) bool { return strings.HasPrefix(warning, RefusalTag) }

// PodInJob is the childKind of a role whose pods run in a batch Job each. It only guards
// against an edit that would hide those Jobs, so a CRD may drop it.
const PodInJob = "v1/Pod in batch/v1/Job"

// Essentials clears the fields whose loss does no harm. A CRD from an earlier release lacks
// some of them, and its jobs must carry on.
func Essentials(s status.Job) status.Job {
	s.Conditions = nil
	s.LastFailure = nil
	s.Incidents = nil
	s.LostSeconds = 0
	s.PeerLostTime = nil
	s.MadeOnce = nil
	s.Outdated = 0
	s.Recoveries = 0
	s.RestartRule = ""
	s.Summary = nil
	if s.InPlace != nil {
		s.InPlace = ptr.To(*s.InPlace)
		s.InPlace.Step = 0
	}
	s.ReplicaStatuses = maps.Clone(s.ReplicaStatuses)
	for name, role := range s.ReplicaStatuses {
		role.Streak = nil
		role.PriorRestarts = nil
		if role.ChildKind == PodInJob {
			role.ChildKind = ""
		}
		s.ReplicaStatuses[name] = role
	}
	return s
}
