package policy

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
)

// ReasonNodeUnhealthy is the reason of the disruption that moves a replica off a node.
const ReasonNodeUnhealthy = "NodeUnhealthy"

const (
	defaultMemorySeconds = 30 * 24 * 60 * 60
	defaultStrictAfter   = 2
	// maxBadNodes bounds the status, and each pod's affinity.
	maxBadNodes = 32
)

// NodePolicy has a job keep away from the nodes on which it has had incidents.
// +kubebuilder:object:generate=true
type NodePolicy struct {
	// ForSeconds is how long after its last incident a node is avoided. It is 30 days if unset.
	ForSeconds *int64 `json:"forSeconds,omitempty"`
	// StrictAfter is the number of incidents from which a node is ruled out, and not only
	// taken last. It is 2 if unset.
	StrictAfter *int32 `json:"strictAfter,omitempty"`
	// Conditions are node conditions that have replicas moved off a node: a type that is True,
	// such as GPUProblem, or a type and a status, such as GPUHealthy=False.
	// +listType=atomic
	Conditions []string `json:"conditions,omitempty"`
	// Taints are the keys of taints that do so, whatever their effect.
	// +listType=atomic
	Taints []string `json:"taints,omitempty"`
}

// BadNode is a job's memory of one node.
type BadNode struct {
	// Name is the node's, and Incidents is how many the job has had there.
	Name      string
	Incidents int32
	// LastTime is the time of the last of them.
	LastTime metav1.Time
	// Unhealthy is set if that was one of the policy's conditions or taints.
	Unhealthy bool
	// Needed is set once a pod could not be placed without the node. It is then only taken last.
	Needed bool
}

// Unhealthy names the condition or taint for which the policy has replicas leave a node, or is empty.
func (p NodePolicy) Unhealthy(node *corev1.Node) string {
	if node == nil {
		return ""
	}
	for _, named := range p.Conditions {
		kind, state, _ := strings.Cut(named, "=")
		state = cmp.Or(state, string(corev1.ConditionTrue))
		for _, condition := range node.Status.Conditions {
			if string(condition.Type) == kind && string(condition.Status) == state {
				return "the condition " + kind + "=" + state
			}
		}
	}
	for _, taint := range node.Spec.Taints {
		if slices.Contains(p.Taints, taint.Key) {
			return "the taint " + taint.Key
		}
	}
	return ""
}

// Remember returns the bad nodes, latest first, with those of some root causes added and those
// whose time is over left out. A node gets one incident a call, however many of its pods are hit.
// It keeps the latest 32.
//
// It ignores every incident for which [BlamesNode] is false.
func (p NodePolicy) Remember(nodes []BadNode, causes []Incident, now time.Time) []BadNode {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node BadNode) bool { return p.isOver(node, now) })
	var counted []string
	for _, cause := range causes {
		name := cause.Result.Node
		if !BlamesNode(cause) || slices.Contains(counted, name) {
			continue
		}
		counted = append(counted, name)
		node := BadNode{Name: name, Incidents: 1, LastTime: metav1.NewTime(now.Truncate(time.Second)), Unhealthy: cause.Result.Reason == ReasonNodeUnhealthy}
		if i := slices.IndexFunc(nodes, func(known BadNode) bool { return known.Name == name }); i >= 0 {
			node.Incidents += min(nodes[i].Incidents, limits.Count)
			node.Unhealthy = node.Unhealthy || nodes[i].Unhealthy
			nodes = slices.Delete(nodes, i, i+1)
		}
		nodes = slices.Insert(nodes, 0, node)
	}
	return nodes[:min(len(nodes), maxBadNodes)]
}

func (p NodePolicy) isOver(node BadNode, now time.Time) bool {
	return now.Sub(node.LastTime.Time) >= limits.Seconds(ptr.Deref(p.ForSeconds, defaultMemorySeconds))
}

// Avoid says which nodes a new pod is to take last, worst first, and which of those it must
// not take at all. Give both to [pods.AvoidNodes].
func (p NodePolicy) Avoid(nodes []BadNode, now time.Time) (last, never []string) {
	for _, node := range nodes {
		if p.isOver(node, now) {
			continue
		}
		last = append(last, node.Name)
		if !node.Needed && (node.Unhealthy || node.Incidents >= ptr.Deref(p.StrictAfter, defaultStrictAfter)) {
			never = append(never, node.Name)
		}
	}
	return last, never
}
