package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

var (
	podKind      = corev1.SchemeGroupVersion.WithKind("Pod")
	serviceKind  = corev1.SchemeGroupVersion.WithKind("Service")
	batchKind    = batchv1.SchemeGroupVersion.WithKind("Job")
	nodeKind     = corev1.SchemeGroupVersion.WithKind("Node")
	eventKind    = corev1.SchemeGroupVersion.WithKind("Event")
	priorityKind = schema.GroupVersionKind{Group: "scheduling.k8s.io", Version: "v1", Kind: "PriorityClass"}
)

// patientReads is how many passes in a row may fail on a read that should succeed soon, such
// as a timeout. After that the job goes on without it.
const patientReads = 2

// Observe takes a snapshot of a job. A kind that cannot be read is named in the snapshot.
func (e *Engine) Observe(ctx context.Context, store Store, job jobs.Job, live bool) (jobs.Snapshot, error) {
	if errs := check.LabelPrefix(job.LabelPrefix); len(errs) > 0 { // it would spoil every selector
		return jobs.Snapshot{}, errs[0]
	}
	memo := e.memo(job.Owner.UID)
	now := e.opts.Clock.Now()
	memo.searched = memo.searched || (memo.pace == nil && isSettled(job))
	live = live || len(e.sightings.vanished(job.Owner.UID)) > 0 || memo.mustSearch(job, now)
	memo.inFlight = nil
	memo.unwatched = false
	if !live {
		memo.inFlight = e.inFlight.Pending(job.Owner.UID)
	}

	o := &observer{Engine: e, memo: memo, store: store, job: job, snapshot: jobs.Snapshot{Now: now, Live: live}}
	if len(memo.inFlight) > 0 {
		o.snapshot.InFlight = memo.inFlight
	}
	o.readChildren(ctx)
	o.readPodsOfJobs(ctx)
	o.readSupportingObjects(ctx)
	if needsPriorities(job) {
		var err error
		o.snapshot.Priorities, err = store.Priorities(ctx)
		o.note(priorityKind, err)
	}
	if live {
		// Its trial decision needs the processes, and it may find more children.
		o.supervise()
		o.lookByName(ctx)
	}
	o.supervise()
	var err error
	o.snapshot.Events, err = memo.podEvents(ctx, store, job, o.snapshot)
	o.note(eventKind, err)
	o.readTerminatingPods(ctx)
	o.readNodes(ctx)
	o.readWatchedNodes(ctx)
	o.explainBatchJobs(ctx)
	return o.snapshot, o.verdict(ctx)
}

// An observer takes one snapshot.
type observer struct {
	*Engine
	memo     *memo
	store    Store
	job      jobs.Job
	snapshot jobs.Snapshot
	// doubted are the children that only the cache has. They may have lost their labels.
	doubted []jobs.Ref
	// explained counts the failed batch Jobs whose pods it has read.
	explained int
}

// note records that a kind could not be read, if there is an error.
func (o *observer) note(kind schema.GroupVersionKind, err error) {
	if err == nil || o.snapshot.Unreadable[kind] != nil {
		return
	}
	if o.snapshot.Unreadable == nil {
		o.snapshot.Unreadable = map[schema.GroupVersionKind]error{}
	}
	o.snapshot.Unreadable[kind] = err
}

// verdict returns the error of a read that is worth trying again before anything is decided.
func (o *observer) verdict(ctx context.Context) error {
	if len(o.snapshot.Unreadable) == 0 {
		o.memo.failedReads = 0
		return nil
	}
	o.memo.failedReads++
	for _, kind := range slices.SortedFunc(maps.Keys(o.snapshot.Unreadable), compareKinds) {
		err := fmt.Errorf("reading %s: %w", apiobject.FormatKind(kind), o.snapshot.Unreadable[kind])
		if !isRefusal(err) && o.memo.failedReads <= patientReads {
			return err
		}
		o.store.Fault(ctx, status.ReasonUnreadable, err)
	}
	return nil
}

func compareKinds(a, b schema.GroupVersionKind) int { return cmp.Compare(a.String(), b.String()) }

// supervise leaves the hub as it is while the children cannot be read.
func (o *observer) supervise() {
	if o.opts.Hub == nil || o.isBlind() {
		return
	}
	owner, wake := o.job.Owner, o.opts.Wake
	o.memo.supervised = &owner
	o.snapshot.Children = o.opts.Hub.Supervise(o.job, o.snapshot, func() { wake(owner) })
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
func (o *observer) list(ctx context.Context, kind schema.GroupVersionKind, live bool) []jobs.Object {
	objects, err := o.store.List(ctx, kind, live)
	if isNotInstalled(err) {
		o.memo.unwatched = true
		return nil
	}
	if err != nil {
		o.note(kind, err)
		return nil
	}
	return objects
}

func (o *observer) readSupportingObjects(ctx context.Context) {
	job := o.job
	wanted := []schema.GroupVersionKind{serviceKind}
	for _, name := range job.Status.ResourceKinds {
		if kind, ok := apiobject.ParseKind(name); ok && !slices.Contains(wanted, kind) {
			wanted = append(wanted, kind)
		}
	}
	var all []jobs.Object
	for _, kind := range wanted {
		all = append(all, o.list(ctx, kind, o.snapshot.Live)...)
	}

	for _, ref := range job.Reads {
		if job.Status.Finished() || len(job.Errors) > 0 || (jobs.Topology{Objects: all}).Object(ref.Kind, ref.Name) != nil {
			continue
		}
		object, err := o.store.Read(ctx, ref, o.snapshot.Live)
		if err == nil {
			all = append(all, object)
		} else if !isNotInstalled(err) {
			o.note(ref.Kind, err)
		}
	}
	o.snapshot.Objects = all
}

// needsPriorities reports whether the job asks for them, or its pods could differ in priority and a
// gang could hold only some of them.
func needsPriorities(job jobs.Job) bool {
	if job.ReadsPriorities {
		return !job.Status.Finished()
	}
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
