package queue

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
	"github.com/jobkit/jobkit/status"
)

// A grant may not be honoured, for a cause that the queue cannot see: a quota refuses the pods, or
// the scheduler minds a volume or an affinity. That is a setback. The job gives the room up, and asks again later.
const (
	// refusalPatience, schedulerPatience and stallPatience are how long a member may go without a
	// pod on a node: if pods are refused, if the scheduler finds no node, and for any other cause.
	refusalPatience   = 5 * time.Second
	schedulerPatience = 30 * time.Second
	stallPatience     = time.Minute
	// doubtPatience is how long a job that may not be able to run waits before others give way to it.
	doubtPatience = 6 * time.Hour
	// firstRetry doubles with each setback, up to longestRetry. Setbacks are forgotten after twice that.
	firstRetry   = 10 * time.Second
	longestRetry = 5 * time.Minute
	// startUp is how long after its admission a job has no work to lose.
	startUp    = 5 * time.Minute
	maxAvoided = 16
)

// isSetBack reports whether a job is to be given no room for now.
func (c *clock) isSetBack(e *entry) bool {
	retry := e.next.RetryTime
	if retry == nil || !c.now.Before(retry.Time) {
		return false
	}
	c.wakeAt(retry.Time)
	return true
}

// withdrawUnhonoured takes away the members that have gone without a pod on a node for too long.
// Those that the scheduler has refused are tried on other nodes, for as long as that gets some pod placed.
func (c *cluster) withdrawUnhonoured(e *entry, displaced map[*role]int32) {
	if e.adopted || e.next.AdmitTime == nil {
		return
	}
	changed := e.waitingSince()
	var lastMade time.Time
	for _, m := range e.members() {
		if m.pod != nil {
			lastMade = later(lastMade, m.pod.CreationTimestamp.Time)
		}
	}
	var withdrawn []victim
	var cause string
	placedSince, unschedulable, allBound := false, false, true
	for r, m := range e.members() {
		if m.isBound() {
			placedSince = placedSince || !m.pod.CreationTimestamp.Time.Before(changed)
			continue
		}
		if m.nodeName == "" || !r.needsRoom(m.index) {
			continue
		}
		allBound = false
		if why, due := c.whyUnhonoured(e, r, m, lastMade); why != "" && c.now.Before(due) {
			c.wakeAt(due)
		} else if why != "" {
			withdrawn = append(withdrawn, victim{role: r, member: *m})
			unschedulable = unschedulable || isUnschedulable(m.pod)
			cause = why
		}
	}
	if len(withdrawn) == 0 {
		if allBound {
			c.forgetSetbacks(e)
		}
		return
	}

	tryElsewhere := unschedulable && !e.isBatch && (placedSince || len(e.next.AvoidNodes) == 0)
	for _, v := range withdrawn {
		c.release(e, v.role, v.member)
		if isUnschedulable(v.pod) && !e.isBatch && !slices.Contains(e.next.AvoidNodes, v.nodeName) {
			avoided := append(slices.Clip(e.next.AvoidNodes), v.nodeName)
			e.next.AvoidNodes = avoided[max(len(avoided)-maxAvoided, 0):]
		}
		if tryElsewhere {
			displaced[v.role]++
		}
	}
	c.avoidNodes(e)
	e.neverRan = e.job.Status.RunningTime == nil || c.now.Sub(e.next.AdmitTime.Time) < startUp
	e.next.RetryTime = &c.stamp
	e.next.Message = text.Clip("it gave up room that it could not use, and will ask again: "+cause, 512)
	if !tryElsewhere || len(e.next.AvoidNodes) == 0 {
		e.next.Setbacks = min(max(e.next.Setbacks, 0)+1, 32)
		e.next.RetryTime = ptr.To(metav1.NewTime(c.stamp.Add(min(firstRetry<<min(e.next.Setbacks-1, 8), longestRetry))))
	}
}

func (c *clock) forgetSetbacks(e *entry) {
	if e.next.RetryTime == nil {
		return
	}
	if due := e.next.RetryTime.Add(2 * longestRetry); c.now.Before(due) {
		c.wakeAt(due)
		return
	}
	e.next.RetryTime = nil
	e.next.Setbacks = 0
	e.next.AvoidNodes = nil
}

