package supervisor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
)

// A child is a Hub's record of one pod, or of all the pods of a batch Job.
type child struct {
	uid       types.UID
	container string
	size      int32
	isBatch   bool
	// These are from its pods' spec.
	grace                          time.Duration
	holds, hasPattern, showsOutput bool
	needsNewPod                    bool

	order Order
	// bindsLate is set if it starts only with variables, which are then those in its pod's annotation.
	bindsLate bool
	variables map[string]string
	// template tells the pods that run the same program, and so can use the same recipes.
	template string
	// since is when the order's attempt was first given.
	since time.Time
	// ordered is closed, and made anew, when the order changes or its supervisors are to report.
	ordered chan struct{}

	pods map[int32]*heard
	// listed are a batch Job's pods, if the Hub has been told of them.
	listed []*corev1.Pod
	// lost is the first loss of one of a batch Job's pods that ran in the order's attempt.
	lost *pods.Result
	// ranUnheard is set if all of its pods had run in the order's attempt before this Hub knew of it.
	ranUnheard bool
	// stacksAsked is when its ranks were last asked for their stacks in the order's attempt, or zero.
	stacksAsked time.Time
	// explained is the one index whose failure's message is kept.
	explained *heard
}

// heard is the latest report from one index.
type heard struct {
	protocol.Report
	at time.Time
	// failed is when its command failed, as first heard: a slower report would put that later.
	failed time.Time
	// began is when its End did, as first heard.
	began time.Time
	// hungUp is set if the request was closed before it had its answer.
	hungUp bool
	// predecessor is the pod that had the index before, whose late reports mean nothing.
	predecessor string
	// called is set if it is to report again, which is then news.
	called bool
	// replaced is closed when the index reports again, so that it has one waiting request at most.
	replaced chan struct{}
}

// before turns an age in the report into a time.
func (h *heard) before(age time.Duration) time.Time {
	if age <= 0 {
		return time.Time{}
	}
	if age == 1 {
		return h.at // it stands for just now, since zero is never
	}
	return h.at.Add(-age)
}

// follow takes in what may have changed about a batch Job: its pods, and its size.
func (c *child) follow(next Child) {
	batch, isBatch := next.Object.(*batchv1.Job)
	if !isBatch {
		return
	}
	c.listed = next.Pods
	c.size = ptr.Deref(batch.Spec.Completions, 1)
	maps.DeleteFunc(c.pods, func(index int32, _ *heard) bool { return index >= c.size })
}

// nameOf is empty unless the pod is among those that are listed.
func (c *child) nameOf(pod *heard) string {
	if i := slices.IndexFunc(c.listed, func(listed *corev1.Pod) bool { return string(listed.UID) == pod.Pod }); i >= 0 {
		return c.listed[i].Name
	}
	return ""
}

func (c *child) give(order Order, now time.Time) {
	next := c.order
	if follows(order, c.order) {
		next = order
	}
	next.Release = c.order.Release || order.Release
	if next == c.order {
		return
	}
	if next.Attempt > c.order.Attempt {
		c.since = now
		c.lost = nil
		c.stacksAsked = time.Time{}
		c.ranUnheard = false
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
	if !c.couldSend(report) {
		return false, false
	}
	next := &heard{Report: report, at: now, replaced: make(chan struct{})}
	last := c.pods[report.Index]
	switch {
	case last == nil:
		last = &heard{replaced: make(chan struct{})}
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
	next.takeEnd(last)
	close(last.replaced)
	c.pods[report.Index] = next
	c.keepFirstMessage(next)
	switch {
	case report.State == protocol.Leaving && c.hasStarted(next):
		c.noteLoss(nodeOf(next), now)
	case last.Born != report.Born && last.State == protocol.Running && c.hasStarted(last):
		c.noteLoss(nodeOf(last), now)
	case c.ranUnheard && report.Attempt == protocol.NoAttempt:
		c.noteLoss("", now)
	}
	return true, last.called || last.hungUp || last.Born != report.Born || report.IsNews(last.Report)
}

// takeEnd checks the report's End, and gives it a time.
func (h *heard) takeEnd(last *heard) {
	h.began = h.failed
	if h.End == nil {
		return
	}
	h.End.Diagnosis = h.End.Checked()
	h.began = h.before(max(h.End.Age, 1))
	// A report's delay makes its times later, so the earlier of two times for one end is the better.
	const longestDelay = time.Second
	if last.End != nil && last.Born == h.Born && last.began.Before(h.began) && h.began.Sub(last.began) < longestDelay {
		h.began = last.began
	}
}

func (h *heard) lostPeer() bool { return h.End != nil && h.End.Symptom == protocol.LostPeer }

// stacksRequest is the number of the latest request for stacks, or zero.
func (c *child) stacksRequest() int64 {
	if c.stacksAsked.IsZero() {
		return 0
	}
	return c.stacksAsked.UnixMicro()
}

// couldSend reports whether a report is one that a supervisor of the child could have made.
func (c *child) couldSend(report protocol.Report) bool {
	const longestUID = 64
	isLong := func(stack protocol.Stack) bool { return len(stack.Digest) > longestUID }
	states := []protocol.State{protocol.Stopping, protocol.Waiting, protocol.Running, protocol.Failed, protocol.Succeeded, protocol.Leaving}
	return report.Index >= 0 && report.Index < c.size && slices.Contains(states, report.State) &&
		len(report.Ranks) <= protocol.MaxRanks && len(report.Stacks) <= protocol.MaxRanks && !slices.ContainsFunc(report.Stacks, isLong) &&
		len(report.Pod) <= longestUID && len(report.Node) <= validation.DNS1123SubdomainMaxLength
}

// keepFirstMessage drops every message but that of the attempt's first failure, which alone is ever read.
func (c *child) keepFirstMessage(next *heard) {
	first := c.explained
	stands := first != nil && c.pods[first.Index] == first && first.Attempt == c.order.Attempt
	if next.State != protocol.Failed || (stands && (next.Attempt != first.Attempt || compareFailures(first, next) < 0)) {
		next.Message = ""
		return
	}
	if first != nil {
		first.Message = ""
	}
	next.Message = strings.Clone(next.Message[:min(len(next.Message), protocol.MaxMessage)])
	c.explained = next
}

// compareFailures puts first the pod whose end began first, of those that have not only lost a peer.
func compareFailures(a, b *heard) int {
	switch {
	case a.lostPeer() == b.lostPeer():
		return cmp.Or(a.began.Compare(b.began), cmp.Compare(a.Index, b.Index))
	case a.lostPeer():
		return 1
	}
	return -1
}

func (c *child) hasStarted(pod *heard) bool {
	return pod.Attempt == c.order.Attempt && pod.StartAge > 0
}

// noteLoss is only for a batch Job, which would replace the pod and show nothing of that.
func (c *child) noteLoss(node string, now time.Time) {
	if c.isBatch && c.lost == nil {
		c.lost = &pods.Result{Outcome: pods.Disruption, Time: now, Reason: ReasonPodLost, Message: "one of its pods has stopped or been replaced", Node: node}
	}
}

// call has the child's running supervisors report again.
func (c *child) call() {
	for _, pod := range c.pods {
		pod.called = pod.State == protocol.Running
	}
	c.answerNow()
}

// reporting is how many of the child's supervisors have been heard, less those of a batch Job that have finished.
func (c *child) reporting() (count int) {
	for _, pod := range c.pods {
		if !c.isBatch || pod.State != protocol.Succeeded {
			count++
		}
	}
	return count
}
