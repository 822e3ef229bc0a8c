package lifecycle

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// startClock gives the job its start time once some role may make replicas.
func (j *job) startClock() {
	mayMake := func(role roleSlots) bool { return role.started && role.size() > 0 }
	if j.state.StartTime == nil && j.mode.may().start && !j.spec.DelayStartTime && slices.ContainsFunc(j.roles, mayMake) {
		j.state.StartTime = wholeSeconds(j.now)
	}
}

// clockStart is the time from which the deadlines run, or nil if they do not.
func (j *job) clockStart() *metav1.Time {
	if j.spec.Suspend || j.state.Finished() {
		return nil
	}
	return cmp.Or(j.state.StartTime, j.spec.StalledSince)
}

func (j *job) activeDeadline() (past bool, wait time.Duration) {
	return policy.Deadline(j.clockStart(), j.spec.ActiveDeadlineSeconds, j.now)
}

func (j *job) startupDeadline() (past bool, wait time.Duration) {
	if j.spec.StartupDeadlineSeconds == nil || j.state.RunningTime != nil || j.state.Phase == status.Running || j.isRunning() {
		return false, 0
	}
	return policy.Deadline(j.clockStart(), j.spec.StartupDeadlineSeconds, j.now)
}

// passedDeadline returns the job's failure if a deadline has passed, or else the spec's own.
// A deadline of 0 is a mistake, and fails no job.
func (j *job) passedDeadline() *policy.Fatal {
	var active, startup *policy.Fatal
	if past, _ := j.activeDeadline(); past && *j.spec.ActiveDeadlineSeconds > 0 {
		limit := limits.Seconds(*j.spec.ActiveDeadlineSeconds)
		message := fmt.Sprintf("the job was active for longer than its deadline of %s", limit)
		active = &policy.Fatal{Time: j.clockStart().Add(limit), Reason: status.ReasonDeadlineExceeded, Message: message}
	}
	if past, _ := j.startupDeadline(); past && *j.spec.StartupDeadlineSeconds > 0 {
		limit := limits.Seconds(*j.spec.StartupDeadlineSeconds)
		message := fmt.Sprintf("the job was not running within %s", limit)
		startup = &policy.Fatal{Time: j.clockStart().Add(limit), Reason: status.ReasonStartupDeadlineExceeded, Message: message}
	}
	if active == nil && startup == nil && j.spec.Fail != nil {
		return &policy.Fatal{Time: cmp.Or(j.spec.Fail.Time, j.now), Reason: j.spec.Fail.Reason, Message: j.spec.Fail.Message}
	}
	return earlier(active, startup)
}
