package policy

import (
	"fmt"
	"time"

	"github.com/jobkit/jobkit/status"
)

// Counts are what a job has been charged so far.
type Counts struct {
	// Failures are the incidents whose verdict was Counted.
	Failures int32
	// Disruptions are the incidents that were not the program's fault.
	Disruptions int32
}

// Limits are the most that each of [Counts] may be. Nil is unlimited.
type Limits struct {
	Failures, Disruptions *int32
}

// Fatal is why a job has failed.
type Fatal struct {
	// Time is when the cause arose, or zero if that is not known.
	Time time.Time
	// Reason and Message suit a condition. Package status has the reasons as constants.
	Reason, Message string
}

// Charge returns the counts with incidents added. Give it each incident once, which takes
// a status that records which were given. If yours has only a number, use [CountOnce] instead.
func Charge(counts Counts, causes ...Incident) Counts {
	for i := range causes {
		if causes[i].Verdict.Counted {
			counts.Failures++
		}
		if causes[i].isDisruption() && !causes[i].Verdict.Exempt {
			counts.Disruptions++
		}
	}
	return counts
}

// FirstFatal returns the first of the [RootCauses] that fails the job, by its verdict or
// by taking a count past its limit. The counts are those from before these causes.
// It returns nil if the job goes on.
//
// The count from [CountOnce] includes the causes already, and they stay for another pass.
// With that, pass no limits here, and hold the count against its limit with [PastLimit].
//
// Only a new incident passes a limit. Lowering one below its count fails no job until then.
func FirstFatal(counts Counts, causes []Incident, limits Limits) *Fatal {
	for _, cause := range causes {
		counts = Charge(counts, cause)
		var reason, detail string
		switch {
		case cause.Verdict.Action == FailJob && cause.Verdict.Rule != "":
			reason = status.ReasonFailureRuleMatched
		case cause.Verdict.Action == FailJob && cause.Result.Reason == ReasonNoProgress:
			reason = status.ReasonNoProgress
		case cause.Verdict.Action == FailJob && cause.Result.OutOfRetries && cause.Result.Reason == status.ReasonBackoffLimitExceeded:
			reason = status.ReasonBackoffLimitExceeded
		case cause.Verdict.Action == FailJob:
			reason = status.ReasonReplicaFailed
		case cause.Verdict.Counted && PastLimit(limits.Failures, counts.Failures):
			reason = status.ReasonBackoffLimitExceeded
			detail = fmt.Sprintf("; that is failure %d, and the limit is %d", counts.Failures, *limits.Failures)
		case cause.isDisruption() && !cause.Verdict.Exempt && PastLimit(limits.Disruptions, counts.Disruptions):
			reason = status.ReasonDisruptionLimitExceeded
			detail = fmt.Sprintf("; that is disruption %d, and the limit is %d", counts.Disruptions, *limits.Disruptions)
		default:
			continue
		}
		return &Fatal{Time: cause.Result.Time, Reason: reason, Message: cause.Describe() + detail}
	}
	return nil
}

// PastLimit reports whether a count exceeds a limit. Nil is unlimited, and any count exceeds a negative one.
func PastLimit(limit *int32, count int32) bool { return limit != nil && count > *limit }

// RestartsReachLimit reports whether the container restarts of a job's pods, summed, reach
// its backoff limit. As for a batch Job, reaching it is enough, and any restart reaches a limit of 0.
func RestartsReachLimit(limit *int32, restarts int64) bool {
	return limit != nil && restarts > 0 && restarts >= int64(*limit)
}
