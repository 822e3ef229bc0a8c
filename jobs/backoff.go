package jobs

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/status"
)

const (
	maxBackoff = 5 * time.Minute
	// calm ends a streak. It is longer than maxBackoff, so that waiting does not.
	calm = 10 * time.Minute
)

// Backoff is how long a replacement waits after so many incidents in a row: not
// at all after the first, then 1 s, doubling to 5 min.
func Backoff(incidents int32) time.Duration {
	if incidents < 2 {
		return 0
	}
	return min(time.Second<<min(incidents-2, 16), maxBackoff)
}

// PastBackoffLimit reports whether failures exceed the policy's backoff limit, or
// the children's container restarts reach it. Any restart reaches a limit of 0.
// Leave out children that are retired.
func PastBackoffLimit(policy RunPolicy, failures int32, children []Child) bool {
	var restarts int64
	for i := range children {
		restarts += int64(children[i].Restarts)
	}
	return pastLimit(policy.BackoffLimit, failures) || restartsReach(policy.BackoffLimit, restarts)
}

func pastLimit(limit *int32, count int32) bool { return limit != nil && count > *limit }

func restartsReach(limit *int32, restarts int64) bool {
	return limit != nil && restarts > 0 && restarts >= int64(*limit)
}

// restartLimit is the failure that the current children's container restarts amount to, if any.
func (p *pass) restartLimit() *ending {
	limit := p.job.Policy.BackoffLimit
	if limit == nil {
		return nil
	}
	var worst *Child
	var restarts int64
	for b, index := range p.ledger.members() {
		if child := p.ledger.sound(&b.slots[index]); child != nil && b.slots[index].seen.restarted {
			restarts += int64(child.Restarts)
			if worst == nil || child.Restarts > worst.Restarts {
				worst = child
			}
		}
	}
	if !restartsReach(limit, restarts) {
		return nil
	}
	message := worst.Object.GetName() + " keeps failing"
	if worst.Waiting != "" {
		message += " (" + worst.Waiting + ")"
	}
	return &ending{p.now, status.ReasonBackoffLimitExceeded, fmt.Sprintf("%s; container restarts (%d) reach the backoff limit of %d", message, restarts, *limit)}
}

func (p *pass) lengthenStreak() {
	streak := status.Streak{Length: 1, LastTime: p.wholeNow()}
	if old := p.job.Status.Streak; old != nil && p.now.Sub(old.LastTime.Time) < calm {
		streak.Length += min(max(old.Length, 0), maxAttempt)
	}
	p.job.Status.Streak = &streak
}

// retryTime is when an index may make the given attempt, as a Unix time, or zero
// for at once. The streak is the whole job's, so the attempt caps it: one index's
// troubles do not hold up another's first replacement.
func (p *pass) retryTime(attempt int32) int64 {
	backoff := p.job.Overrides.Backoff
	if backoff == nil {
		backoff = Backoff
	}
	wait := backoff(min(attempt, p.job.Status.Streak.Length))
	if wait <= 0 {
		return 0
	}
	return p.now.Add(wait + time.Second - 1).Unix()
}

func (p *pass) wholeNow() metav1.Time { return metav1.NewTime(p.now.Truncate(time.Second)) }
