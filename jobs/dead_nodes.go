package jobs

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
)

// Kubernetes evicts the pods of a node that has stopped reporting, but only that node's kubelet
// can confirm their end. They would stay, and hold up their job, until the node returns.

const (
	// defaultForceSeconds is how long after its grace period a pod on a dead node is removed.
	defaultForceSeconds = 5
	// nodeRecheck is how often the node of a stuck or silent child is looked at. Nodes are not watched.
	nodeRecheck = 10 * time.Second
	// silenceLimit is twice the longest time between two reports of a supervisor.
	silenceLimit = 30 * time.Second
)

// StuckNodes returns the nodes on which a pod has been terminating for longer than the policy allows,
// or a supervisor has fallen silent. Those that are dead belong in [Snapshot.DeadNodes].
func StuckNodes(runPolicy RunPolicy, children []Child, now time.Time) sets.Set[string] {
	nodes := sets.New[string]()
	for i := range children {
		for suspect := range suspectsOf(runPolicy, &children[i]) {
			if !now.Before(suspect.due) {
				nodes.Insert(suspect.node)
			}
		}
	}
	return nodes
}

// A suspect is a node that a child may be stuck on.
type suspect struct {
	node string
	// due is when the job stops waiting, if the node is dead.
	due time.Time
	// terminating is the child, or one of its pods. It is nil if the child is only silent.
	terminating Object
}

func suspectsOf(runPolicy RunPolicy, child *Child) iter.Seq[suspect] {
	return func(yield func(suspect) bool) {
		stuck := func(object Object, node string) suspect {
			delay := limits.Seconds(max(ptr.Deref(runPolicy.ForceDeleteAfterSeconds, defaultForceSeconds), 0))
			return suspect{node: node, due: object.GetDeletionTimestamp().Add(delay), terminating: object}
		}
		for _, pod := range child.TerminatingPods {
			if pod.Spec.NodeName != "" && pod.DeletionTimestamp != nil && !yield(stuck(pod, pod.Spec.NodeName)) {
				return
			}
		}
		switch {
		case child.Deleting && !child.Gone && child.Node != "" && child.Object != nil && hasGraceLeft(child.Object):
			yield(stuck(child.Object, child.Node))
		case mayBeCutOff(child):
			yield(suspect{node: cmp.Or(child.Node, child.Process.Node), due: child.Process.LastHeard.Add(silenceLimit)})
		}
	}
}

// hasGraceLeft is false for an object that only a finalizer holds. Force does not lift those.
func hasGraceLeft(object Object) bool {
	return object.GetDeletionTimestamp() != nil && ptr.Deref(object.GetDeletionGracePeriodSeconds(), 0) > 0
}

// mayBeCutOff reports whether a supervised child looks as it would on a dead node. A batch Job shows only that it is not ready.
func mayBeCutOff(child *Child) bool {
	if child.Process == nil || child.Ready || !child.isPeer() || child.Process.Attempt != child.Attempt {
		return false
	}
	return !child.UnreachableSince.IsZero() || (child.Pod == nil && child.Process.Node != "")
}

func (s suspect) isDead(dead sets.Set[string], now time.Time) bool {
	return !now.Before(s.due) && dead.Has(s.node)
}

// findDeadNodes is a monitor. It finds each replica whose node is dead, if either its supervisor is silent
// too, or its batch Job would wait for ever for a pod's end.
func findDeadNodes(t Topology) (findings Findings, _ error) {
	for i := range t.Children {
		child := &t.Children[i]
		for suspect := range suspectsOf(t.Job.Policy, child) {
			finding := Finding{Role: child.Role, Index: child.Index, Node: suspect.node, Reason: pods.ReasonNodeLost, Disruption: true}
			switch {
			case !suspect.isDead(t.DeadNodes, t.Now):
				continue
			case suspect.terminating == nil:
				finding.Message = "the node " + suspect.node + " has stopped reporting, and so has the supervisor there"
			case slices.Contains(suspect.terminating.GetFinalizers(), batchv1.JobTrackingFinalizer):
				finding.Message = "its pod " + suspect.terminating.GetName() + " is stuck on the node " + suspect.node + ", which has stopped reporting"
			default:
				continue
			}
			findings.Failed = append(findings.Failed, finding)
		}
	}
	return findings, nil
}

// listForced lists the deletions of the pods that are stuck on a dead node, in order of name. It
// also gives the time until a child may be found stuck or silent, or zero for never.
func listForced(seen *reading, next *stepped) (forced []Deletion, wait time.Duration) {
	for _, child := range next.everyUnsettled() {
		if child.Ready && !child.Deleting {
			continue
		}
		if apiobject.HasTerminatingPods(child.Object) && !child.Gone {
			wait = limits.Sooner(wait, nodeRecheck) // its pods are not watched either
		}
		for suspect := range suspectsOf(seen.job.Policy, child) {
			switch object := suspect.terminating; {
			case next.now.Before(suspect.due):
				wait = limits.Sooner(wait, suspect.due.Sub(next.now))
			case !suspect.isDead(seen.snapshot.DeadNodes, next.now):
				wait = limits.Sooner(wait, nodeRecheck)
			case object != nil && object == child.Object:
				forced = append(forced, seen.job.deletionOf(child))
			case object != nil && hasGraceLeft(object):
				forced = append(forced, Deletion{Ref: Ref{Kind: podKind, Name: object.GetName()}, UID: object.GetUID()})
			}
		}
	}
	for i := range forced {
		forced[i].Force = true
	}
	slices.SortFunc(forced, func(a, b Deletion) int { return strings.Compare(a.Name, b.Name) })
	return forced, wait
}

// whyWaiting is the child's Waiting, except where its node has stopped reporting and the job
// will not wait for Kubernetes.
func whyWaiting(runPolicy RunPolicy, child *Child) string {
	if _, unreachable := pods.Unreachable(child.Pod); !unreachable {
		return child.Waiting
	}
	for suspect := range suspectsOf(runPolicy, child) {
		if suspect.terminating == nil {
			return "its node has stopped reporting; the pod is replaced once its supervisor has been silent for " + silenceLimit.String()
		}
		return "its node has stopped reporting; under forceDeleteAfterSeconds it is removed by force at " + suspect.due.UTC().Format(time.RFC3339)
	}
	return child.Waiting
}
