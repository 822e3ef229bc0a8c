package driver

import (
	"cmp"
	"context"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

const (
	// sampleWait is how long a decision waits for new samples, and sampleTimeout how long a job does.
	sampleWait    = time.Second
	sampleTimeout = 10 * time.Second
	// sampleLife is how long a waiting job's samples are used. An administrator may have changed a LimitRange since.
	sampleLife = 2 * time.Minute
	// samplesAtOnce is for each namespace, so that one's slow webhook delays no other's jobs.
	samplesAtOnce = 8
)

// samples are each job's pods as the API server would admit them, found by creating them as a dry run.
type samples struct {
	api   *api
	wake  func()
	byJob map[types.UID]*sampling
}

// A sampling is one look at a job. What it has found may be read once done is closed.
type sampling struct {
	generation int64
	setbacks   int32
	begun      time.Time
	done       chan struct{}
	found      finding
	// earlier is from the last look at the same spec, or nil.
	earlier *finding
}

// A finding is what the API server has made of a job's pods.
type finding struct {
	pods map[string]*corev1.Pod
	// refused is set if it refused one, and refusedClass if it refused one with the priority class of the job's policy.
	refused, refusedClass bool
}

func (s *sampling) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

// isDue reports whether a job should be looked at again.
func (s *sampling) isDue(job *jobs.Job) bool {
	grant := ptr.Deref(job.Status.Grant, status.Grant{})
	isStale := grant.Setbacks > s.setbacks || (grant.AdmitTime == nil && time.Since(s.begun) > sampleLife)
	return s.generation != job.Owner.Generation || (isStale && s.isDone())
}

// fill puts the jobs' samples in a snapshot, and returns the jobs for which they are still awaited.
func (s *samples) fill(ctx context.Context, all []queuedJob, snapshot *queue.Snapshot) (awaited sets.Set[types.UID]) {
	var begun []*sampling
	turns := map[string]*semaphore.Weighted{}
	current := make(map[types.UID]*sampling, len(all))
	for i := range all {
		job := &all[i].Job
		if job.Status.Finished() || (job.Policy.Suspend && job.Status.StartTime == nil) {
			continue
		}
		look := s.byJob[job.Owner.UID]
		if look == nil || look.isDue(job) {
			if turns[job.Owner.Namespace] == nil {
				turns[job.Owner.Namespace] = semaphore.NewWeighted(samplesAtOnce)
			}
			look = s.begin(ctx, *job, look, turns[job.Owner.Namespace])
			begun = append(begun, look)
		}
		current[job.Owner.UID] = look
	}
	s.byJob = current
	awaitSamples(ctx, begun)

	snapshot.Samples = make(map[types.UID]map[string]*corev1.Pod, len(current))
	snapshot.Refused = sets.New[types.UID]()
	snapshot.RefusedClass = sets.New[types.UID]()
	awaited = sets.New[types.UID]()
	for uid, look := range current {
		found := look.earlier
		if look.isDone() {
			found = &look.found
		}
		if found == nil {
			awaited.Insert(uid)
			continue
		}
		snapshot.Samples[uid] = found.pods
		if found.refused {
			snapshot.Refused.Insert(uid)
		}
		if found.refusedClass {
			snapshot.RefusedClass.Insert(uid)
		}
	}
	return awaited
}

func awaitSamples(ctx context.Context, begun []*sampling) {
	ctx, cancel := context.WithTimeout(ctx, sampleWait)
	defer cancel()
	for _, look := range begun {
		select {
		case <-look.done:
		case <-ctx.Done():
		}
	}
}

func (s *samples) begin(ctx context.Context, job jobs.Job, last *sampling, turns *semaphore.Weighted) *sampling {
	look := &sampling{generation: job.Owner.Generation, begun: time.Now(), done: make(chan struct{})}
	if grant := job.Status.Grant; grant != nil {
		look.setbacks = grant.Setbacks
	}
	if last != nil && last.generation == look.generation {
		look.earlier = ptr.To(last.found)
	}
	go func() {
		defer s.wake()
		defer close(look.done)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sampleTimeout)
		defer cancel()
		look.found = s.take(ctx, job, ptr.Deref(look.earlier, finding{}), turns)
	}()
	return look
}

// take creates a pod of each role as a dry run.
func (s *samples) take(ctx context.Context, job jobs.Job, earlier finding, turns *semaphore.Weighted) finding {
	found := finding{pods: jobs.SamplePods(job)}
	class := ptr.Deref(job.Policy.SchedulingPolicy, jobs.SchedulingPolicy{}).PriorityClass
	for role, pod := range found.pods {
		admitted, err := s.admit(ctx, job.Owner, pod, turns)
		if err != nil {
			// If real pods are refused too, the job will give up its grant.
			log.FromContext(ctx).V(1).Info("a pod is judged as it is built", "job", job.Owner.Namespace+"/"+job.Owner.Name, "cause", err.Error())
			admitted = cmp.Or(earlier.pods[role], pod)
			found.refused = found.refused || isRefusal(err)
		}
		found.pods[role] = &corev1.Pod{Spec: placementOf(&admitted.Spec)}
		if class == "" || class == pod.Spec.PriorityClassName {
			continue
		}
		classed := pod.DeepCopy()
		classed.Spec.PriorityClassName = class
		_, classErr := s.admit(ctx, job.Owner, classed, turns)
		found.refusedClass = found.refusedClass || isRefusal(classErr)
	}
	return found
}

// isRefusal leaves out a quota that is used up. That changes by the minute, and the queue counts it itself.
func isRefusal(err error) bool {
	return (apierrors.IsForbidden(err) && !strings.Contains(err.Error(), "exceeded quota")) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}

func (s *samples) admit(ctx context.Context, job jobs.Owner, pod *corev1.Pod, turns *semaphore.Weighted) (*corev1.Pod, error) {
	if err := turns.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer turns.Release(1)
	pod = pod.DeepCopy()
	pod.Namespace = job.Namespace
	pod.Name = "" // a pod may have that name already
	pod.GenerateName = job.Name + "-"
	return pod, s.api.Create(ctx, pod, client.DryRunAll)
}