// whyUnhonoured says why a member that needs room has no pod on a node, and until when that is
// borne. It is empty if nothing is known to be wrong.
func (known schedulers) whyUnhonoured(e *entry, r *role, m *member, lastMade time.Time) (why string, due time.Time) {
	s, changed := &e.job.Status, e.waitingSince()
	if m.pod != nil {
		return known.whyUnplaced(e, m.pod)
	}
	if !s.ReplicaStatuses[r.Name].Started {
		return "", due
	}
	stalled, waits := s.Condition(status.Stalled), s.Condition(status.Reconciling)
	for _, condition := range [...]metav1.Condition{stalled, waits} {
		if condition.Reason == status.ReasonRefused {
			// If its pods are still being made, the refusal is of some other write.
			return cmp.Or(condition.Message, condition.Reason), later(condition.LastTransitionTime.Time, later(changed, lastMade)).Add(refusalPatience)
		}
	}
	switch {
	case stalled.Reason != "":
		return text.Quote(stalled.Reason, stalled.Message), later(stalled.LastTransitionTime.Time, changed).Add(stallPatience)
	case e.isBatch && waits.Reason == status.ReasonChildWaiting && s.RunningTime == nil:
		return cmp.Or(waits.Message, waits.Reason), changed.Add(stallPatience)
	case waits.Reason != "" && !slices.Contains(passingWaits[:], waits.Reason):
		return text.Quote(waits.Reason, waits.Message), later(waits.LastTransitionTime.Time, changed).Add(stallPatience)
	}
	return "", due
}

// passingWaits end by themselves, or with a wait that is judged by its pod. Any other, such as for a
// gang's admission or a plugin's own, may never end.
var passingWaits = [...]string{
	status.ReasonStarting, status.ReasonChildWaiting, status.ReasonStartOrder, status.ReasonBackingOff, status.ReasonDraining, ReasonQueued,
}

// whyUnplaced is whyUnhonoured for a member whose pod has no node.
func (known schedulers) whyUnplaced(e *entry, pod *corev1.Pod) (why string, due time.Time) {
	if since, unschedulable := pods.Unschedulable(pod); unschedulable {
		return pods.Waiting(pod), later(since, e.waitingSince()).Add(schedulerPatience)
	}
	due = later(pod.CreationTimestamp.Time, e.waitingSince()).Add(schedulerPatience)
	switch {
	case len(pod.Spec.SchedulingGates) > 0:
		return "pod " + pod.Name + " has the scheduling gate " + pod.Spec.SchedulingGates[0].Name, due
	case known.mayNeverBePlaced(&pod.Spec):
		return "no scheduler named " + pod.Spec.SchedulerName + " has placed pod " + pod.Name + " or any other: check its schedulerName", due
	}
	return "", due
}

func isUnschedulable(pod *corev1.Pod) bool {
	_, unschedulable := pods.Unschedulable(pod)
	return unschedulable
}

// mayNeverBePlaced reports whether a pod has a scheduling gate, or a scheduler of which there is no sign.
func (known schedulers) mayNeverBePlaced(spec *corev1.PodSpec) bool {
	return len(spec.SchedulingGates) > 0 || !known.names.Has(spec.SchedulerName)
}

// mayDisplace reports whether other jobs may shrink, stop or wait for a job's sake. If there is a sign that
// the job could not use their room, it gets only room that is free, or else one try after a long wait.
func (c *cluster) mayDisplace(e *entry) bool {
	s := &e.job.Status
	doubtful := e.refused || e.next.Setbacks > 0 || s.Is(status.Stalled) || s.Condition(status.Reconciling).Reason == status.ReasonRefused ||
		slices.ContainsFunc(e.roles, func(r role) bool { return c.mayNeverBePlaced(r.spec) })
	if !doubtful || e.phase != waiting {
		return !doubtful
	}
	due := e.waitingSince().Add(doubtPatience)
	c.wakeAt(due)
	return !c.now.Before(due)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// avoidNodes keeps a job's new members off the nodes where the scheduler has refused it, and off
// those that it has ruled out. If its minimum would not fit without them, it may use them all.
func (c *cluster) avoidNodes(e *entry) {
	avoided := e.next.AvoidNodes
	if avoid := e.job.Policy.NodePolicy(); avoid != nil {
		var known []policy.BadNode
		for _, node := range e.job.Status.BadNodes {
			known = append(known, policy.BadNode(node))
		}
		_, never := avoid.Avoid(known, c.now)
		avoided = slices.Concat(avoided, never)
	}
	if len(avoided) == 0 {
		return
	}
	demands := make([]packing.Demand, len(e.roles))
	for i := range e.roles {
		r := &e.roles[i]
		r.shape = c.ShapeOf(r.spec, r.shape.Share)
		narrowed := *r.shape
		narrowed.Eligible = slices.Clone(narrowed.Eligible)
		for _, name := range avoided {
			if node := c.Number(name); node >= 0 {
				narrowed.Eligible[node] = false
			}
		}
		demands[i].Shape = &narrowed
		for index := range r.least {
			if at, found := r.find(index); r.needsRoom(index) && (!found || !r.members[at].isBound()) {
				demands[i].Count++
			}
		}
	}
	if !c.empty.Fits(demands) {
		e.next.AvoidNodes = nil
		return
	}
	for i := range e.roles {
		e.roles[i].shape = demands[i].Shape
	}
}
