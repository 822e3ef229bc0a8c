package ownpods

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// A Runner restarts and counts the pods of one kind of job. It is safe for concurrent use on different jobs.
type Runner struct {
	// Client makes the writes, and may read from a cache. Live must read from the API server.
	Client client.Client
	Live   client.Reader
	// Keys are the labels and the annotation that the runner keeps.
	Keys Keys
	// MainContainer names the container whose exit decides a pod. The default is the first.
	MainContainer string
	// Hub and Supervisor, if set, have a restart keep the pods. Have your controller watch [Runner.Reports].
	// Each job then gets the Secret JOB-supervisor, with its supervisors' key.
	Hub        *supervisor.Hub
	Supervisor supervisor.Options
	// Clock is the real one if nil.
	Clock clock.PassiveClock

	// wake asks for a pass over a job, from any goroutine.
	wake atomic.Pointer[func(reconcile.Request)]
}

// Job is what a step needs to know of one job.
type Job struct {
	// Object owns the pods. A step that stores the state leaves the new annotation and version in it.
	Object client.Object
	// Spec is the job's roles and rules. The runner sets RestartInPlace.
	Spec lifecycle.Spec
	// NewPod builds a member's pod, with a GenerateName. The runner adds the namespace, the owner,
	// the labels and the supervisor. The restart policy is Never if unset.
	NewPod func(lifecycle.Member) (*corev1.Pod, error)
	// Initial is the state of a job that has none stored. Give it what your status says, so that a job keeps
	// its counts if an older operator has run it, or if kubectl replace has dropped the annotation.
	Initial lifecycle.State
	// WarmStart, StartCheck and Variables need the Runner's Hub, and are as in [supervisor.Setup].
	WarmStart  bool
	StartCheck *policy.StartCheck
	// Variables gives those that depend on a member's Rank, or on the other ranks in the state. A role with Spares needs it.
	Variables func(lifecycle.Member, lifecycle.State) map[string]string
	// Amend, if set, may change what was read from a pod, such as to add a Finding.
	Amend func(*corev1.Pod, *lifecycle.Replica)
}

// Step decides about a job and makes the writes. Ask for the next pass after the output's After. Every
// other cause of a step changes the job or a pod, so watch both.
//
// If a write fails once the state is stored, the error comes with the output, whose incidents no later
// step reports again. With any other error the output is empty, and its State has no Phase.
func (r *Runner) Step(ctx context.Context, job Job) (lifecycle.Output, error) {
	if r.Client == nil || r.Live == nil || job.Object == nil || job.NewPod == nil {
		return lifecycle.Output{}, errors.New("a Runner needs its Client and Live, and a Job its Object and NewPod")
	}
	if r.Hub == nil && (job.Spec.RestartInPlace || job.WarmStart || job.StartCheck != nil || job.Variables != nil || r.Supervisor != supervisor.Options{}) {
		return lifecycle.Output{}, errors.New("a Runner needs a Hub to restart in place, and for WarmStart, StartCheck and Variables")
	}
	if job.Variables == nil && slices.ContainsFunc(job.Spec.Roles, func(role lifecycle.Role) bool { return role.Spares > 0 }) {
		return lifecycle.Output{}, errors.New("a Job with Spares needs Variables, to tell each pod of its rank")
	}
	out, err := r.step(ctx, job)
	if err != nil {
		return out, fmt.Errorf("running the pods of %s: %w", client.ObjectKeyFromObject(job.Object), err)
	}
	return out, nil
}

func (r *Runner) step(ctx context.Context, job Job) (lifecycle.Output, error) {
	if err := r.Keys.check(job.Object); err != nil {
		return lifecycle.Output{}, err
	}
	out, all, err := r.decide(ctx, r.Client, job)
	// Names are random, so the API server would not refuse a pod that the cache has missed.
	if err == nil && (out.Need != nil || len(out.Create) > 0) {
		out, all, err = r.decide(ctx, r.Live, job)
	}
	if err == nil {
		err = r.store(ctx, job.Object, out)
	}
	if err != nil {
		return lifecycle.Output{}, err
	}
	return withUnheard(out, r.now()), r.act(ctx, job, all, out)
}

