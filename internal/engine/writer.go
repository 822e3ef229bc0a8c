package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/expectations"
	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// A writer makes the writes that follow the status.
type writer struct {
	*Engine
	memo  *memo
	store Store
	job   jobs.Job
}

// act makes every write that depends on none that has failed. It returns the errors in the plan's
// order. If a write lost a race or was postponed, it also returns how soon to try again.
func (w writer) act(ctx context.Context, plan jobs.Plan) (failures []error, retry time.Duration) {
	errs := inBatches(ctx, w.startFor(deleting, ""), plan.Delete, w.delete, isOutage)

	needed, optional := byNeed(plan.Ensure)
	ensureErrs, unavailable, held := w.ensureAll(ctx, needed)
	errs = append(errs, ensureErrs...)

	updateErrs := inBatches(ctx, w.startFor(updating, ""), plan.Update, w.update, isOutage)
	errs = append(errs, updateErrs...)
	for i, err := range updateErrs {
		// An update that should succeed in a moment is worth the wait. One that is refused is not.
		supports := !w.job.HasChildKind(refOf(plan.Update[i].Old).Kind)
		if err == nil && !supports && plan.Status.InPlace != nil {
			w.memo.noteUpdated(plan.Update[i].Old)
		}
		unavailable = unavailable || (err != nil && supports && !isRefusal(err) && w.memo.refusals < patientWrites)
	}

	if !unavailable {
		isHeld := func(child jobs.Object) bool { return held.Has(child.GetName()) }
		errs = append(errs, w.createAll(ctx, slices.DeleteFunc(slices.Clone(plan.Create), isHeld))...)
		var optionalErrs []error
		optionalErrs, retry = w.ensureOptional(ctx, optional)
		errs = append(errs, optionalErrs...)
	}
	if plan.DeleteJob {
		errs = append(errs, w.failed(deleting, w.job.Owner.Kind.Kind, w.job.Owner.Name, w.store.DeleteJob(ctx)))
	}

	if slices.Contains(errs, errRace) {
		retry = soonest(retry, retryRace)
	}
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil || errors.Is(err, errRace) }), retry
}

func byNeed(resources []jobs.Resource) (needed, optional []jobs.Resource) {
	for _, resource := range resources {
		if resource.Optional {
			optional = append(optional, resource)
		} else {
			needed = append(needed, resource)
		}
	}
	return needed, optional
}

// ensureAll makes supporting objects. It reports whether one that every child needs is
// missing, and names the children that lack one of their own.
func (w writer) ensureAll(ctx context.Context, resources []jobs.Resource) (errs []error, unavailable bool, held sets.Set[string]) {
	held = sets.New[string]()
	// One kind may need another, as a RoleBinding needs its Role. So only those of a kind go at once.
	for _, run := range runsOf(resources, func(r jobs.Resource) schema.GroupVersionKind { return refOf(r.Object).Kind }) {
		runErrs := inBatches(ctx, w.startFor(creating, refOf(run[0].Object).Kind.String()), run, w.ensure, isSharedByCreates)
		errs = append(errs, runErrs...)
		for i, resource := range run {
			switch {
			case resource.Optional || (i < len(runErrs) && runErrs[i] == nil):
			case resource.Replica != nil:
				held.Insert(w.job.ChildName(resource.Replica.Role, resource.Replica.Index))
			default:
				unavailable = true
			}
		}
		if unavailable {
			break
		}
	}
	return errs, unavailable, held
}

// createAll makes children role by role, because one role's template may be refused and not another's.
func (w writer) createAll(ctx context.Context, children []jobs.Object) []error {
	if len(children) > 0 {
		w.creating.Add(1)
		defer w.creating.Add(-1)
	}
	roleOf := func(child jobs.Object) string {
		role, _, _ := w.job.ParseChildName(child.GetName())
		return role
	}
	refused := map[string]int{}
	var errs []error
	for _, run := range runsOf(children, roleOf) {
		// The others take turns, or a few that are always refused would keep the rest from being
		// tried. The first stays first, so that status keeps to one message.
		slices.SortStableFunc(run[1:], func(a, b jobs.Object) int {
			return cmp.Compare(w.memo.refused[a.GetName()], w.memo.refused[b.GetName()])
		})
		runErrs := inBatches(ctx, w.startFor(creating, roleOf(run[0])), run, w.create, isSharedByCreates)
		errs = append(errs, runErrs...)
		for i, child := range run {
			if i < len(runErrs) && runErrs[i] != nil {
				refused[child.GetName()] = w.memo.refusals + 1
			} else if i >= len(runErrs) {
				refused[child.GetName()] = w.memo.refused[child.GetName()]
			}
		}
	}
	w.memo.refused = refused
	return errs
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
	return w.failed(deleting, deletion.Kind.Kind, deletion.Name, err)
}

