package engine

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
)

// readChild describes a child. One on which its kind's Read panics is damaged.
func readChild(job *jobs.Job, object jobs.Object) (child jobs.Child) {
	if err := guard.Do(func() { child = job.ReadChild(object) }); err != nil {
		child = jobs.Child{Object: object, Active: true, Deleting: object.GetDeletionTimestamp() != nil, Damage: "reading it ended in a " + err.Error()}
		child.Role, child.Index, _ = job.ParseChildName(object.GetName())
	}
	return child
}

// readChildren lists the children that the job claims, and those that have gone with a result.
func (o *observer) readChildren(ctx context.Context) {
	var objects []jobs.Object
	for i, kind := range o.job.ChildKinds() {
		if listed := o.list(ctx, kind.Kind, o.snapshot.Live); i == 0 {
			objects = listed
		} else {
			objects = slices.Concat(objects, listed)
		}
	}
	o.snapshot.Children = o.memo.childrenAmong(objects, &o.job, o.snapshot.Live)
	if o.isBlind() {
		return
	}
	if o.snapshot.Live {
		o.addAbsent(o.notYetGoneFromCache(ctx))
	}

	ended := o.sightings.unrecorded(&o.job)
	slices.SortFunc(ended, func(a, b jobs.Child) int { return cmp.Compare(b.Attempt, a.Attempt) })
	for i := range ended {
		ended[i].Gone = true
		ended[i].Ended = true
	}
	o.addAbsent(ended)
}

// notYetGoneFromCache lists the current children that the cache has and a live list lacks. The
// watch is still to show how each ended, so none may be called lost yet.
func (o *observer) notYetGoneFromCache(ctx context.Context) []jobs.Child {
	var cached []jobs.Object
	for _, kind := range o.job.ChildKinds() {
		listed, _ := o.store.List(ctx, kind.Kind, false) // without a cache, no watch will show anything
		cached = append(cached, listed...)
	}
	listed := o.childNames()
	var children []jobs.Child
	for _, object := range cached {
		if listed.Has(object.GetName()) || !o.job.Owner.Controls(object) {
			continue
		}
		child := readChild(&o.job, object)
		if !child.Unmarked && child.Attempt >= o.job.Status.Attempt(child.Role, child.Index) {
			child.Pod = nil // it is no peer for a new pod
			children = append(children, child)
			o.doubted = append(o.doubted, refOf(object))
		}
	}
	return children
}

// addAbsent adds the children whose names the snapshot lacks.
func (o *observer) addAbsent(children []jobs.Child) {
	if len(children) == 0 {
		return
	}
	listed := o.childNames()
	for _, child := range children {
		if name := child.Object.GetName(); !listed.Has(name) {
			listed.Insert(name)
			o.snapshot.Children = append(o.snapshot.Children, child)
		}
	}
}

func (o *observer) childNames() sets.Set[string] {
	names := make(sets.Set[string], len(o.snapshot.Children))
	for i := range o.snapshot.Children {
		names.Insert(o.snapshot.Children[i].Object.GetName())
	}
	return names
}

// isBlind reports whether some of the job's children could not be read.
func (o *observer) isBlind() bool {
	return slices.ContainsFunc(o.job.ChildKinds(), func(kind jobs.ChildKind) bool { return o.snapshot.Unreadable[kind.Kind] != nil })
}
