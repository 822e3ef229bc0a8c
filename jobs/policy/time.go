package policy

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
)

const maxBackoff = 5 * time.Minute

// Backoff is how long a replacement waits after so many incidents in a row: not
// at all after the first, then 1 s, doubling to 5 min.
func Backoff(incidents int32) time.Duration {
	if incidents < 2 {
		return 0
	}
	doublings := min(incidents-2, 16) // far past the longest wait, and far short of overflow
	return min(time.Second<<doublings, maxBackoff)
}

// NextRetry is when a replacement may be made, given the number of incidents in a row
// and the time of the last. If your status has only a total, pass that: the wait then never
// gets shorter again.
func NextRetry(incidents int32, last time.Time) time.Time { return last.Add(Backoff(incidents)) }

// Deadline reports whether so many seconds have passed since a start. If they have not,
// wait is the time until they will have. A start that is nil or zero, and seconds that
// are nil or negative, mean no deadline: past is then false, and wait zero.
func Deadline(start *metav1.Time, seconds *int64, now time.Time) (past bool, wait time.Duration) {
	if start.IsZero() || seconds == nil || *seconds < 0 {
		return false, 0
	}
	wait = start.Add(limits.Seconds(*seconds)).Sub(now)
	return wait <= 0, max(wait, 0)
}

// Seconds converts a limit of another integer type for [Deadline]. Nil stays nil.
func Seconds[N ~int | ~int32 | ~int64](seconds *N) *int64 {
	if seconds == nil {
		return nil
	}
	return ptr.To(int64(*seconds))
}

// TTL is [Deadline] for a job's ttlSecondsAfterFinished, from the time at which it finished.
func TTL(finished *metav1.Time, seconds *int32, now time.Time) (past bool, wait time.Duration) {
	return Deadline(finished, Seconds(seconds), now)
}
