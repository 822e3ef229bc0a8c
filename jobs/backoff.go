package jobs

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/jobs/policy"
)

// Backoff is how long a replacement waits after so many incidents in a row: not
// at all after the first, then 1 s, doubling to 5 min.
func Backoff(incidents int32) time.Duration { return policy.Backoff(incidents) }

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
