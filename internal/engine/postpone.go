package engine

import (
	"context"
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs"
)

const (
	// mostPostponed is the longest that a job's optional objects wait for the children of other jobs.
	mostPostponed = 5 * time.Second
	// retryPostponed is how soon the job looks again, if nothing else brings a pass.
	retryPostponed = time.Second
)

// ensureOptional makes the objects that no child needs, unless other jobs are still creating children.
// It then returns how soon to try again. After a failed write nothing is put off, so that status goes on showing it.
func (w writer) ensureOptional(ctx context.Context, optional []jobs.Resource) (errs []error, retry time.Duration) {
	if len(optional) > 0 && w.creating.Load() > 0 && w.memo.refusals == 0 {
		now := w.opts.Clock.Now()
		if w.memo.postponed.IsZero() {
			w.memo.postponed = now
		}
		if now.Sub(w.memo.postponed) < mostPostponed {
			return nil, retryPostponed
		}
	}
	w.memo.postponed = time.Time{}
	errs, _, _ = w.ensureAll(ctx, optional)
	return errs, 0
}

// splitPostponed takes out of a plan the optional objects that an earlier pass put off. That pass
// has written the status that they follow, so they are no reason to write it again.
func (m *memo) splitPostponed(plan jobs.Plan) (rest jobs.Plan, postponed []jobs.Resource) {
	if !m.postponed.IsZero() {
		plan.Ensure, postponed = byNeed(plan.Ensure)
	}
	return plan, postponed
}

// catchUp makes postponed objects in a pass that writes no status, and returns how soon the job needs another.
// If the API server refuses an object, that next pass tries again and says so in status.
func (w writer) catchUp(ctx context.Context, postponed []jobs.Resource) time.Duration {
	errs, retry := w.ensureOptional(ctx, postponed)
	if slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
		w.memo.refusals++
		return retryRace
	}
	return retry
}
