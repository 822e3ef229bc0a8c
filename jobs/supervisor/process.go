package supervisor

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
)

// ReasonPodLost is the reason of a disruption that only the supervisors show, as when a batch Job loses one of its pods.
const ReasonPodLost = lifecycle.ReasonPodLost

// Process is what a child's supervisors have said of its processes.
type Process = lifecycle.Process

func (c *child) process() *Process {
	p := &Process{Attempt: c.order.Attempt, Since: c.since, Heard: len(c.pods) > 0, Stopped: len(c.pods) == int(c.size)}
	p.Holds = c.holds
	p.Grace = c.grace
	p.NeedsNewPod = c.needsNewPod
	var started int32
	for _, index := range slices.Sorted(maps.Keys(c.pods)) {
		pod := c.pods[index]
		p.Leaving = p.Leaving || pod.State == protocol.Succeeded || (pod.State == protocol.Leaving && !c.isBatch)
		p.NeedsNewPod = p.NeedsNewPod || pod.Unclean
		if pod.State != protocol.Succeeded && (p.LastHeard.IsZero() || pod.at.Before(p.LastHeard)) {
			p.LastHeard = pod.at
			p.Node = nodeOf(pod)
		}
		current := pod.Attempt == c.order.Attempt
		p.Stopped = p.Stopped && current && !pod.Unclean && pod.State != protocol.Stopping && pod.State != protocol.Leaving
		p.Idle = p.Idle || !current || pod.State == protocol.Stopping || pod.State == protocol.Waiting || pod.State == protocol.Failed
		if !current || pod.StartAge <= 0 {
			continue
		}
		started++
		addActivity(p, pod)
		if failure := c.failureOf(pod); failure != nil && (p.Result == nil || failure.Time.Before(p.Result.Time)) {
			p.Result = failure
		}
	}
	p.LastHeard = cmp.Or(p.LastHeard, c.since)
	if c.hasPattern {
		p.Activity.Matched = p.Activity.Output
	}
	if started < c.size {
		p.Activity.Started = time.Time{}
		p.Activity.Heard = c.since
	}
	if c.lost != nil {
		p.Result = ptr.To(*c.lost)
	}
	return p
}

func addActivity(p *Process, pod *heard) {
	activity := &p.Activity
	p.Worked = p.Worked || pod.Worked
	if started := pod.before(pod.StartAge); started.After(activity.Started) {
		activity.Started = started
	}
	if output := pod.before(pod.OutputAge); output.After(activity.Output) {
		activity.Output = output
	}
	if step := pod.before(pod.StepAge); step.After(activity.Step) {
		activity.Step = step
		p.Step = max(pod.Step, 0)
		p.Total = max(pod.Total, 0)
	}
	if activity.Heard.IsZero() || pod.at.Before(activity.Heard) {
		activity.Heard = pod.at
	}
}

// failureOf words a failure as a kubelet would have.
func (c *child) failureOf(pod *heard) *pods.Result {
	if pod.State != protocol.Failed || pod.Code == 0 {
		return nil
	}
	result := &pods.Result{
		Outcome: pods.Failure,
		Time:    pod.failed,
		Reason:  "Error",
		Exits:   []pods.Exit{{Container: c.container, Code: pod.Code, OutOfMemory: pod.OutOfMemory}},
		Node:    nodeOf(pod),
	}
	result.Message, result.Matched = protocol.SplitMessage(pod.Message)
	if pod.OutOfMemory {
		result.Reason = "OOMKilled"
	}
	return result
}

// nodeOf is empty unless the pod has given a name that a node could have.
func nodeOf(pod *heard) string {
	if len(validation.IsDNS1123Subdomain(pod.Node)) > 0 {
		return ""
	}
	return pod.Node
}