// decide reads a job's pods, gives their supervisors the orders of the stored state, and has the lifecycle take a step.
func (r *Runner) decide(ctx context.Context, reader client.Reader, job Job) (lifecycle.Output, []corev1.Pod, error) {
	state, err := r.stateOf(job)
	if err != nil {
		return lifecycle.Output{}, nil, err
	}
	var list corev1.PodList
	if err := reader.List(ctx, &list, client.InNamespace(job.Object.GetNamespace()), client.MatchingLabels{r.Keys.Job: job.Object.GetName()}); err != nil {
		return lifecycle.Output{}, nil, fmt.Errorf("listing them: %w", err)
	}
	all := slices.DeleteFunc(list.Items, func(pod corev1.Pod) bool { return !metav1.IsControlledBy(&pod, job.Object) })

	replicas := make([]lifecycle.Replica, len(all))
	for i := range all {
		replicas[i] = r.Keys.replicaOf(&all[i], r.MainContainer)
		if job.Amend != nil {
			job.Amend(&all[i], &replicas[i])
		}
	}
	if r.Hub != nil {
		supervised, err := r.supervised(ctx, job.Object)
		if err != nil {
			return lifecycle.Output{}, nil, err
		}
		replicas = r.Hub.DirectPods(supervised, state, all, replicas)
	}

	job.Spec.RestartInPlace = r.Hub != nil
	out, err := lifecycle.Step(job.Spec, state, replicas, r.now())
	return out, all, err
}

func (r *Runner) now() time.Time {
	if r.Clock == nil {
		return time.Now()
	}
	return r.Clock.Now()
}

// act makes the writes that follow the state's, and stops at the first that fails.
func (r *Runner) act(ctx context.Context, job Job, all []corev1.Pod, out lifecycle.Output) error {
	for _, member := range out.Delete {
		pod := &all[member.Position]
		if err := r.Client.Delete(ctx, pod, client.Preconditions{UID: &pod.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting %s: %w", pod.Name, err)
		}
	}
	for _, member := range out.Halt {
		pod := &all[member.Position]
		patch := client.MergeFrom(pod.DeepCopy())
		if !pods.Halt(&pod.Spec) {
			continue
		}
		if err := r.Client.Patch(ctx, pod, patch); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("halting %s: %w", pod.Name, err)
		}
	}
	for _, member := range out.Start {
		pod := &all[member.Position]
		patch := client.MergeFromWithOptions(pod.DeepCopy(), client.MergeFromWithOptimisticLock{})
		pod.Labels[r.Keys.Attempt] = strconv.Itoa(int(member.Attempt))
		if job.Variables != nil {
			supervisor.SetOrder(pod, out.State.OrderFor(member.Role, member.Index, member.Attempt), job.Variables(member, out.State))
		}
		if err := r.Client.Patch(ctx, pod, patch); err != nil {
			return fmt.Errorf("starting %s again: %w", pod.Name, err)
		}
	}
	for _, member := range out.Create {
		if err := r.create(ctx, job, member, out.State); err != nil {
			return fmt.Errorf("creating %s %d: %w", member.Role, member.Index, err)
		}
	}
	return nil
}

func (r *Runner) create(ctx context.Context, job Job, member lifecycle.Member, state lifecycle.State) error {
	pod, err := job.NewPod(member)
	if err != nil {
		return err
	}
	if pod == nil {
		return errors.New("NewPod has returned no pod")
	}
	pod.Spec.RestartPolicy = cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyNever)
	if err := r.checkPod(job.Spec, &pod.Spec); err != nil {
		return err
	}
	pod.Labels = labels.Merge(pod.Labels, r.Keys.labelsOf(member))
	if err := r.own(job.Object, pod); err != nil {
		return err
	}
	if r.Hub != nil {
		order := state.OrderFor(member.Role, member.Index, member.Attempt)
		setup := supervisor.Setup{Options: r.Supervisor, Secret: secretOf(client.ObjectKeyFromObject(job.Object)), MainContainer: r.MainContainer, Order: &order, Hold: true}
		setup.WarmStart = job.WarmStart
		setup.StartCheck = job.StartCheck
		if job.Variables != nil {
			setup.Variables = job.Variables(member, state)
		}
		for _, rule := range job.Spec.FailureRules {
			setup.MessagePatterns = append(setup.MessagePatterns, rule.MessagePatterns...)
		}
		if err := supervisor.Wrap(pod, setup); err != nil {
			return err
		}
	}
	return r.Client.Create(ctx, pod)
}

// checkPod refuses a pod whose failures the lifecycle would never see.
func (r *Runner) checkPod(spec lifecycle.Spec, pod *corev1.PodSpec) error {
	if _, err := podspec.Container(pod, r.MainContainer); err != nil {
		return fmt.Errorf("finding the Runner's MainContainer: %w", err)
	}
	judgesExits := r.Hub != nil || spec.OnFailure != "" || len(spec.FailureRules) > 0 || spec.Overrides.Judge != nil
	if judgesExits && pods.Restartable(pod, r.MainContainer) {
		return errors.New("the kubelet would restart the pod's main container, and so hide its exits from the job's rules: give it the restart policy Never")
	}
	return nil
}

// own makes a new object the job's.
func (r *Runner) own(job, object client.Object) error {
	object.SetNamespace(job.GetNamespace())
	object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{r.Keys.Job: job.GetName()}))
	return controllerutil.SetControllerReference(job, object, r.Client.Scheme())
}
