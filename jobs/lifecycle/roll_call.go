package lifecycle

import (
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

const (
	// rollCallLimit is how long a process's failure waits for its peers' supervisors to be heard.
	rollCallLimit = 10 * time.Second
	// newHubLimit is how long a supervisor may take to find a new hub. If the last one has gone with
	// its node, a report to it takes 21 seconds to time out, and the next dial may take 5 more.
	newHubLimit = 30 * time.Second
	// kubeletLimit is how long the kubelet may take to tell why it has lost a container. One that
	// was killed for its memory use shows that only once the kernel has freed all of it.
	kubeletLimit = 2 * time.Minute
)

// takeProcessResults shows the replicas as their supervisors do. While a roll call lasts, no supervised process has a result.
func (j *job) takeProcessResults() {
	for i := range j.replicas {
		j.replicas[i].mergeProcessResult()
	}
	if !j.state.Finished() {
		j.callRoll()
	}
	if !j.state.Finished() && j.rollCallWait == 0 {
		j.awaitFirstCause()
	}
	for i := range j.replicas {
		r := &j.replicas[i]
		if r.hasSupervisedCrash() && j.rollCallWait > 0 && !r.Gone && !r.Deleting {
			r.Result = nil
			continue
		}
		if r.Process == nil || r.Result != nil {
			continue
		}
		current := r.Process.Attempt == r.Attempt
		crashed := current && r.Process.Result != nil
		if crashed && j.rollCallWait > 0 {
			continue
		}
		r.Ready = r.Ready && current && !r.Process.Idle && !crashed
		// A group's other pods run on, so clean-up must not take it for ended.
		if crashed && (!r.Group || !j.state.Finished()) {
			r.Result = r.Process.Result
			// A pod's supervisor exits when the job finishes, and the pod keeps its log.
			r.Ended = !r.Group && !r.runsOn
			r.podIsSound = true
			j.seen.soundPods = true
			j.seen.results = true
		}
	}
}

// mergeProcessResult drops a supervisor's result that is no incident, and gives a pod that has crashed what its supervisor knows of that.
func (r *Replica) mergeProcessResult() {
	if r.Process == nil {
		return
	}
	// An exit that the kubelet or the Job controller restarts is no more an incident than with no supervisor.
	if r.Process.Result != nil && !r.Process.Holds && (r.Group || r.Restartable) {
		r.Process = ptr.To(*r.Process)
		r.Process.Result = nil
	}
	if told := r.Process.Result; told != nil && r.hasSupervisedCrash() && told.Outcome == pods.Failure {
		merged := *told
		merged.Exits = r.Result.Exits
		merged.Node = r.Result.Node
		r.Result = &merged
	}
}

// hasSupervisedCrash reports whether a supervised pod itself shows a crash.
func (r *Replica) hasSupervisedCrash() bool {
	return r.Process != nil && r.Process.Attempt == r.Attempt && !r.Group && r.Result != nil && policy.IsCrash(*r.Result)
}

// takesPart reports whether a replica is of its index's attempt, and is no spare.
func (j *job) takesPart(r *Replica) bool {
	at, known := j.locate(r.Role, r.Index)
	return known && r.Attempt >= j.slot(at).attempt && !j.isSpare(at)
}

// callRoll tells a crash from the effect of a dead node. That node's peers crash at once, and
// Kubernetes notices it only a minute later. So the hub asks every supervisor to report when
// one has failed, which usually takes milliseconds, and one that does not answer is the cause.
func (j *job) callRoll() {
	var firstCrash, called time.Time
	for i := range j.replicas {
		r := &j.replicas[i]
		if (!r.hasLiveProcess() && !r.hasSupervisedCrash()) || r.Process.Result == nil || r.Process.Result.Outcome != pods.Failure || !j.takesPart(r) {
			continue
		}
		if at := r.Process.exitTime(); firstCrash.IsZero() || at.Before(firstCrash) {
			firstCrash = at
			called = later(at, r.Process.Since)
		}
	}
	if firstCrash.IsZero() {
		return
	}
	for i := range j.replicas {
		r := &j.replicas[i]
		if !r.isSilentSince(firstCrash) || !j.takesPart(r) {
			continue
		}
		due := called.Add(rollCallLimit)
		lost := r.Process.Activity.Heard
		if r.Process.Unreported {
			due = later(due, r.Process.Since.Add(newHubLimit))
			// The crash may be older than the hub, and its cause must come before it.
			lost = firstCrash.Add(-time.Second)
		}
		if r.Process.HungUp {
			due = called.Add(kubeletLimit)
		}
		if j.rollCallWait = max(due.Sub(j.now), 0); j.rollCallWait > 0 {
			return
		}
		r.Ready = false
		r.Result = &pods.Result{
			Outcome: pods.Disruption, Time: lost, Node: r.Node,
			Reason: ReasonPodLost, Message: "a peer has crashed, and this replica's supervisor no longer answers",
		}
		j.seen.results = true
	}
}

func (r *Replica) hasLiveProcess() bool {
	return r.Process != nil && r.Result == nil && r.Process.Attempt == r.Attempt
}

// isSilentSince is false for a supervisor that began under this hub and has never been heard to run.
// It may be starting, or have no way to the hub, and would otherwise excuse every crash.
func (r *Replica) isSilentSince(t time.Time) bool {
	if !r.hasLiveProcess() || r.Process.Leaving {
		return false
	}
	if r.Process.Unreported {
		return true
	}
	// Between a container's exit and the kubelet's restart of it, there is no supervisor to answer.
	betweenRuns := r.Process.Idle && !r.Process.Holds && !r.nodeFailed()
	return !r.Process.Activity.Started.IsZero() && !betweenRuns && (r.Process.Activity.Heard.Before(t) || r.Process.HungUp)
}
