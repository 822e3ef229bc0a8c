package jobs

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// NodePolicy has a job keep away from the nodes on which it has had incidents.
type NodePolicy = policy.NodePolicy

const (
	// annotationStrict marks a pod that has had some nodes ruled out.
	annotationStrict = "/avoids-nodes"
	// strictPatience is how long such a pod may be unschedulable before it is made again with every node allowed.
	strictPatience = 30 * time.Second
	// maxNodeSigns bounds a policy's conditions and taints, which each pass holds against every child's node.
	maxNodeSigns = 256
)

// NodePolicy returns the policy that is in force, or nil. A job with a start check has one even if
// AvoidNodes is unset, or each replacement would go straight back to the node that has failed it.
func (p RunPolicy) NodePolicy() *NodePolicy {
	if p.AvoidNodes == nil && p.StartCheck != nil {
		return &NodePolicy{}
	}
	return p.AvoidNodes
}

func badNodesOf(s status.Job) []policy.BadNode {
	var nodes []policy.BadNode
	for _, node := range s.BadNodes {
		nodes = append(nodes, policy.BadNode(node))
	}
	return nodes
}

// nodesToAvoid rules out no node for a job that a queue places: its pods have no other to go to.
func nodesToAvoid(runPolicy RunPolicy, s status.Job, now time.Time) (last, never []string) {
	if runPolicy.AvoidNodes == nil || len(s.BadNodes) == 0 {
		return nil, nil
	}
	last, never = runPolicy.AvoidNodes.Avoid(badNodesOf(s), now)
	if s.Grant != nil {
		never = nil
	}
	return last, never
}

// badNodesAfter adds the nodes of a pass's incidents to those in status. If a pod cannot be
// placed without the nodes that are ruled out, they are allowed again.
func badNodesAfter(seen *reading, incidents []policy.Incident) []status.BadNode {
	job, now := seen.job, seen.snapshot.Now
	avoid := job.Policy.AvoidNodes
	if avoid == nil {
		return job.Status.BadNodes
	}
	nodes := badNodesOf(job.Status)
	if len(incidents) > 0 {
		nodes = avoid.Remember(nodes, incidents, now)
	}
	needed := false
	for i := range seen.children {
		if child := &seen.children[i]; !seen.calm[i] && child.isPeer() {
			shutOut, _ := isShutOut(job, child, now)
			needed = needed || (shutOut && child.Attempt >= job.Status.Attempt(child.Role, child.Index))
		}
	}
	_, never := avoid.Avoid(nodes, now)
	var after []status.BadNode
	for _, node := range nodes {
		node.Needed = node.Needed || (needed && slices.Contains(never, node.Name))
		after = append(after, status.BadNode(node))
	}
	return after
}

// isShutOut reports whether a pod that has had nodes ruled out has waited too long for another.
// If it has not, wait is the time until it will have, or zero.
func isShutOut(job Job, child *Child, now time.Time) (shutOut bool, wait time.Duration) {
	pod := child.Pod
	if i := slices.IndexFunc(child.Pods, isUnschedulable); i >= 0 {
		pod = child.Pods[i]
	}
	since, unschedulable := pods.Unschedulable(pod)
	if !unschedulable || pod.Annotations[job.label(annotationStrict)] == "" {
		return false, 0
	}
	wait = since.Add(strictPatience).Sub(now)
	return wait <= 0, max(wait, 0)
}

func isUnschedulable(pod *corev1.Pod) bool {
	_, unschedulable := pods.Unschedulable(pod)
	return unschedulable
}

// wireBadNodes is the plugin of a job with a node policy.
func wireBadNodes(t Topology) (Wiring, error) {
	last, never := nodesToAvoid(t.Job.Policy, t.Job.Status, t.Now)
	var wiring Wiring
	wiring.Edit = func(d Draft) {
		pods.AvoidNodes(&d.Pod.Spec, last, never)
		if len(never) > 0 {
			d.Pod.Annotations[t.Job.label(annotationStrict)] = "true"
		}
	}
	wiring.Outdated = func(child Child) bool {
		shutOut, _ := isShutOut(t.Job, &child, t.Now)
		return shutOut
	}
	for i := range t.Children {
		_, wait := isShutOut(t.Job, &t.Children[i], t.Now)
		wiring.RequeueAfter = limits.Sooner(wiring.RequeueAfter, wait)
	}
	return wiring, nil
}

// findUnhealthyNodes is the monitor of a job with a node policy. It finds each replica whose node
// has a condition or a taint that the policy names.
func findUnhealthyNodes(t Topology) (findings Findings, _ error) {
	for i := range t.Children {
		child := &t.Children[i]
		for node := range child.Nodes() {
			if cause := t.Job.Policy.AvoidNodes.Unhealthy(t.Nodes[node]); cause != "" && !cameDespite(t.Job.Status, child, node) {
				findings.Failed = append(findings.Failed, Finding{
					Role: child.Role, Index: child.Index, Node: node, Reason: policy.ReasonNodeUnhealthy, Message: "its node has " + cause,
					Disruption: true, ExplainsCrash: true,
				})
			}
		}
	}
	return findings, nil
}

// cameDespite reports whether a child was put on a node that was known to be unhealthy. It then
// had nowhere else to go, and moving it would never end.
func cameDespite(s status.Job, child *Child, name string) bool {
	return slices.ContainsFunc(s.BadNodes, func(node status.BadNode) bool {
		return node.Name == name && node.Unhealthy && child.Object != nil && !child.Object.GetCreationTimestamp().Time.Before(node.LastTime.Time)
	})
}

func validateNodePolicy(job Job) field.ErrorList {
	avoid, path := job.Policy.AvoidNodes, job.PolicyField().Child("avoidNodes")
	if avoid == nil {
		return nil
	}
	if n := len(avoid.Conditions) + len(avoid.Taints); n > maxNodeSigns {
		return field.ErrorList{field.TooMany(path, n, maxNodeSigns)}
	}
	errs := slices.Concat(check.AtLeast(path.Child("forSeconds"), avoid.ForSeconds, 1), check.AtLeast(path.Child("strictAfter"), avoid.StrictAfter, 1))
	for i, condition := range avoid.Conditions {
		kind, state, hasState := strings.Cut(condition, "=")
		known := slices.Contains([]corev1.ConditionStatus{corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown}, corev1.ConditionStatus(state))
		switch {
		case len(validation.IsQualifiedName(kind)) > 0 || (hasState && !known):
			errs = append(errs, field.Invalid(path.Child("conditions").Index(i), condition, "must be a type such as GPUProblem, which may be followed by =True, =False or =Unknown"))
		case kind == string(corev1.NodeReady) && (!hasState || state == string(corev1.ConditionTrue)):
			errs = append(errs, field.Invalid(path.Child("conditions").Index(i), condition, "would match every healthy node: write Ready=False or Ready=Unknown"))
		}
	}
	for i, key := range avoid.Taints {
		errs = append(errs, check.Form(path.Child("taints").Index(i), key, validation.IsQualifiedName)...)
	}
	return errs
}
