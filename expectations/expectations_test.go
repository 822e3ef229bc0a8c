package expectations_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/jobkit/jobkit/expectations"
)

func Example() {
	tracker := expectations.New(clock.RealClock{}, time.Minute)
	first, second := expectations.Create("Pod", "j-worker-0"), expectations.Create("Pod", "j-worker-1")
	tracker.Expect("job-uid", first)
	tracker.Expect("job-uid", second)

	// The watch reports the first pod twice.
	tracker.Release("job-uid", first)
	tracker.Release("job-uid", first)

	pending := tracker.Pending("job-uid")
	fmt.Println(pending.Has(first), pending.Has(second))
	// Output: false true
}

func TestAWriteExpires(t *testing.T) {
	now := clocktesting.NewFakeClock(time.Unix(0, 0))
	tracker, write := expectations.New(now, time.Minute), expectations.Delete("pod-uid")
	tracker.Expect("a", write)
	if now.Step(59 * time.Second); tracker.Pending("a")[write] != time.Second {
		t.Errorf("got %v", tracker.Pending("a"))
	}
	if now.Step(time.Second); len(tracker.Pending("a")) != 0 {
		t.Error("it has not expired")
	}
}

func TestOwnersAreApart(t *testing.T) {
	tracker, write := expectations.New(clock.RealClock{}, time.Hour), expectations.Create("Pod", "p")
	tracker.Expect("a", write)
	tracker.Expect("b", write)
	tracker.Release("c", write)
	tracker.Forget("a")
	if len(tracker.Pending("a")) != 0 || len(tracker.Pending("b")) != 1 {
		t.Errorf("got %v and %v", tracker.Pending("a"), tracker.Pending("b"))
	}
}

func TestConcurrentUse(t *testing.T) {
	tracker := expectations.New(clock.RealClock{}, time.Hour)
	var group sync.WaitGroup
	for i := range 100 {
		group.Go(func() {
			write := expectations.Create("Pod", fmt.Sprint(i))
			tracker.Expect("a", write)
			if tracker.Pending("a"); i%2 == 0 {
				tracker.Release("a", write)
			}
		})
	}
	group.Wait()
	if n := len(tracker.Pending("a")); n != 50 {
		t.Errorf("%d are pending", n)
	}
}
