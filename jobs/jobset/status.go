package jobset

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/status"
)

// Status is the status of a JobSet. All but Lifecycle is derived from Lifecycle.
type Status struct {
	// Conditions are Completed, Failed, Suspended, RestartingJobSet, StartupPolicyInProgress,
	// StartupPolicyCompleted, Reconciling and Stalled. Others are kept.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// ObservedGeneration is the generation of the spec that this status answers.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Restarts counts restarts of the whole set.
	// +optional
	// +kubebuilder:default=0
	Restarts int32 `json:"restarts"`
	// RestartsCountTowardsMax counts those of them that were charged to maxRestarts.
	RestartsCountTowardsMax int32 `json:"restartsCountTowardsMax,omitempty"`
	// ExecutionAttempts is 0 for the set's first run, and rises with each restart of the whole set and each resumption.
	// +kubebuilder:validation:Minimum=0
	ExecutionAttempts *int32 `json:"executionAttempts,omitempty"`
	// TerminalState is "Completed" or "Failed" once the set has finished.
	TerminalState string `json:"terminalState,omitempty"`
	// ReplicatedJobsStatus is in the order of the spec.
	// +listType=map
	// +listMapKey=name
	ReplicatedJobsStatus []ReplicatedJobStatus `json:"replicatedJobsStatus,omitempty"`
	// Lifecycle is the controller's memory. A set that another controller began has none.
	Lifecycle *status.Job `json:"lifecycle,omitempty"`
}

// ReplicatedJobStatus counts the Jobs of one replicated job.
type ReplicatedJobStatus struct {
	// Name is the replicated job's.
	Name string `json:"name"`
	// Ready counts the Jobs of the current attempt whose pods are all ready or done.
	Ready int32 `json:"ready"`
	// Succeeded counts those that have completed.
	Succeeded int32 `json:"succeeded"`
	// Failed counts those that failed and were not replaced.
	Failed int32 `json:"failed"`
	// Active counts those that have pods, terminating ones included.
	Active int32 `json:"active"`
	// Suspended counts those that are suspended.
	Suspended int32 `json:"suspended"`
	// JobRestarts is how often each index has been restarted alone. It is left out
	// if none has, or if there are more than 1,024 replicas.
	// +listType=atomic
	JobRestarts []int32 `json:"jobRestarts,omitempty"`
	// JobRestartsCountTowardsMax is how many of those were charged to maxRestarts. It is left out if none was.
	// +listType=atomic
	JobRestartsCountTowardsMax []int32 `json:"jobRestartsCountTowardsMax,omitempty"`
}

const (
	completed         = "Completed"
	startupInProgress = "StartupPolicyInProgress"
	startupCompleted  = "StartupPolicyCompleted"

	maxListed = 1024
)

// With returns the status that follows from a new lifecycle status.
func (s Status) With(spec *Spec, lifecycle status.Job) Status {
	before := s.lifecycle()
	next := Status{
		Conditions: slices.Clone(s.Conditions), ObservedGeneration: lifecycle.ObservedGeneration, Lifecycle: &lifecycle,
		Restarts: lifecycle.Restarts, RestartsCountTowardsMax: s.RestartsCountTowardsMax, ExecutionAttempts: s.executionAttemptsWith(lifecycle),
	}
	charged := lifecycle.Failures - before.Failures
	if lifecycle.Finished() {
		charged = 0 // the last failure restarts nothing
	} else if lifecycle.Restarts > before.Restarts && charged > 0 {
		next.RestartsCountTowardsMax++
		charged--
	}
	for i := range spec.ReplicatedJobs {
		replicated := &spec.ReplicatedJobs[i]
		r := lifecycle.ReplicaStatuses[replicated.Name]
		counts := ReplicatedJobStatus{
			Name: replicated.Name, Ready: r.Ready, Succeeded: r.Succeeded, Failed: r.FailedIndexes.Len(), Active: r.Active, Suspended: r.Suspended,
		}
		if n := replicated.replicas(); len(r.Retired) > 0 && n > 0 && n <= maxListed {
			counts.JobRestarts, counts.JobRestartsCountTowardsMax, charged = s.jobRestarts(replicated, r, charged)
		}
		next.ReplicatedJobsStatus = append(next.ReplicatedJobsStatus, counts)
	}
	if before.Finished() && lifecycle.ChildKind == "" {
		// It finished under another controller, and the Jobs that it counted may have gone.
		next.ReplicatedJobsStatus = s.ReplicatedJobsStatus
	}
	next.reportRestart(before, lifecycle)
	next.mirror(lifecycle)
	if spec.inOrder() {
		next.reportStartup(lifecycle)
	}
	return next
}

