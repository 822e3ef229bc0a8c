package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxOpen bounds the calls that one job has open at once.
	maxOpen = 64
	// growth is how many times larger a batch is than the one before, while no call fails.
	growth = 8
	// enoughFailures is how many calls may fail alike before the rest are left for the next pass.
	enoughFailures = 3
)

// flowLasts is how long a run of calls that went well vouches for more of their sort.
const flowLasts = 2 * time.Second

// Calls of one sortOfCall are likely to meet the same answer, such as those that create one role's children.
type sortOfCall struct {
	verb verb
	of   string
}

type flow struct {
	sort  sortOfCall
	until time.Time
}

// A start says how a run of calls begins.
type start struct {
	parallel bool
	// atOnce skips the small batches, for a run that carries on from the pass before.
	atOnce bool
	// wentWell is called after a long run with no failure that others would share.
	wentWell func()
}

func (w writer) startFor(doing verb, of string) start {
	sort := sortOfCall{verb: doing, of: of}
	memo, clock := w.memo, w.opts.Clock
	return start{
		parallel: w.opts.Parallel,
		atOnce:   w.opts.Parallel && memo.flow.sort == sort && clock.Now().Before(memo.flow.until),
		wentWell: func() { memo.flow = flow{sort: sort, until: clock.Now().Add(flowLasts)} },
	}
}

// inBatches makes calls in batches of 1 and 8, and the rest with maxOpen open at a time. It returns
// the error of each call that it made. It stops once a few have failed in a way that the rest are
// likely to share, so that a refusal which would meet every call meets few.
func inBatches[T any](ctx context.Context, from start, items []T, call func(context.Context, T) error, shared func(error) bool) []error {
	errs := make([]error, len(items))
	var failures atomic.Int32
	try := func(i int) {
		errs[i] = call(ctx, items[i])
		if errs[i] != nil && shared(errs[i]) {
			failures.Add(1)
		}
	}
	goesOn := func() bool { return failures.Load() < enoughFailures }

	nextSize := func(size int) int {
		if failed := int(failures.Load()); failed > 0 {
			return enoughFailures - failed
		}
		return min(growth*size, maxOpen)
	}

	made := 0
	for size := 1; made < len(items) && goesOn(); size = nextSize(size) {
		if from.parallel && (size == maxOpen || from.atOnce) {
			made = inPool(made, len(items), try, goesOn)
			if made >= maxOpen && failures.Load() == 0 {
				from.wentWell()
			}
			break
		}
		var calls sync.WaitGroup
		end := min(made+size, len(items))
		for i := made; i < end; i++ {
			if from.parallel && end-made > 1 {
				calls.Go(func() { try(i) })
			} else {
				try(i)
			}
		}
		calls.Wait()
		made = end
	}
	return errs[:made]
}

// inPool tries the numbers from first up to end in order, for as long as goesOn holds. It returns the first that it left out.
func inPool(first, end int, try func(int), goesOn func() bool) int {
	numbers := make(chan int)
	var workers sync.WaitGroup
	for range min(maxOpen, end-first) {
		workers.Go(func() {
			for i := range numbers {
				try(i)
			}
		})
	}
	next := first
	for ; next < end && goesOn(); next++ {
		numbers <- next
	}
	close(numbers)
	workers.Wait()
	return next
}

// runsOf splits items wherever their key changes.
func runsOf[T any, K comparable](items []T, key func(T) K) [][]T {
	var runs [][]T
	for i, item := range items {
		if i == 0 || key(item) != key(items[i-1]) {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], item)
	}
	return runs
}
