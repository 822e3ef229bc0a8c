package jobs

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// calm is the time without an incident that ends a streak. It is longer than the longest
// backoff, so that waiting for a replacement does not end one.
const calm = 10 * time.Minute

// Backoff is how long a replacement waits after so many incidents in a row: not
// at all after the first, then 1 s, doubling to 5 min.
func Backoff(incidents int32) time.Duration { return policy.Backoff(incidents) }

// lengthened returns the job's streak after one more pass with an incident.
func lengthened(streak *status.Streak, now time.Time) *status.Streak {
	next := &status.Streak{Length: 1, LastTime: wholeSeconds(now)}
	if streak != nil && now.Sub(streak.LastTime.Time) < calm {
		next.Length += min(max(streak.Length, 0), limits.Count)
	}
	return next
}

// retryTime is when a replacement may be made after so many incidents in a row, or zero for at once.
func retryTime(job Job, incidents int32, now time.Time) time.Time {
	at := policy.NextRetry(incidents, now)
	if job.Overrides.Backoff != nil {
		at = now.Add(job.Overrides.Backoff(incidents))
	}
	if !at.After(now) {
		return time.Time{}
	}
	return at
}

func wholeSeconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
