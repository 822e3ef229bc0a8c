package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
)

// A Queue is the one controller that runs [queue.Decide] for a cluster. It watches
// every node and pod. Give it to each kind's [Config] before the manager starts.
type Queue struct {
	opts       queue.Options
	controller controller.Controller
	watches    *watches
	kinds      []queuedKind
	samples    *samples
	// unwritable has the jobs whose grant could not be written, and when to try again.
	unwritable map[types.UID]time.Time
	// sharePodsMissing is when KubeShare was last found not to be there for us, and quotasMissing the same for ResourceQuotas.
	sharePodsMissing, quotasMissing time.Time
}

const (
	// gathering lets a burst of events bring one decision.
	gathering = 200 * time.Millisecond
	// faultRetry is how long the queue goes on without a job or a kind that has met a fault.
	faultRetry = 10 * time.Second
)

// NewQueue adds a Queue to a manager.
func NewQueue(mgr manager.Manager, opts queue.Options) (*Queue, error) {
	if opts.Policy != "" && opts.Policy != queue.FirstCome && opts.Policy != queue.ShortestFirst {
		return nil, fmt.Errorf("queue.Options.Policy is %q: choose %s or %s", opts.Policy, queue.FirstCome, queue.ShortestFirst)
	}
	api, err := newAPI(mgr)
	if err != nil {
		return nil, err
	}
	q := &Queue{
		opts:       opts,
		watches:    &watches{api: api, trim: trimForQueue, matters: mattersToQueue},
		samples:    &samples{api: api},
		unwritable: map[types.UID]time.Time{},
	}
	q.controller, err = controller.New("job-queue", mgr, controller.Options{Reconciler: reconcile.Func(q.reconcile), RateLimiter: retries()})
	if err != nil {
		return nil, fmt.Errorf("registering the queue: %w", err)
	}
	return q, q.controller.Watch(source.Func(q.begin))
}

func (q *Queue) begin(ctx context.Context, requests workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	wake := func() { requests.AddAfter(reconcile.Request{}, gathering) }
	q.watches.begin(ctx, func(string, jobs.Object, bool) { wake() })
	q.samples.wake = wake
	for _, kind := range q.kinds {
		kind.listen(ctx, func(types.NamespacedName) { requests.AddAfter(reconcile.Request{}, gathering/10) })
	}
	wake()
	return nil
}

func (q *Queue) add(kind queuedKind) error {
	if q.controller == nil {
		return errors.New("driver.Config.Queue must come from driver.NewQueue")
	}
	q.kinds = append(q.kinds, kind)
	return nil
}

// A round is one decision, with what it was made of.
type round struct {
	queue.Plan
	jobs map[types.UID]queuedJob
}

