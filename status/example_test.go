package status_test

import (
	"fmt"
	"time"

	"github.com/jobkit/jobkit/status"
)

func Example() {
	now := time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
	running := status.Job{}.Enter(status.Running, "AllReady", "", now)
	failed := running.Enter(status.Failed, status.ReasonDeadlineExceeded, "out of time", now.Add(time.Hour))
	late := failed.Enter(status.Succeeded, "Done", "", now.Add(2*time.Hour))

	fmt.Println(failed.State(), failed.Is(status.Running), failed.CompletionTime.Format(time.Kitchen))
	fmt.Println(late.State())
	// Output:
	// Failed false 1:00PM
	// Failed
}

func ExampleCheck() {
	fmt.Println(status.Check(status.Job{Failures: 2}, status.Job{Failures: 1}))
	// Output: failures fell
}

func ExampleIndexesOf() {
	done := status.IndexesOf(7, 0, 1, 2)
	fmt.Println(done, done.Len(), done.Has(3))
	// Output: 0-2,7 4 false
}
