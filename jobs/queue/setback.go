package queue

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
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
	// firstRetry doubles with each setback, up to longestRetry. Setbacks are forgotten after twice that.
	firstRetry   = 10 * time.Second
	longestRetry = 5 * time.Minute
	// startUp is how long after its admission a job has no work to lose.
	startUp    = 5 * time.Minute
	maxAvoided = 16
)

// isSetBack reports whether a job is to be given no room for now.
func (p *pass) isSetBack(e *entry) bool {
	retry := e.next.RetryTime
	if retry == nil || !p.now.Before(retry.Time) {
		return false
	}
	p.wakeAt(retry.Time)
	return true
}

// withdrawUnhonoured takes away the members that have gone without a pod on a node for too long.
// Those that the scheduler has refused are tried on other nodes, for as long as that gets some pod placed.
func (p *pass) withdrawUnhonoured(e *entry, displaced map[*role]int32) {
	if e.adopted || e.next.AdmitTime == nil {
		return
	}
	changed := e.waitingSince()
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
		if why, due := whyUnhonoured(e, r, m); why != "" && p.now.Before(due) {
			p.wakeAt(due)
		} else if why != "" {
			withdrawn = append(withdrawn, victim{role: r, member: *m})
			unschedulable = unschedulable || m.pod != nil
			cause = why
		}
	}
	if len(withdrawn) == 0 {
		if allBound {
			p.forgetSetbacks(e)
		}
		return
	}

	tryElsewhere := unschedulable && !e.isBatch && (placedSince || len(e.next.AvoidNodes) == 0)
	for _, v := range withdrawn {
		p.release(e, v.role, v.member)
		if v.pod != nil && !e.isBatch && !slices.Contains(e.next.AvoidNodes, v.nodeName) {
			avoided := append(slices.Clip(e.next.AvoidNodes), v.nodeName)
			e.next.AvoidNodes = avoided[max(len(avoided)-maxAvoided, 0):]
		}
		if tryElsewhere {
			displaced[v.role]++
		}
	}
	p.avoidNodes(e)
	e.neverRan = e.job.Status.RunningTime == nil || p.now.Sub(e.next.AdmitTime.Time) < startUp
	e.next.RetryTime = &p.stamp
	e.next.Message = text.Clip("it gave up room that it could not use, and will ask again: "+cause, 512)
	if !tryElsewhere || len(e.next.AvoidNodes) == 0 {
		e.next.Setbacks = min(max(e.next.Setbacks, 0)+1, 32)
		e.next.RetryTime = new(metav1.NewTime(p.stamp.Add(min(firstRetry<<min(e.next.Setbacks-1, 8), longestRetry))))
	}
}

func (p *pass) forgetSetbacks(e *entry) {
	if e.next.RetryTime == nil {
		return
	}
	if due := e.next.RetryTime.Add(2 * longestRetry); p.now.Before(due) {
		p.wakeAt(due)
		return
	}
	e.next.RetryTime = nil
	e.next.Setbacks = 0
	e.next.AvoidNodes = nil
}

// whyUnhonoured says why a member that needs room has no pod on a node, and until when that is
// borne. It is empty if nothing is known to be wrong.
func whyUnhonoured(e *entry, r *role, m *member) (why string, due time.Time) {
	s, changed := &e.job.Status, e.waitingSince()
	if m.pod != nil {
		since, unschedulable := pods.Unschedulable(m.pod)
		if !unschedulable {
			return "", due
		}
		return pods.Waiting(m.pod), later(since, changed).Add(schedulerPatience)
	}
	if !s.ReplicaStatuses[r.Name].Started {
		return "", due
	}
	stalled, waits := s.Condition(status.Stalled), s.Condition(status.Reconciling)
	for _, condition := range [...]metav1.Condition{stalled, waits} {
		if condition.Reason == status.ReasonRefused && strings.Contains(condition.Message, "creating ") {
			return condition.Message, later(condition.LastTransitionTime.Time, changed).Add(refusalPatience)
		}
	}
	switch {
	case stalled.Reason != "":
		return stalled.Message, later(stalled.LastTransitionTime.Time, changed).Add(stallPatience)
	case e.isBatch && waits.Reason == status.ReasonChildWaiting && s.RunningTime == nil:
		return waits.Message, changed.Add(stallPatience)
	}
	return "", due
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// avoidNodes keeps a job's new members off the nodes where the scheduler has refused it, and off
// those that it has ruled out. If its minimum would not fit without them, it may use them all.
func (p *pass) avoidNodes(e *entry) {
	avoided := e.next.AvoidNodes
	if avoid := e.job.Policy.AvoidNodes; avoid != nil {
		var known []policy.BadNode
		for _, node := range e.job.Status.BadNodes {
			known = append(known, policy.BadNode(node))
		}
		_, never := avoid.Avoid(known, p.now)
		avoided = slices.Concat(avoided, never)
	}
	if len(avoided) == 0 {
		return
	}
	demands := make([]demand, len(e.roles))
	for i := range e.roles {
		r := &e.roles[i]
		r.shape = p.shapeOf(r.spec, r.shape.share)
		narrowed := *r.shape
		narrowed.eligible = slices.Clone(narrowed.eligible)
		for _, name := range avoided {
			if node := p.number(name); node >= 0 {
				narrowed.eligible[node] = false
			}
		}
		demands[i].shape = &narrowed
		for index := range r.least {
			if at, found := r.find(index); r.needsRoom(index) && (!found || !r.members[at].isBound()) {
				demands[i].count++
			}
		}
	}
	if !p.empty.fits(demands) {
		e.next.AvoidNodes = nil
		return
	}
	for i := range e.roles {
		e.roles[i].shape = demands[i].shape
	}
}
