package jobs

import (
	"time"

	"github.com/jobkit/jobkit/jobs/supervisor"
)

// rollCallLimit is how long a process's failure waits for its peers' supervisors to be heard.
const rollCallLimit = 10 * time.Second

// A rollCall tells a crash from the effect of a dead node. That node's peers crash at once, and
// Kubernetes notices it only a minute later. So the hub asks every supervisor to report when
// one has failed, which usually takes milliseconds, and one that does not answer is the cause.
type rollCall struct {
	// silent are the positions of the children that have not been heard since the first failure.
	silent []int
	// wait is how long they have left, or zero.
	wait time.Duration
}

func callRoll(children []Child, now time.Time) (call rollCall) {
	var failed, called time.Time
	for i := range children {
		child := &children[i]
		if !hasLiveProcess(child) || child.Process.Result == nil || child.Process.Result.Outcome != Failure {
			continue
		}
		if at := child.Process.Result.Time; failed.IsZero() || at.Before(failed) {
			failed = at
			called = later(at, child.Process.Since)
		}
	}
	for i := range children {
		child := &children[i]
		// One that this hub has never heard run may only have yet to find it.
		if hasLiveProcess(child) && !child.Process.Leaving && !isBetweenRuns(child) && !child.Process.Activity.Started.IsZero() && child.Process.Activity.Heard.Before(failed) {
			call.silent = append(call.silent, i)
			call.wait = max(called.Add(rollCallLimit).Sub(now), 0)
		}
	}
	return call
}

func hasLiveProcess(child *Child) bool {
	return child.Process != nil && child.Result == nil && child.Process.Attempt == child.Attempt
}

func silenceOf(child *Child) *Result {
	return &Result{
		Outcome: Disruption,
		Time:    child.Process.Activity.Heard,
		Reason:  supervisor.ReasonPodLost,
		Message: "a peer has crashed, and this replica's supervisor no longer answers",
		Node:    child.Node,
	}
}

// isBetweenRuns reports whether a child's container has exited, and the kubelet is yet to restart it.
func isBetweenRuns(child *Child) bool {
	return child.Process != nil && child.Process.Idle && !child.Process.Holds && !child.nodeFailed()
}
