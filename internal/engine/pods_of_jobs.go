package engine

import (
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// explainedAtOnce bounds the failed batch Jobs whose pods one pass reads. Those of a large set usually fail alike.
const explainedAtOnce = 3

// readPodsOfJobs gives the batch Jobs among the children their pods, where those matter.
func (o *observer) readPodsOfJobs(ctx context.Context) {
	if !o.job.HasChildKind(batchKind) {
		return
	}
	watched := slices.ContainsFunc(o.job.ChildKinds(), func(kind jobs.ChildKind) bool { return kind.WatchesPods })
	for i := range o.snapshot.Children {
		if child := &o.snapshot.Children[i]; watched || child.Result != nil {
			o.readPodsOf(ctx, child)
		}
	}
}

func (o *observer) readPodsOf(ctx context.Context, child *jobs.Child) {
	batch, isBatch := child.Object.(*batchv1.Job)
	if !isBatch || child.Gone {
		return
	}
	kind, s := o.job.KindOf(child.Role), &o.job.Status
	// The cache of pods may be behind that of Jobs, and a result is judged only once.
	isNews := child.Result != nil && !s.Finished() && child.Attempt >= s.Attempt(child.Role, child.Index)
	live := isNews || o.snapshot.Live
	if kind.RunsSeveralPods() {
		live = isNews && child.Result.Outcome == pods.Failure && o.explained < explainedAtOnce
		if live {
			o.explained++
		}
	}
	if !live && !kind.WatchesPods {
		return
	}

	all, err := o.store.PodsOf(ctx, batch, live)
	switch {
	case err == nil:
		*child = o.job.WithPods(*child, all)
	case kind.WatchesPods:
		o.note(podKind, err)
	default:
		// Its pods would only have added to a message.
		o.store.Fault(ctx, status.ReasonUnreadable, fmt.Errorf("finding out why Job %s/%s has failed: %w", batch.Namespace, batch.Name, err))
	}
}
