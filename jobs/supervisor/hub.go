package supervisor

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
)

// A Hub hears supervisors and answers them with their orders. Have it [Hub.Serve] the address of
// [Options.URL]. Make one with [NewHub]. It is safe for concurrent use.
//
// It stores nothing. Each report is a supervisor's whole state, so a new Hub knows all that the
// last one did a few seconds after it has been given the orders again.
type Hub struct {
	clock clock.PassiveClock

	mu   sync.Mutex
	jobs map[types.NamespacedName]*job
}

type job struct {
	key     []byte
	changed func()
	// called is when its supervisors were last asked to report.
	called   time.Time
	children map[types.UID]*child
	// recipes has, for each template, those of the first of its pods that has reported any.
	recipes map[string]recipes
	// room is how many more of its batch Jobs' indexes may be heard.
	room int
}

// earlyPods is how many pods of a job's batch Jobs may report before those Jobs' status counts them.
// Any pod has the job's key, and could otherwise fill the memory with reports for pods that do not exist.
const earlyPods = 1024

// Job is all that a Hub is told of one job.
type Job struct {
	// Secret is the one in the pods' [Setup], and Key is its data. The last Key stays if this is nil.
	Secret types.NamespacedName
	Key    map[string][]byte
	// Children are the job's pods or batch Jobs. The Hub forgets those that are left out.
	Children []Child
	// Changed, if set, is called from any goroutine when a Process has changed in more than its
	// times and its step. It must not block.
	Changed func()
}

// Child is a pod, or an indexed batch Job, and what its supervisors are to do.
type Child struct {
	// Object is a *corev1.Pod or a *batchv1.Job. Any other has no Process.
	Object metav1.Object
	// Pods are a batch Job's, if they are known. A failure then names its pod.
	Pods []*corev1.Pod
	// Order stands unless the Hub has had a later one, so a stale cache takes nothing back.
	Order Order
	// HasRun says that all pods of a batch Job have run in the order's attempt. A Hub that is new
	// then knows that a pod which has yet to start replaces one that was lost while no Hub listened.
	HasRun bool
}

// NewHub returns a Hub that knows no job. If the clock is nil, it is the real one.
func NewHub(timekeeper clock.PassiveClock) *Hub {
	if timekeeper == nil {
		timekeeper = clock.RealClock{}
	}
	return &Hub{clock: timekeeper, jobs: map[types.NamespacedName]*job{}}
}

// Direct gives a job's supervisors their orders, and returns what is known of each child's
// processes, in the order of the children. That is nil for a child that [Wrap] has not wrapped.
// Call it on each pass, with orders that are stored. With no children, it forgets the job.
func (h *Hub) Direct(directed Job) []*Process {
	now := h.clock.Now()
	h.mu.Lock()
	defer h.mu.Unlock()
	known := h.jobs[directed.Secret]
	if known == nil {
		known = &job{children: map[types.UID]*child{}}
	}
	known.changed = directed.Changed
	if key := directed.Key[protocol.KeyFile]; len(key) > 0 {
		known.key = key
	}
	processes := make([]*Process, len(directed.Children))
	listed := make(map[types.UID]bool, len(directed.Children))
	known.room = earlyPods
	for i, next := range directed.Children {
		if c := known.child(next, now); c != nil {
			c.follow(next)
			c.give(c.withVariables(orderFor(next), next.Object), now)
			listed[next.Object.GetUID()] = true
			processes[i] = c.process()
			processes[i].Unreported = c.ranUnheard && c.reporting() < runningIn(next.Object, c.container)
			known.room += min(podsOf(next.Object), int(c.size)) - len(c.pods)
		}
	}
	maps.DeleteFunc(known.children, func(uid types.UID, _ *child) bool { return !listed[uid] })
	h.jobs[directed.Secret] = known
	if len(known.children) == 0 {
		delete(h.jobs, directed.Secret)
	}
	return processes
}

// AskForStacks has a hung job's ranks write their stacks to their logs, unless they have been asked since the hang
// began. Call it before you stop them, with the job's Secret and [policy.Hang]'s Since. Each [Process] then gets its Stacks.
func (h *Hub) AskForStacks(secret types.NamespacedName, since time.Time) {
	now := h.clock.Now()
	h.mu.Lock()
	defer h.mu.Unlock()

	for _, c := range ptr.Deref(h.jobs[secret], job{}).children {
		if c.stacksAsked.IsZero() || c.stacksAsked.Before(since) {
			c.stacksAsked = now
			c.answerNow()
		}
	}
}

// child returns the Hub's record of a child, which it makes if need be, or nil if it is not wrapped.
func (j *job) child(next Child, now time.Time) *child {
	c := child{order: next.Order, since: now, size: 1}
	var spec *corev1.PodSpec
	switch object := next.Object.(type) {
	case *corev1.Pod:
		spec = &object.Spec
	case *batchv1.Job:
		spec = &object.Spec.Template.Spec
		c.isBatch = true
		c.ranUnheard = next.HasRun
	}
	main := wrapped(spec)
	if main == nil {
		return nil
	}
	uid := next.Object.GetUID()
	if j.children[uid] == nil {
		config := configOf(main)
		c.uid = uid
		c.container = main.Name
		c.ranUnheard = c.ranUnheard || (!c.isBatch && runningIn(next.Object, main.Name) > 0)
		c.grace = graceOf(spec)
		c.holds = config.Hold
		c.bindsLate = len(config.Variables) > 0
		if c.bindsLate && config.WarmStart {
			c.template = protocol.Digest(fmt.Sprint(main.Image, main.Command, main.Args))
		}
		c.hasPattern = config.Pattern != ""
		c.showsOutput = showsOutput(main)
		// A supervisor of format 2 was told of no hook.
		c.needsNewPod = NeedsNewPod(main) != "" || (preStopOf(main) != nil && config.PreStop == nil)
		c.pods = map[int32]*heard{}
		c.ordered = make(chan struct{})
		if c.bindsLate {
			c.order = Order{Attempt: next.Order.Attempt}
		}
		j.children[uid] = ptr.To(c)
	}
	return j.children[uid]
}

// podsOf is how many pods a child has, by its own account.
func podsOf(object metav1.Object) int {
	if batch, isBatch := object.(*batchv1.Job); isBatch {
		return int(batch.Status.Active) + int(batch.Status.Succeeded) + int(ptr.Deref(batch.Status.Terminating, 0))
	}
	return 1
}

// runningIn is how many supervisors a child runs, by its own account. A dead node's pod still shows its container running.
func runningIn(object metav1.Object, container string) int {
	if batch, isBatch := object.(*batchv1.Job); isBatch {
		return int(batch.Status.Active)
	}
	runs := func(s corev1.ContainerStatus) bool { return s.Name == container && s.State.Running != nil }
	if pod, isPod := object.(*corev1.Pod); isPod && slices.ContainsFunc(pod.Status.ContainerStatuses, runs) {
		return 1
	}
	return 0
}
