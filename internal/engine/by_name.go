package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// fewNames is the most objects of a kind that are read one by one without first asking which exist.
const fewNames = 8

// lookByName reads what a decision would take for lost. A list goes by label, and so misses
// an object that has only lost its labels.
func (o *observer) lookByName(ctx context.Context) {
	owner := o.job.Owner.UID
	trial := o.snapshot
	trial.Live = false
	plan, _ := jobs.Decide(o.job, trial) // the pass itself reports any error
	vanished := o.sightings.vanished(owner)

	byKind := map[schema.GroupVersionKind]sets.Set[string]{}
	for _, ref := range slices.Concat(plan.Missing, vanished, o.doubted) {
		if byKind[ref.Kind] == nil {
			byKind[ref.Kind] = sets.New[string]()
		}
		byKind[ref.Kind].Insert(ref.Name)
	}
	searching := o.memo.mustSearch(o.job, o.snapshot.Now)
	if searching {
		for _, kind := range o.job.ChildKinds() {
			byKind[kind.Kind] = byKind[kind.Kind].Union(o.unlistedReplicas(ctx, kind.Kind))
		}
	}

	hidden := sets.New[jobs.Ref]()
	for _, kind := range slices.SortedFunc(maps.Keys(byKind), compareKinds) {
		for _, object := range o.getAll(ctx, kind, byKind[kind]) {
			if o.take(ctx, object) && !apiobject.HasLabels(object, o.job.Selector()) {
				hidden.Insert(refOf(object))
			}
		}
	}
	for _, ref := range vanished {
		if !hidden.Has(ref) && o.snapshot.Unreadable[ref.Kind] == nil {
			o.sightings.settle(owner, ref)
		}
	}
	if searching {
		o.memo.searched = !o.isBlind()
	}
	for ref := range hidden {
		if o.job.HasChildKind(ref.Kind) {
			o.sightings.addVanished(owner, ref)
		}
	}
}

// mustSearch reports whether no child may be overlooked in this pass, not even one that status
// has never seen. That is so when it suspends a job that has started, or ends it at its
// deadline, and when it takes up a job that an earlier controller left in the middle of a change.
func (m *memo) mustSearch(job jobs.Job, now time.Time) bool {
	s := job.Status
	past, _ := jobs.PastDeadline(job.Policy, s, now)
	return past || (!m.searched && !isSettled(job)) || (job.Policy.Suspend && s.StartTime != nil && !s.Finished())
}

// isSettled reports whether status accounts for every child that the job could have.
func isSettled(job jobs.Job) bool {
	s, total := job.Status, job.Status.Total()
	switch {
	case s.Is(status.Succeeded):
		return true
	case s.Is(status.Failed) || s.StartTime == nil:
		return total.Active == 0
	}
	var wanted int32
	for _, role := range job.Roles {
		wanted += role.Size()
	}
	return s.ObservedGeneration == job.Owner.Generation && total.Active == total.Ready && total.Ready+total.Succeeded == wanted
}

// unlistedReplicas names the objects that are named as the job's children are, and that the snapshot lacks.
func (o *observer) unlistedReplicas(ctx context.Context, kind schema.GroupVersionKind) sets.Set[string] {
	names, err := o.store.Names(ctx, kind)
	if !isNotInstalled(err) {
		o.note(kind, err)
	}
	unlisted := names.Difference(o.childNames())
	for name := range unlisted {
		role, _, named := o.job.ParseChildName(name)
		if _, had := o.job.Status.ReplicaStatuses[role]; !named || !had {
			unlisted.Delete(name)
		}
	}
	return unlisted
}

func isNotInstalled(err error) bool { return meta.IsNoMatchError(err) || apierrors.IsNotFound(err) }

// getAll reads those of the named objects that exist.
func (o *observer) getAll(ctx context.Context, kind schema.GroupVersionKind, names sets.Set[string]) []jobs.Object {
	if names.Len() > fewNames {
		existing, err := o.store.Names(ctx, kind)
		if !isNotInstalled(err) {
			o.note(kind, err)
		}
		names = names.Intersection(existing)
	}
	var objects []jobs.Object
	for _, name := range sets.List(names) {
		object, err := o.store.Get(ctx, jobs.Ref{Kind: kind, Name: name})
		if err == nil {
			objects = append(objects, object)
		} else if !isNotInstalled(err) {
			o.note(kind, err)
			break
		}
	}
	return objects
}

// take puts an object in the snapshot, in place of any of its name, unless it is somebody else's child.
func (o *observer) take(ctx context.Context, object jobs.Object) (taken bool) {
	job := &o.job
	if !job.HasChildKind(refOf(object).Kind) {
		// Decide knows whether it is the job's: one that is retained has no owner.
		o.snapshot.Objects = append(o.snapshot.Objects, object)
		return true
	}
	if !job.Claims(object) {
		return false
	}
	child := readChild(job, object)
	child.Unmarked = child.Unmarked || !job.Owner.Controls(object) || !apiobject.HasLabels(object, job.Selector())
	o.readPodsOf(ctx, &child)
	sameName := func(other jobs.Child) bool { return other.Object.GetName() == object.GetName() }
	o.snapshot.Children = append(slices.DeleteFunc(o.snapshot.Children, sameName), child)
	return true
}
