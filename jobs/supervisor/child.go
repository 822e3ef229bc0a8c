package supervisor

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
)

// A child is a Hub's record of one pod, or of all the pods of a batch Job.
type child struct {
	container string
	size      int32
	isBatch   bool

	order Order
	// since is when the order's attempt was first given.
	since time.Time
	// ordered is closed, and made anew, when the order changes or its supervisors are to report.
	ordered chan struct{}

	pods map[int32]*heard
	// lost is the first loss of one of a batch Job's pods that ran in the order's attempt.
	lost *pods.Result
}

// heard is the latest report from one index.
type heard struct {
	protocol.Report
	at time.Time
	// failed is when its command failed, as first heard: a slower report would put that later.
	failed time.Time
	// predecessor is the pod that had the index before, whose late reports mean nothing.
	predecessor string
	// called is set if it is to report again, which is then news.
	called bool
}

// before turns an age in the report into a time.
func (h *heard) before(age time.Duration) time.Time {
	if age <= 0 {
		return time.Time{}
	}
	return h.at.Add(-age)
}

func (c *child) give(order Order, now time.Time) {
	next := c.order
	if order.follows(c.order) {
		next = order
	}
	next.Release = c.order.Release || order.Release
	if next == c.order {
		return
	}
	if next.Attempt > c.order.Attempt {
		c.since = now
		c.lost = nil
	}
	c.order = next
	c.answerNow()
}

func (c *child) answerNow() {
	close(c.ordered)
	c.ordered = make(chan struct{})
}

// hear takes in a report. It is not accepted if a later one is known, and is news if a
// controller would act on it.
func (c *child) hear(report protocol.Report, now time.Time) (accepted, news bool) {
	states := []protocol.State{protocol.Stopping, protocol.Waiting, protocol.Running, protocol.Failed, protocol.Succeeded, protocol.Leaving}
	if report.Index < 0 || report.Index >= c.size || !slices.Contains(states, report.State) {
		return false, false
	}
	next := &heard{Report: report, at: now}
	last := c.pods[report.Index]
	switch {
	case last == nil:
		last = &heard{}
	case report.Pod == last.Pod:
		if report.Born < last.Born || (report.Born == last.Born && report.Sequence <= last.Sequence) {
			return false, false
		}
		next.predecessor = last.predecessor
	case report.Pod == last.predecessor:
		return false, false
	default:
		next.predecessor = last.Pod
	}
	if report.State == protocol.Failed {
		next.failed = next.before(max(report.ExitAge, 1))
		if last.State == protocol.Failed && last.Born == report.Born && last.Attempt == report.Attempt {
			next.failed = last.failed
		}
	}
	c.pods[report.Index] = next
	if report.State == protocol.Leaving {
		c.noteLoss(next, now)
	} else if last.Born != report.Born && last.State == protocol.Running {
		c.noteLoss(last, now)
	}
	firstStep := last.StepAge == 0 && report.StepAge > 0
	return true, last.called || last.State != report.State || last.Attempt != report.Attempt || last.Born != report.Born || firstStep
}

// noteLoss is only for a batch Job, which would replace the pod and show nothing of that.
func (c *child) noteLoss(pod *heard, now time.Time) {
	if c.isBatch && c.lost == nil && pod.Attempt == c.order.Attempt && pod.StartAge > 0 {
		c.lost = &pods.Result{Outcome: pods.Disruption, Time: now, Reason: ReasonPodLost, Message: "one of its pods has stopped or been replaced", Node: nodeOf(pod)}
	}
}

// call has the child's running supervisors report again.
func (c *child) call() {
	for _, pod := range c.pods {
		pod.called = pod.State == protocol.Running
	}
	c.answerNow()
}
