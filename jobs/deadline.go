package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// PastDeadline reports whether the job has been active for longer than its policy
// allows. If not, wait is the time until it will have been, or zero for never.
//
// It looks at no child. [Decide] lets a success or failure from before the deadline stand.
func PastDeadline(runPolicy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if runPolicy.Suspend || s.Finished() {
		return false, 0
	}
	return policy.Deadline(s.StartTime, runPolicy.ActiveDeadlineSeconds, now)
}

// PastTTL reports whether a finished job is due for deletion. If not, wait is the
// time until it will be, or zero for never. [Decide] also waits for sidecars.
func PastTTL(runPolicy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if !s.Finished() {
		return false, 0
	}
	return policy.TTL(s.CompletionTime, runPolicy.TTLSecondsAfterFinished, now)
}

// withClock returns the status with the time from which its deadlines run. For a job that a
// fault has kept from starting, that is when its present spec stalled. No start time is
// stored for it, because that would tell a queue that the job has been admitted.
func withClock(job Job) status.Job {
	s := job.Status
	if stalled := s.Condition(status.Stalled); s.StartTime == nil && s.ObservedGeneration == job.Owner.Generation && keepsFromStarting(stalled.Reason) {
		s.StartTime = &stalled.LastTransitionTime
	}
	return s
}

func keepsFromStarting(reason string) bool {
	return slices.Contains([]string{status.ReasonInvalidSpec, status.ReasonPluginFailed, status.ReasonUnreadable, status.ReasonUnresolved}, reason)
}

// pastInvalidLimit is PastDeadline for [Job.InvalidLimit].
func pastInvalidLimit(state *jobState) (past bool, wait time.Duration) {
	job := state.job
	stalled := job.Status.Condition(status.Stalled)
	reported := stalled.Reason == status.ReasonInvalidSpec && job.Status.ObservedGeneration == job.Owner.Generation
	if job.InvalidLimit <= 0 || job.Policy.Suspend || state.mode != modeInvalid || !reported {
		return false, 0
	}
	if state.ledger.Any(func(slot *ledger.Slot) bool { return slot.Child().Active }) {
		return false, 0
	}
	wait = stalled.LastTransitionTime.Add(job.InvalidLimit).Sub(state.now)
	return wait <= 0, max(wait, 0)
}

// pastStartupDeadline is PastDeadline for a job that has not been Running yet.
func pastStartupDeadline(state *jobState) (past bool, wait time.Duration) {
	s, runPolicy := withClock(state.job), state.job.Policy
	exempt := runPolicy.StartupDeadlineSeconds == nil || runPolicy.Suspend || s.RunningTime != nil || s.Is(status.Running)
	if exempt || upAndRunning(state) {
		return false, 0
	}
	return policy.Deadline(s.StartTime, runPolicy.StartupDeadlineSeconds, state.now)
}

// upAndRunning reports whether the job has earned the state Running. An invalid spec
// cannot say how many replicas that takes, so then it is all that have started.
func upAndRunning(state *jobState) bool {
	if state.mode.may().followSpec {
		return state.running()
	}
	down := func(slot *ledger.Slot) bool {
		return slot.Created() && (!slot.Child().Ready || !slot.HasValidChild())
	}
	for at := range state.slotsWhere(down) {
		if !state.roles[at.role].Optional {
			return false
		}
	}
	return state.ledger.Any((*ledger.Slot).HasStarted)
}

// passedDeadline returns the job's failure if a deadline has passed. A deadline of 0
// is an invalid spec, and fails no job.
func passedDeadline(state *jobState) *policy.Fatal {
	s, runPolicy := withClock(state.job), state.job.Policy
	var active, startup *policy.Fatal
	if past, _ := PastDeadline(runPolicy, s, state.now); past && *runPolicy.ActiveDeadlineSeconds > 0 {
		limit := limits.Seconds(*runPolicy.ActiveDeadlineSeconds)
		message := fmt.Sprintf("the job was active for longer than its deadline of %s", limit)
		active = &policy.Fatal{Time: s.StartTime.Add(limit), Reason: status.ReasonDeadlineExceeded, Message: message}
	}
	if past, _ := pastStartupDeadline(state); past && *runPolicy.StartupDeadlineSeconds > 0 {
		limit := limits.Seconds(*runPolicy.StartupDeadlineSeconds)
		message := fmt.Sprintf("the job was not running within %s", limit)
		if why := cmp.Or(state.firstWaitingChild(), s.Condition(status.Stalled).Message, s.Condition(status.Reconciling).Message); why != "" {
			message += ": " + why
		}
		startup = &policy.Fatal{Time: s.StartTime.Add(limit), Reason: status.ReasonStartupDeadlineExceeded, Message: message}
	}
	if past, _ := pastInvalidLimit(state); past && active == nil && startup == nil {
		message := "the job has been invalid for too long: " + s.Condition(status.Stalled).Message
		return &policy.Fatal{Time: state.now, Reason: status.ReasonInvalidSpec, Message: message}
	}
	return earlier(active, startup)
}
