package jobstest

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// A fault is something that really happened to a child. It justifies one charge of
// each kind, and none once its child is retired.
type fault struct {
	jobs.Replica
	disrupted bool
	// blameless is set if the child was preempted or deleted before anything else happened to it.
	blameless                         bool
	failureCharged, disruptionCharged bool
	// successShownTo is the controller whose watch showed that the child had succeeded before it went.
	successShownTo *engine.Engine
}

func (r *record) suffer() *fault {
	if r.fault == nil {
		r.fault = &fault{Replica: r.Replica}
		r.run.faults = append(r.run.faults, r.fault)
	}
	return r.fault
}

// disrupt records that somebody has preempted or deleted a child.
func (r *record) disrupt() {
	first := r.fault == nil && !r.ended()
	r.suffer().disrupted = true
	r.fault.blameless = r.fault.blameless || first
}

// witnessed makes each of a monitor's findings a fault, which may be charged once.
func (r *Run) witnessed(monitor jobs.Monitor) jobs.MonitorFunc {
	return func(t jobs.Topology) (jobs.Findings, error) {
		findings, err := monitor.Check(t)
		for _, finding := range findings.Failed {
			if child, err := r.child(r.short(r.job.ChildName(finding.Role, finding.Index))); err == nil {
				child.suffer().disrupted = child.suffer().disrupted || finding.Disruption
			}
		}
		return findings, err
	}
}

// noteShown records that the controller has no excuse for calling a collected child lost.
func (c *Cluster) noteShown(change change) {
	r := change.record
	if !change.gone || r.fault == nil || r.object != change.object || r.pod == nil {
		return
	}
	succeeded := r.pod.Status.Phase == corev1.PodSucceeded && r.exitedByItself && !r.preempted
	if succeeded && !r.stripped && r.run.isOwned(change.object) {
		r.fault.successShownTo = c.engine
	}
}

func (c *Cluster) violate(format string, args ...any) {
	if c.violation == nil {
		c.violation = fmt.Errorf(format, args...)
		c.note(nil, "VIOLATION: "+c.violation.Error())
	}
}

func (c *Cluster) checkStatus(run *Run, next status.Job) {
	stored := run.job.Status
	if err := status.Check(stored, next); err != nil {
		c.violate("a bad status was written: %w", err)
	}
	if c.chaos != nil {
		c.checkSuccesses(run, next)
		c.checkLeastCounts(run, next)
		c.checkHistory(stored, next)
	}
	if next.Is(status.Suspended) && !stored.Is(status.Suspended) {
		for _, r := range run.children() {
			r.retiredBySuspension = run.job.KindOf(r.Role).Suspend == nil && retired(next, r.Replica)
		}
	}
	c.noteUnseenDisruptions(run)
	failures, disruptions := next.Failures-stored.Failures, next.Disruptions-stored.Disruptions
	for _, retiring := range [...]bool{true, false} {
		for _, f := range run.faults {
			if retired(stored, f.Replica) || retired(next, f.Replica) != retiring || isSpareIn(stored, f.Role, f.Index) {
				continue
			}
			if failures > 0 && !f.failureCharged && (!f.blameless || run.chargesDisruptions()) {
				f.failureCharged, failures = true, failures-1
			}
			if disruptions > 0 && f.disrupted && !f.disruptionCharged && f.successShownTo != c.engine {
				f.disruptionCharged, disruptions = true, disruptions-1
			}
		}
	}
	if failures > 0 {
		c.violate("a failure was counted twice, or did not happen")
	}
	if disruptions > 0 {
		c.violate("a disruption was counted twice, or did not happen")
	}
	run.faults = slices.DeleteFunc(run.faults, func(f *fault) bool { return retired(next, f.Replica) })
}

// noteUnseenDisruptions makes a fault of each unhealthy node, and of each supervisor that has long been silent.
func (c *Cluster) noteUnseenDisruptions(run *Run) {
	const longSilence = 10 * time.Second
	avoid := run.job.Policy.AvoidNodes
	if avoid == nil && !run.supervised {
		return
	}
	for _, r := range run.children() {
		silent := r.process != nil && c.clock.Since(r.reported) >= longSilence
		if silent || isUnhealthy(avoid, c.node(r.node)) {
			r.suffer().disrupted = true
		}
	}
}

