package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/expectations"
	"github.com/jobkit/jobkit/jobs"
)

const (
	// maxBatch bounds the calls that one job has open at once.
	maxBatch = 128
	// retryRace is the wait after losing a race, in case no event follows it.
	retryRace = time.Second
)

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

	plan = withoutInFlight(plan, memo.inFlight)
	acts := len(plan.Delete)+len(plan.Ensure)+len(plan.Update)+len(plan.Create) > 0 || plan.DeleteJob
	if !acts {
		if skip, wait := e.mayHoldBack(memo, job.Status, plan.Status); skip {
			return sooner(plan.RequeueAfter, wait), nil
		}
	}

	if err := e.writeStatus(ctx, store, job, plan.Status); apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return sooner(timerOf(plan), retryRace), nil
	} else if err != nil {
		return 0, err
	}
	memo.heldSince = time.Time{}
	for _, event := range plan.Events {
		store.Emit(event)
	}

	switch err := (writer{e, store, job}).act(ctx, plan); {
	case err == nil:
		memo.refusals = 0
		if memo.unwatched && len(plan.Ensure)+len(plan.Create) > 0 {
			return sooner(plan.RequeueAfter, retryRace), nil
		}
		return plan.RequeueAfter, nil
	case errors.Is(err, errRace):
		return sooner(plan.RequeueAfter, retryRace), nil
	default:
		wait, err := e.reportRefusal(ctx, store, job, plan.Status, err)
		return sooner(wait, timerOf(plan)), err
	}
}

// timerOf is the time to a plan's next deadline, retry or expiry, without its call to go on at once.
func timerOf(plan jobs.Plan) time.Duration {
	if plan.More {
		return plan.NextTimer
	}
	return plan.RequeueAfter
}

// withoutInFlight drops the writes that have been made already.
func withoutInFlight(plan jobs.Plan, inFlight expectations.Writes) jobs.Plan {
	if len(inFlight) == 0 {
		return plan
	}
	var expiry time.Duration
	made := func(write expectations.Write) bool {
		expiry = sooner(expiry, inFlight[write])
		return inFlight.Has(write)
	}
	plan.Delete = slices.DeleteFunc(slices.Clone(plan.Delete), func(d jobs.Deletion) bool { return made(expectations.Delete(d.UID)) })
	plan.Ensure = slices.DeleteFunc(slices.Clone(plan.Ensure), func(r jobs.Resource) bool { return made(creationOf(r.Object)) })
	plan.Create = slices.DeleteFunc(slices.Clone(plan.Create), func(o jobs.Object) bool { return made(creationOf(o)) })
	if expiry > 0 && plan.More {
		// The events of those writes bring the next pass, so none is needed at once.
		plan.RequeueAfter = sooner(plan.NextTimer, retryRace)
	}
	plan.RequeueAfter = sooner(plan.RequeueAfter, expiry)
	return plan
}

// A writer makes the writes that follow the status.
type writer struct {
	*Engine
	store Store
	job   jobs.Job
}

func (w writer) act(ctx context.Context, plan jobs.Plan) error {
	if err := inBatches(ctx, w.opts.Parallel, plan.Delete, w.delete); err != nil {
		return err
	}
	// One kind may need another, as a RoleBinding needs its Role. So only those of a kind go at once.
	for _, resources := range runsOfAKind(plan.Ensure) {
		if err := inBatches(ctx, w.opts.Parallel, resources, w.ensure); err != nil {
			return err
		}
	}
	if err := inBatches(ctx, w.opts.Parallel, plan.Update, w.update); err != nil {
		return err
	}
	if err := inBatches(ctx, w.opts.Parallel, plan.Create, w.create); err != nil {
		return err
	}
	if !plan.DeleteJob {
		return nil
	}
	return w.failed("deleting", w.job.Owner.Kind.Kind, w.job.Owner.Name, w.store.DeleteJob(ctx))
}

// runsOfAKind splits resources wherever the kind changes.
func runsOfAKind(resources []jobs.Resource) [][]jobs.Resource {
	var runs [][]jobs.Resource
	for i, resource := range resources {
		if i == 0 || refOf(resource.Object).Kind != refOf(resources[i-1].Object).Kind {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], resource)
	}
	return runs
}

// inBatches makes calls in batches of 1, 2, 4 and so on, and stops after the first
// batch with an error, so that a refusal which would meet every call meets few.
func inBatches[T any](ctx context.Context, parallel bool, items []T, call func(context.Context, T) error) error {
	for size := 1; len(items) > 0; size = min(2*size, maxBatch) {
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
		if err := cmp.Or(errs...); err != nil {
			return err
		}
	}
	return nil
}

func (w writer) delete(ctx context.Context, deletion jobs.Deletion) error {
	write := expectations.Delete(deletion.UID)
	w.inFlight.Expect(w.job.Owner.UID, write)
	err := w.store.Delete(ctx, deletion)
	if err != nil {
		w.inFlight.Release(w.job.Owner.UID, write)
	}
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil // it has gone, or has a successor
	}
	return w.failed("deleting", deletion.Kind.Kind, deletion.Name, err)
}

func (w writer) ensure(ctx context.Context, resource jobs.Resource) error {
	object := resource.Object
	if resource.Generate != nil {
		object = object.DeepCopyObject().(jobs.Object)
		if err := resource.Generate(object, w.opts.Random); err != nil {
			return w.failed("generating", refOf(object).Kind.Kind, object.GetName(), err)
		}
	}
	return w.create(ctx, object)
}

func (w writer) update(ctx context.Context, update jobs.Update) error {
	ref := refOf(update.Old)
	return w.failed("updating", ref.Kind.Kind, ref.Name, w.store.Update(ctx, update))
}

func (w writer) create(ctx context.Context, object jobs.Object) error {
	ref, write := refOf(object), creationOf(object)
	w.inFlight.Expect(w.job.Owner.UID, write)
	err := w.store.Create(ctx, object)
	if err != nil {
		w.inFlight.Release(w.job.Owner.UID, write)
	}
	if apierrors.IsAlreadyExists(err) {
		return w.meet(ctx, ref)
	}
	if err != nil {
		return fmt.Errorf("creating %s %s/%s: %w", ref.Kind.Kind, w.job.Owner.Namespace, ref.Name, err)
	}
	return nil
}

// meet deals with an object that has a name we wanted. If it is ours, the cache is
// behind, or cannot see it for want of our labels.
func (w writer) meet(ctx context.Context, ref jobs.Ref) error {
	existing, err := w.store.Get(ctx, ref)
	switch {
	case err != nil:
		return w.failed("reading", ref.Kind.Kind, ref.Name, err)
	case !w.job.Owner.Controls(existing):
		return fmt.Errorf("%s %s/%s %w", ref.Kind.Kind, w.job.Owner.Namespace, ref.Name, errNameTaken)
	}
	selector := w.job.Selector()
	if labels.SelectorFromValidatedSet(selector).Matches(labels.Set(existing.GetLabels())) {
		return nil
	}
	labelled := existing.DeepCopyObject().(jobs.Object)
	labelled.SetLabels(labels.Merge(existing.GetLabels(), selector))
	return w.update(ctx, jobs.Update{Old: existing, New: labelled})
}

// failed says what was attempted on what, if there is an error.
func (w writer) failed(doing, kind, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return errRace
	}
	return fmt.Errorf("%s %s %s/%s: %w", doing, kind, w.job.Owner.Namespace, name, err)
}

func refOf(object jobs.Object) jobs.Ref {
	return jobs.Ref{Kind: object.GetObjectKind().GroupVersionKind(), Name: object.GetName()}
}