func (w writer) ensure(ctx context.Context, resource jobs.Resource) error {
	object := resource.Object
	if resource.Generate != nil {
		object = object.DeepCopyObject().(jobs.Object)
		if err := guard.Call(func() error { return resource.Generate(object, w.opts.Random) }); err != nil {
			return w.errorOf(generating, refOf(object).Kind.Kind, object.GetName(), err)
		}
	}
	return w.create(ctx, object)
}

func (w writer) update(ctx context.Context, update jobs.Update) error {
	ref := refOf(update.Old)
	return w.failed(updating, ref.Kind.Kind, ref.Name, w.store.Update(ctx, update))
}

func (w writer) create(ctx context.Context, object jobs.Object) error {
	ref, write := refOf(object), creationOf(object)
	w.inFlight.Expect(w.job.Owner.UID, write)
	err := w.store.Create(ctx, object)
	if err != nil {
		w.inFlight.Release(w.job.Owner.UID, write)
	}
	if apierrors.IsAlreadyExists(err) {
		return w.meet(ctx, ref, metav1.GetControllerOfNoCopy(object) == nil)
	}
	if err != nil {
		return w.errorOf(creating, ref.Kind.Kind, ref.Name, err)
	}
	return nil
}

// meet deals with an object that has a name we wanted. If it is ours, the cache is behind,
// or cannot see it for want of our labels. If it has those and no controller, it is adopted,
// unless it is meant to have none or is a claim that another job made. Then it is only used.
func (w writer) meet(ctx context.Context, ref jobs.Ref, uncontrolled bool) error {
	existing, err := w.store.Get(ctx, ref)
	if err != nil {
		return w.failed(reading, ref.Kind.Kind, ref.Name, err)
	}
	owner, selector := w.job.Owner, w.job.Selector()
	isChild := w.job.HasChildKind(ref.Kind)
	ours := owner.Controls(existing)
	switch {
	case ours && apiobject.HasLabels(existing, selector):
		return nil
	case isChild && w.job.Claims(existing):
		// The next pass finds it by name, and marks it once it has read what else it lacks.
		w.sightings.addVanished(owner.UID, ref)
		return errRace
	case !ours && existing.GetDeletionTimestamp() != nil:
		return fmt.Errorf("%w %s %s/%s to go, which is not this job's: %s", errTerminating, ref.Kind.Kind, owner.Namespace, ref.Name, pods.Terminating(existing))
	case !ours && !apiobject.Usable(existing, selector, owner.UID):
		return fmt.Errorf("%s %s/%s %w: %s", ref.Kind.Kind, owner.Namespace, ref.Name, errNameTaken, nameTakenAdvice(existing, selector))
	}

	marked := existing.DeepCopyObject().(jobs.Object)
	switch {
	case !uncontrolled && apiobject.MayOwn(existing, ref.Kind.Kind, owner.UID):
		apiobject.RestoreMarks(marked, selector, owner.Reference())
	case apiobject.HasLabels(existing, selector):
		return nil
	default:
		marked.SetLabels(labels.Merge(existing.GetLabels(), selector))
	}
	return w.update(ctx, jobs.Update{Old: existing, New: marked})
}

func nameTakenAdvice(existing jobs.Object, selector map[string]string) string {
	if other := metav1.GetControllerOfNoCopy(existing); other != nil {
		return fmt.Sprintf("it belongs to %s %s with the UID %s; wait for it to go, or give the job another name", other.Kind, other.Name, other.UID)
	}
	return fmt.Sprintf("to have the job use it, label it %s; or else remove it, or give the job another name", labels.Set(selector))
}

// failed says what was attempted on what, if there is an error.
func (w writer) failed(doing verb, kind, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err):
		return errRace
	}
	return w.errorOf(doing, kind, name, err)
}

func (w writer) errorOf(doing verb, kind, name string, cause error) error {
	return &callError{verb: doing, kind: kind, object: types.NamespacedName{Namespace: w.job.Owner.Namespace, Name: name}, cause: cause}
}

func refOf(object jobs.Object) jobs.Ref {
	return jobs.Ref{Kind: object.GetObjectKind().GroupVersionKind(), Name: object.GetName()}
}
