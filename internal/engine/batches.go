package engine

import (
	"context"
	"sync"
)

const (
	// maxBatch bounds the calls that one job has open at once.
	maxBatch = 128
	// enoughFailures is how many calls may fail alike before the rest are left for the next pass.
	enoughFailures = 3
)

// inBatches makes calls in batches of 1, 2, 4 and so on, and returns the error of each call
// that it made. It stops once a few have failed in a way that the rest are likely to share,
// so that a refusal which would meet every call meets few.
func inBatches[T any](ctx context.Context, parallel bool, items []T, call func(context.Context, T) error, shared func(error) bool) []error {
	var all []error
	failures := 0
	for size := 1; len(items) > 0 && failures < enoughFailures; size = min(2*size, maxBatch) {
		batch := items[:min(size, len(items))]
		items = items[len(batch):]

		errs := make([]error, len(batch))
		var calls sync.WaitGroup
		for i, item := range batch {
			if parallel && len(batch) > 1 {
				calls.Go(func() { errs[i] = call(ctx, item) })
			} else {
				errs[i] = call(ctx, item)
			}
		}
		calls.Wait()

		for _, err := range errs {
			if err != nil && shared(err) {
				failures++
			}
		}
		all = append(all, errs...)
	}
	return all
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
