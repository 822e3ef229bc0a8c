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
	"github.com/jobkit/jobkit/jobs/policy"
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
	p.StacksAsked = c.stacksAsked
	p.HasStacks = !c.stacksAsked.IsZero()

	var started int32
	var failed, failing *heard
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
		c.addRanks(p, pod)
		switch {
		case pod.State == protocol.Failed && pod.Code != 0:
			failed = firstOf(failed, pod)
		case pod.State == protocol.Running && pod.End != nil && pod.End.Code != 0:
			failing = firstOf(failing, pod)
		}
	}
	if failing != nil {
		p.Failing = c.failureOf(failing, failing.End.Code)
	}
	if failed != nil {
		p.Result = c.failureOf(failed, failed.Code)
		p.Exited = failed.failed
	}
	// One pod of a batch Job may have lost a peer that is slow to exit in another.
	if failed != nil && failing != nil && failed.lostPeer() && !failing.lostPeer() {
		p.Result = p.Failing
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

func firstOf(known, other *heard) *heard {
	if known == nil || compareFailures(other, known) < 0 {
		return other
	}
	return known
}

func (c *child) addRanks(p *Process, pod *heard) {
	p.Ranks = append(p.Ranks, pod.Ranks...)
	p.HungUp = p.HungUp || (pod.hungUp && pod.State == protocol.Running)
	if pod.State != protocol.Running || !pod.GivesStacks {
		return
	}
	if pod.StacksAnswer != c.stacksRequest() {
		p.HasStacks = false
		return
	}
	for _, stack := range pod.Stacks {
		p.Stacks = append(p.Stacks, policy.Stack{Rank: max(stack.Rank, 0), Digest: stack.Digest, Waits: stack.Waits})
	}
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
	if first := pod.before(pod.FirstStepAge); !first.IsZero() && (p.FirstStep.IsZero() || first.Before(p.FirstStep)) {
		p.FirstStep = first
	}
	if activity.Heard.IsZero() || pod.at.Before(activity.Heard) {
		activity.Heard = pod.at
	}
}

// failureOf words a failure as a kubelet would have.
func (c *child) failureOf(pod *heard, code int32) *pods.Result {
	result := pods.Result{
		Outcome: pods.Failure,
		Time:    pod.began,
		Reason:  "Error",
		Exits:   []pods.Exit{{Container: c.container, Code: code, OutOfMemory: pod.OutOfMemory}},
		Node:    nodeOf(pod),
		Pod:     c.nameOf(pod),
	}
	result = result.WithTerminationMessage(pod.Message)
	if pod.End != nil {
		own := result.Message
		result = result.WithTerminationMessage(pod.End.Message())
		result.Message = own
	}
	if pod.OutOfMemory {
		result.Reason = "OOMKilled"
	}
	return &result
}

// nodeOf is empty unless the pod has given a name that a node could have.
func nodeOf(pod *heard) string {
	if len(validation.IsDNS1123Subdomain(pod.Node)) > 0 {
		return ""
	}
	return pod.Node
}