// reconcile decides on cached jobs. If that would give room away, it decides again once the cache is
// known to be up to date: the lock on one job says nothing of the room that the others hold.
func (q *Queue) reconcile(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
	r, err := q.decide(ctx, false)
	if err == nil && r.movesRoom() {
		r, err = q.decide(ctx, true)
	}
	if errors.Is(err, errBehind) {
		return reconcile.Result{RequeueAfter: gathering}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	if complete := q.apply(ctx, r); !complete {
		return reconcile.Result{RequeueAfter: gathering / 10}, nil
	}
	return reconcile.Result{RequeueAfter: r.RequeueAfter}, nil
}

func (r round) movesRoom() bool {
	return len(r.Update) > 0 || slices.ContainsFunc(r.Decisions, func(d queue.Decision) bool {
		stored := r.jobs[d.Owner.UID].Status.Grant
		switch {
		case !d.Changed || d.Grant == nil || d.Grant.FinishTime != nil:
			return false
		case stored == nil:
			return len(d.Grant.Placements) > 0
		}
		return !slices.Equal(stored.Placements, d.Grant.Placements)
	})
}

// apply stops at the first grant that cannot be written, since a later one may hand out the room that
// it gives up. Unless that was only a conflict, the next decisions leave its job as it is.
func (q *Queue) apply(ctx context.Context, r round) (complete bool) {
	for _, decision := range r.Decisions {
		if !decision.Changed {
			continue
		}
		err := r.jobs[decision.Owner.UID].write(ctx, decision.Grant)
		if err != nil && !apierrors.IsConflict(err) {
			log.FromContext(ctx).Error(err, "the queue goes on without a job whose grant cannot be written", "job", decision.Owner.Namespace+"/"+decision.Owner.Name)
			q.unwritable[decision.Owner.UID] = time.Now().Add(faultRetry)
		}
		if err != nil {
			return false
		}
	}
	complete = true
	for _, update := range r.Update {
		err := q.watches.api.update(ctx, update)
		if apierrors.IsConflict(err) {
			complete = false
		} else if err != nil {
			log.FromContext(ctx).Error(err, "a SharePod cannot be placed", "sharePod", client.ObjectKeyFromObject(update.Old))
		}
	}
	return complete
}

func (q *Queue) decide(ctx context.Context, live bool) (round, error) {
	all, faulty, err := q.listJobs(ctx, live)
	if err != nil {
		return round{}, err
	}
	r := round{jobs: make(map[types.UID]queuedJob, len(all))}
	var snapshot queue.Snapshot
	awaited := q.samples.fill(ctx, all, &snapshot)
	maps.DeleteFunc(q.unwritable, func(_ types.UID, until time.Time) bool { return time.Now().After(until) })
	for _, job := range all {
		if _, unwritable := q.unwritable[job.Owner.UID]; unwritable || awaited.Has(job.Owner.UID) {
			job.Errors = append(slices.Clip(job.Errors), field.InternalError(nil, errors.New("its grant is to stay as it is")))
		}
		r.jobs[job.Owner.UID] = job
		snapshot.Jobs = append(snapshot.Jobs, job.Job)
	}
	if err := q.readCluster(ctx, &snapshot); err != nil {
		return round{}, err
	}
	snapshot.Now = time.Now()
	r.Plan = queue.Decide(snapshot, q.opts)
	if faulty || len(q.unwritable) > 0 {
		r.RequeueAfter = limits.Sooner(r.RequeueAfter, faultRetry)
	}
	return r, nil
}

// listJobs goes on without a kind that cannot be listed, and reports that. The pods of its jobs count as anybody's.
func (q *Queue) listJobs(ctx context.Context, live bool) (all []queuedJob, faulty bool, err error) {
	for _, kind := range q.kinds {
		queued, err := kind.queued(ctx, live, q.opts)
		switch {
		case isUnavailable(err):
			log.FromContext(ctx).Error(err, "the queue goes on without a kind of job")
			faulty = true
		case err != nil:
			return nil, false, err
		}
		all = append(all, queued...)
	}
	return all, faulty, nil
}

func isUnavailable(err error) bool {
	return meta.IsNoMatchError(err) || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsInternalError(err)
}

func (q *Queue) readCluster(ctx context.Context, snapshot *queue.Snapshot) (err error) {
	if snapshot.Nodes, err = everything[*corev1.Node](ctx, q.watches, corev1.SchemeGroupVersion.WithKind("Node")); err != nil {
		return err
	}
	if snapshot.Pods, err = everything[*corev1.Pod](ctx, q.watches, podKind); err != nil {
		return err
	}
	if q.opts.Policy == queue.ShortestFirst {
		if snapshot.Priorities, err = q.watches.api.priorityClasses(ctx); err != nil {
			return fmt.Errorf("listing the priority classes: %w", err)
		}
	}
	if snapshot.Quotas, err = q.readQuotas(ctx); err != nil {
		return err
	}
	if time.Since(q.sharePodsMissing) < time.Minute {
		return nil
	}
	snapshot.SharePods, err = everything[*unstructured.Unstructured](ctx, q.watches, queue.AsSharePods(jobs.Job{}).ChildKind().Kind)
	if isUnavailable(err) {
		q.sharePodsMissing = time.Now()
		return nil
	}
	return err
}

// readQuotas finds none for an operator that may not list them, as under an earlier release's RBAC.
func (q *Queue) readQuotas(ctx context.Context) ([]*corev1.ResourceQuota, error) {
	if time.Since(q.quotasMissing) < time.Minute {
		return nil, nil
	}
	quotas, err := everything[*corev1.ResourceQuota](ctx, q.watches, corev1.SchemeGroupVersion.WithKind("ResourceQuota"))
	if isUnavailable(err) {
		log.FromContext(ctx).Error(err, "the queue learns of a quota only when pods are refused")
		q.quotasMissing = time.Now()
		return nil, nil
	}
	return quotas, err
}
