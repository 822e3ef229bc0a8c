package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/jobs"
)

var (
	serviceKind = corev1.SchemeGroupVersion.WithKind("Service")
	nodeKind    = corev1.SchemeGroupVersion.WithKind("Node")
)

// Observe takes a snapshot of a job.
func (e *Engine) Observe(ctx context.Context, store Store, job jobs.Job, live bool) (jobs.Snapshot, error) {
	if errs := check.LabelPrefix(job.LabelPrefix); len(errs) > 0 { // it would spoil every selector
		return jobs.Snapshot{}, errs[0]
	}
	memo := e.memo(job.Owner.UID)
	if memo.inFlight, memo.unwatched = nil, false; !live {
		memo.inFlight = e.inFlight.Pending(job.Owner.UID)
	}
	snapshot := jobs.Snapshot{Now: e.opts.Clock.Now(), Live: live}

	kind := job.ChildKind()
	objects, err := memo.list(ctx, store, kind.Kind, live)
	if err != nil {
		return snapshot, err
	}
	snapshot.Children = make([]jobs.Child, len(objects))
	for i, object := range objects {
		snapshot.Children[i] = kind.Read(job, object)
	}
	if snapshot.Objects, err = memo.supportingObjects(ctx, store, job, live); err != nil {
		return snapshot, err
	}
	if needsPriorities(job) {
		if snapshot.Priorities, err = store.Priorities(ctx); err != nil {
			return snapshot, fmt.Errorf("listing priority classes: %w", err)
		}
	}

	if snapshot.Events, err = memo.podEvents(ctx, store, job, snapshot); err != nil {
		return snapshot, fmt.Errorf("listing events: %w", err)
	}

	snapshot.DeadNodes = jobs.StuckNodes(job.Policy, snapshot.Children, snapshot.Now)
	for _, name := range snapshot.DeadNodes.UnsortedList() {
		node, err := store.Get(ctx, jobs.Ref{Kind: nodeKind, Name: name})
		if err != nil && !apierrors.IsNotFound(err) {
			return snapshot, fmt.Errorf("reading node %s: %w", name, err)
		}
		if err == nil && reporting(node) {
			snapshot.DeadNodes.Delete(name)
		}
	}
	return snapshot, nil
}

// eventsFreshness is how long events that only explain a slow start are used again. A large
// job that is starting has many passes a second.
const eventsFreshness = 10 * time.Second

func (m *memo) podEvents(ctx context.Context, store Store, job jobs.Job, snapshot jobs.Snapshot) (events []corev1.Event, err error) {
	toJudge, toExplain := jobs.NeedsEvents(job, snapshot.Children, snapshot.Now)
	switch {
	case !toJudge && !toExplain:
		m.events, m.eventsRead = nil, time.Time{}
	case toJudge || snapshot.Now.Sub(m.eventsRead) >= eventsFreshness:
		m.events, err = store.PodEvents(ctx)
		m.eventsRead = snapshot.Now
	}
	return m.events, err
}

// list finds nothing of a kind that is not installed. Creating one says so in status.
func (m *memo) list(ctx context.Context, store Store, kind schema.GroupVersionKind, live bool) ([]jobs.Object, error) {
	objects, err := store.List(ctx, kind, live)
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
		m.unwatched = true
	} else if err != nil {
		return nil, fmt.Errorf("listing %s: %w", kinds.Format(kind), err)
	}
	return objects, nil
}

func (m *memo) supportingObjects(ctx context.Context, store Store, job jobs.Job, live bool) ([]jobs.Object, error) {
	wanted := []schema.GroupVersionKind{serviceKind}
	for _, name := range job.Status.ResourceKinds {
		if kind, ok := kinds.Parse(name); ok && !slices.Contains(wanted, kind) {
			wanted = append(wanted, kind)
		}
	}
	var all []jobs.Object
	for _, kind := range wanted {
		objects, err := m.list(ctx, store, kind, live)
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}

	for _, ref := range job.Reads {
		if job.Status.Finished() || len(job.Errors) > 0 || (jobs.Topology{Objects: all}).Object(ref.Kind, ref.Name) != nil {
			continue
		}
		object, err := store.Get(ctx, ref)
		if err == nil {
			all = append(all, object)
		} else if !apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("reading %s %s/%s: %w", ref.Kind.Kind, job.Owner.Namespace, ref.Name, err)
		}
	}
	return all, nil
}

// needsPriorities reports whether the job's pods could differ in priority, and a
// gang could hold only some of them.
func needsPriorities(job jobs.Job) bool {
	policy := job.Policy.SchedulingPolicy
	elastic := slices.ContainsFunc(job.Roles, func(role jobs.Role) bool { return role.Required() < role.Size() })
	if job.Status.Finished() || (!elastic && (policy == nil || policy.MinAvailable == nil)) {
		return false
	}
	class := func(role jobs.Role) string {
		if role.Template == nil {
			return ""
		}
		return role.Template.Spec.PriorityClassName
	}
	return slices.ContainsFunc(job.Roles, func(role jobs.Role) bool { return class(role) != class(job.Roles[0]) })
}

// reporting is false once the node controller has given up on hearing from the kubelet.
func reporting(object jobs.Object) bool {
	node, ok := object.(*corev1.Node)
	return !ok || !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown
	})
}
