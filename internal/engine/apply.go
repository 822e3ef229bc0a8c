package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/expectations"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// retryRace is the wait after losing a race, in case no event follows it.
const retryRace = time.Second

// errRace is an object that changed between two of our calls.
var errRace = errors.New("it changed meanwhile")

// Apply carries out a plan that was decided on the last snapshot of the job.
func (e *Engine) Apply(ctx context.Context, store Store, job jobs.Job, plan jobs.Plan) (time.Duration, error) {
	if plan.NeedLive {
		return 0, errors.New("applying a plan that needs a live snapshot: observe live and decide again")
	}
	if !job.Managed() {
		return 0, nil
	}
	memo := e.memo(job.Owner.UID)
	pace := paceOf(job, plan.Status)
	e.mu.Lock()
	memo.pace = pace
	e.mu.Unlock()

	if job.Unresolved != nil && !plan.Status.Finished() {
		store.Fault(ctx, status.ReasonUnresolved, job.Unresolved)
	}
	plan.Status = withRefusalWarning(plan.Status, job.Status, hasWrites(plan))
	plan = memo.withoutUpdated(withoutInFlight(plan, memo.inFlight))
	untilInquiry := memo.inquiry.wait(e.opts.Clock.Now())
	w := writer{e, memo, store, job}
	rest, postponed := memo.splitPostponed(plan)
	if hold, wait := e.mayHoldBack(memo, job, rest); hold && !store.HasOwnChanges() {
		return soonest(untilNextPass(plan), wait, untilInquiry, w.catchUp(ctx, postponed)), nil
	}

	if err := e.writeStatus(ctx, store, job, plan.Status); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return soonest(plan.RequeueAfter, retryRace), nil
	} else if err != nil {
		reportUnwritableStatus(ctx, store, memo, err)
		return 0, err
	}
	memo.held = heldWrite{}
	memo.unwritable = false
	e.announce(store, plan.Events)
	if len(plan.Incidents) > 0 {
		store.Counted(plan.Incidents)
	}

	failures, retry := w.act(ctx, plan)
	if len(failures) > 0 {
		wait, err := e.reportRefusals(ctx, store, job, plan.Status, failures)
		return soonest(wait, plan.RequeueAfter, untilInquiry), err
	}
	memo.refusals = 0
	if memo.unwatched && len(plan.Ensure)+len(plan.Create) > 0 {
		retry = soonest(retry, retryRace)
	}
	return soonest(untilNextPass(plan), retry, untilInquiry), nil
}

func hasWrites(plan jobs.Plan) bool {
	return len(plan.Delete)+len(plan.Ensure)+len(plan.Update)+len(plan.Create) > 0 || plan.DeleteJob
}

// soonest is the shortest of some waits, where zero means none.
func soonest(waits ...time.Duration) time.Duration {
	var first time.Duration
	for _, wait := range waits {
		first = limits.Sooner(first, wait)
	}
	return first
}

// untilNextPass is the wait after a plan that has been carried out.
func untilNextPass(plan jobs.Plan) time.Duration {
	if plan.More {
		return time.Millisecond // zero would mean never
	}
	return plan.RequeueAfter
}

// withoutInFlight drops the writes that have been made already, and wakes the job when the first may be made again.
func withoutInFlight(plan jobs.Plan, inFlight expectations.Writes) jobs.Plan {
	if len(inFlight) == 0 {
		return plan
	}
	planned := len(plan.Delete) + len(plan.Ensure) + len(plan.Create)
	plan.Delete = slices.DeleteFunc(slices.Clone(plan.Delete), func(d jobs.Deletion) bool { return inFlight.Deletes(d.UID) })
	plan.Ensure = slices.DeleteFunc(slices.Clone(plan.Ensure), func(r jobs.Resource) bool { return inFlight.Has(creationOf(r.Object)) })
	plan.Create = slices.DeleteFunc(slices.Clone(plan.Create), func(o jobs.Object) bool { return inFlight.Has(creationOf(o)) })
	if len(plan.Delete)+len(plan.Ensure)+len(plan.Create) < planned && plan.More {
		// The events of those writes bring the next pass, so none is needed at once.
		plan.More = false
		plan.RequeueAfter = soonest(plan.RequeueAfter, retryRace)
	}
	for _, expiry := range inFlight {
		plan.RequeueAfter = soonest(plan.RequeueAfter, expiry)
	}
	return plan
}

// withoutUpdated drops the updates of versions that have been updated already, which would only
// meet a conflict. The events of the first updates bring the next pass.
func (m *memo) withoutUpdated(plan jobs.Plan) jobs.Plan {
	if len(plan.Update) == 0 {
		m.updated = nil
	}
	if len(m.updated) == 0 {
		return plan
	}
	planned := len(plan.Update)
	plan.Update = slices.DeleteFunc(slices.Clone(plan.Update), func(update jobs.Update) bool {
		version, updated := m.updated[update.Old.GetUID()]
		return updated && version == update.Old.GetResourceVersion()
	})
	if len(plan.Update) < planned {
		plan.More = false
		plan.RequeueAfter = soonest(plan.RequeueAfter, retryRace)
	}
	return plan
}

func (m *memo) noteUpdated(old jobs.Object) {
	if m.updated == nil {
		m.updated = map[types.UID]string{}
	}
	m.updated[old.GetUID()] = old.GetResourceVersion()
}