// executionAttemptsWith is nil for a set that has yet to run. One that has run without the count starts it at its restarts.
func (s Status) executionAttemptsWith(next status.Job) *int32 {
	before := s.lifecycle()
	isSuspended := meta.IsStatusConditionTrue(s.Conditions, string(status.Suspended))
	runs := next.Is(status.Created) && !next.Is(status.Suspended)
	count := s.ExecutionAttempts
	if count == nil && (before.Restarts > 0 || before.StartTime != nil) {
		count = &before.Restarts
	}
	switch {
	case count == nil && runs:
		return ptr.To[int32](0)
	case count == nil:
		return nil
	}
	attempts := int64(*count) + int64(max(next.Restarts-before.Restarts, 0))
	if isSuspended && runs && !next.Finished() {
		attempts++
	}
	return ptr.To(int32(min(attempts, limits.Count)))
}

// jobRestarts gives the new charges to the indexes that have just restarted, lowest
// first, and returns those that are left.
func (s Status) jobRestarts(replicated *ReplicatedJob, r status.Replicas, charged int32) (all, counted []int32, left int32) {
	all, counted = make([]int32, replicated.replicas()), make([]int32, replicated.replicas())
	if i := slices.IndexFunc(s.ReplicatedJobsStatus, func(old ReplicatedJobStatus) bool { return old.Name == replicated.Name }); i >= 0 {
		copy(all, s.ReplicatedJobsStatus[i].JobRestarts)
		copy(counted, s.ReplicatedJobsStatus[i].JobRestartsCountTowardsMax)
	}
	for _, retired := range r.Retired {
		for index := range retired.Indexes.All() {
			if int(index) >= len(all) {
				break
			}
			if retired.Count > all[index] && charged > 0 {
				counted[index]++
				charged--
			}
			all[index] = retired.Count
		}
	}
	if slices.Max(counted) == 0 {
		counted = nil
	}
	return all, counted, charged
}

// mirror copies the conditions that JobSet has, under its names and reasons.
func (s *Status) mirror(lifecycle status.Job) {
	for _, state := range [...]status.State{status.Reconciling, status.Stalled, status.Suspended, status.Failed, status.Succeeded} {
		c := lifecycle.Condition(state)
		c.Reason = cmp.Or(reasons[c.Reason], c.Reason)
		switch {
		case c.Type == "":
			if state == status.Reconciling || state == status.Stalled {
				meta.RemoveStatusCondition(&s.Conditions, string(state))
			}
			continue
		case state == status.Succeeded:
			c.Type, c.Reason, s.TerminalState = completed, "AllJobsCompleted", completed
		case state == status.Failed:
			s.TerminalState = c.Type
		}
		meta.SetStatusCondition(&s.Conditions, c)
	}
	if suspended := meta.FindStatusCondition(s.Conditions, string(status.Suspended)); suspended != nil && lifecycle.StartTime != nil {
		s.set(suspended.Type, false, "ResumeJobs", "", *lifecycle.StartTime) // even if another controller set it
	}
}

// reportRestart keeps the condition that is true from a restart of the whole set until it runs again.
func (s *Status) reportRestart(before, lifecycle status.Job) {
	const restarting = "RestartingJobSet"
	state := lifecycle.Condition(lifecycle.State())
	if lifecycle.Restarts > before.Restarts && lifecycle.Is(status.Restarting) {
		reason := "DefaultFailurePolicy"
		if lifecycle.RestartRule != "" {
			reason = text.Reason("FailurePolicy_" + lifecycle.RestartRule)
		}
		s.set(restarting, true, reason, state.Message, state.LastTransitionTime)
		return
	}
	ends := map[status.State]string{status.Running: "JobsReady", status.Failed: "JobSetFailed", status.Succeeded: "JobSetCompleted", status.Suspended: "JobSetSuspended"}
	if reason := ends[lifecycle.State()]; reason != "" && meta.IsStatusConditionTrue(s.Conditions, restarting) {
		s.set(restarting, false, reason, state.Message, state.LastTransitionTime)
	}
}

func (s *Status) reportStartup(lifecycle status.Job) {
	if !lifecycle.Is(status.Created) || lifecycle.Is(status.Suspended) || lifecycle.Is(status.Failed) {
		return
	}
	done := lifecycle.Is(status.Running) || lifecycle.Is(status.Succeeded) || meta.IsStatusConditionTrue(s.Conditions, startupCompleted)
	for _, r := range lifecycle.ReplicaStatuses {
		done = done && (r.Started || lifecycle.Is(status.Succeeded))
	}
	at := lifecycle.Condition(lifecycle.State()).LastTransitionTime
	s.set(startupInProgress, !done, "InOrderStartupPolicyInProgress", "the replicated jobs start one after another", at)
	if done || meta.FindStatusCondition(s.Conditions, startupCompleted) != nil {
		s.set(startupCompleted, done, "InOrderStartupPolicyCompleted", "every replicated job has started", at)
	}
}

func (s *Status) set(kind string, holds bool, reason, message string, at metav1.Time) {
	c := metav1.Condition{Type: kind, Status: metav1.ConditionFalse, Reason: reason, Message: message, LastTransitionTime: at}
	c.ObservedGeneration = s.Lifecycle.Condition(s.Lifecycle.State()).ObservedGeneration
	if holds {
		c.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&s.Conditions, c)
}