func (c *Cluster) checkSuccesses(run *Run, next status.Job) {
	for _, r := range run.children() {
		succeeded := func(s status.Job) bool { return lists(s.ReplicaStatuses[r.Role].SucceededIndexes, r.Index) }
		// A cache may still show it running when the job succeeds, which counts it too.
		stoppedBySuccess := next.Is(status.Succeeded) && !isAwaited(run.job, r.Replica)
		if r.preempted && !stoppedBySuccess && succeeded(next) && !succeeded(run.job.Status) && !retired(next, r.Replica) {
			c.violate("%s was taken to have succeeded after it had been preempted", r.object.GetName())
		}
	}
}

// isAwaited reports whether a job cannot succeed without a replica.
func isAwaited(job jobs.Job, replica jobs.Replica) bool {
	role := job.Role(replica.Role)
	needs := func(rule jobs.SuccessRule) bool {
		return rule.AtLeast == nil && countsToward(rule, replica)
	}
	return !role.Optional && !role.LongRunning && (len(job.Policy.SuccessRules) == 0 || slices.ContainsFunc(job.Policy.SuccessRules, needs))
}

func (c *Cluster) checkCreate(run *Run, r *record) {
	s, name := run.job.Status, r.object.GetName()
	switch {
	case !run.isOwned(r.object) && (r.pod != nil || len(r.object.GetOwnerReferences()) > 0):
		c.violate("%s was made without its owner", name)
	case s.Finished():
		c.violate("%s was made for a finished job", name)
	case r.pod == nil:
	case r.Attempt != attemptIn(s, r.Role, r.Index):
		c.violate("%s was made as attempt %d, but status holds %d", name, r.Attempt, attemptIn(s, r.Role, r.Index))
	case lists(s.ReplicaStatuses[r.Role].SucceededIndexes, r.Index):
		c.violate("%s was made again after it had finished", name)
	case lists(s.ReplicaStatuses[r.Role].CreatedIndexes, r.Index):
		c.violate("%s was replaced without its loss being recorded", name)
	case c.chaos != nil: // these take time in the number of children
		c.checkPeers(run, r)
		c.checkAgreement(run, r)
	}
}

func (c *Cluster) checkPeers(run *Run, made *record) {
	for _, other := range run.children() {
		switch {
		case other == made || run.isOutOfSight(other):
		case other.Role == made.Role && other.Index == made.Index:
			c.violate("%s and %s are both alive for one index", other.object.GetName(), made.object.GetName())
		case other.process != nil && other.process.order.Attempt > other.Attempt && !other.isAlive():
			// It was kept, and has stopped.
		case standsBy(other):
			// It is a spare, which has no order to start anything.
		case other.restarts < made.restarts && !run.job.Policy.OverlapAttempts:
			c.violate("%s was made before %s of the old attempt had gone", made.object.GetName(), other.object.GetName())
		case other.retiredBySuspension && !run.job.Policy.OverlapAttempts:
			c.violate("%s was made before %s from before the suspension had gone", made.object.GetName(), other.object.GetName())
		}
	}
}

func standsBy(r *record) bool {
	order, _ := protocol.OrderIn(r.object.GetAnnotations())
	return order.Standby && !order.Start && !r.isAlive()
}

// checkStart holds a supervised program that starts against the processes of earlier attempts.
func (c *Cluster) checkStart(started *record) {
	run := started.run
	if started.process.restarts < run.job.Status.Restarts || run.job.Policy.OverlapAttempts {
		return
	}
	for _, other := range run.children() {
		if other.isAlive() && other.process.restarts < started.process.restarts && !run.isOutOfSight(other) {
			c.violate("the program in %s started while that of the old attempt ran in %s", started.object.GetName(), other.object.GetName())
		}
	}
}

func (c *Cluster) checkOwner(run *Run, r *record) {
	if r.run != run {
		c.violate("%s of another owner was touched", r.object.GetName())
	}
}

func (c *Cluster) checkDelete(run *Run, r *record) {
	c.checkOwner(run, r)
	s := run.job.Status
	if r.pod == nil || r.object.GetDeletionTimestamp() != nil || s.Finished() || retired(s, r.Replica) {
		return
	}
	// A suspension also stops a child that is no replica, and so has no attempt to retire.
	if isStray := r.stripped && !run.hasIndex(r.Replica); !isStray || !s.Is(status.Suspended) {
		c.violate("%s was deleted before status had retired it", r.object.GetName())
	}
}
