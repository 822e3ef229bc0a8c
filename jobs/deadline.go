package jobs

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/status"
)

// PastDeadline reports whether the job has been active for longer than its policy
// allows. If not, wait is the time until it will have been, or zero for never.
func PastDeadline(policy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if policy.Suspend || s.Finished() {
		return false, 0
	}
	return elapsed(s.StartTime, policy.ActiveDeadlineSeconds, now)
}

// PastTTL reports whether a finished job is due for deletion. If not, wait is the
// time until it will be, or zero for never.
func PastTTL(policy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if !s.Finished() || policy.TTLSecondsAfterFinished == nil {
		return false, 0
	}
	return elapsed(s.CompletionTime, new(int64(*policy.TTLSecondsAfterFinished)), now)
}

func elapsed(since *metav1.Time, limit *int64, now time.Time) (past bool, wait time.Duration) {
	if since == nil || limit == nil || *limit < 0 {
		return false, 0
	}
	wait = since.Add(seconds(*limit)).Sub(now)
	return wait <= 0, max(wait, 0)
}

// seconds stops at a century, well short of overflow.
func seconds(n int64) time.Duration { return time.Duration(min(n, 100*365*24*3600)) * time.Second }

// deadline is the failure of a job that has been active for too long, if it has.
func (p *pass) deadline() *ending {
	limit := p.job.Policy.ActiveDeadlineSeconds
	past, wait := PastDeadline(p.job.Policy, p.job.Status, p.now)
	if p.wakeIn(wait); !past || *limit == 0 {
		return nil
	}
	return &ending{p.job.Status.StartTime.Add(seconds(*limit)), status.ReasonDeadlineExceeded,
		fmt.Sprintf("the job was active for longer than its deadline of %s", seconds(*limit))}
}

// startupDeadline is the failure of a job that has not become Running in time, if it has not.
func (p *pass) startupDeadline() *ending {
	s, limit := p.job.Status, p.job.Policy.StartupDeadlineSeconds
	if s.RunningTime != nil || s.Is(status.Running) || p.job.Policy.Suspend || p.running() {
		return nil
	}
	past, wait := elapsed(s.StartTime, limit, p.now)
	if p.wakeIn(wait); !past {
		return nil
	}
	message := fmt.Sprintf("the job was not running within %s", seconds(*limit))
	for _, why := range []string{p.childWaiting(), s.Condition(status.Stalled).Message, s.Condition(status.Reconciling).Message} {
		if why != "" {
			message += ": " + why
			break
		}
	}
	return &ending{s.StartTime.Add(seconds(*limit)), status.ReasonStartupDeadlineExceeded, message}
}
