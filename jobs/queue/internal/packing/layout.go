// Package packing keeps account of the room on nodes, and fits pods into it. It knows nothing of jobs.
package packing

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/jobkit/jobkit/internal/podspec/podrequests"
)

const gpuResource corev1.ResourceName = "nvidia.com/gpu"

// The resources that every layout has. The GPU comes first, as it runs out first.
const (
	gpuDim = iota
	podsDim
)

// A Layout numbers the nodes, and the resources that any job asks for.
type Layout struct {
	// Nodes are in order of name. A node's number is its position.
	Nodes     []*corev1.Node
	numbers   map[string]int32
	resources []corev1.ResourceName
	// largest is the most of each resource that a node has.
	largest []int64
	// deviceMemory is the memory of each node's smallest GPU, or 0 if it shares none.
	deviceMemory []int64

	// These spare replicas that are alike the same work.
	eligible map[string][]bool
	shapes   map[string]*Shape
}

// A Shape is what one replica needs.
type Shape struct {
	// Request has an amount for each of the layout's resources.
	Request []int64
	Share   Share
	// Eligible has the nodes that it may be put on. It is nil for a pod that has a node.
	Eligible []bool
}

// NewLayout lays out some nodes for the resources that some pods ask for.
func NewLayout(nodes []*corev1.Node, specs []*corev1.PodSpec) *Layout {
	l := &Layout{
		Nodes:   slices.SortedFunc(slices.Values(nodes), func(a, b *corev1.Node) int { return cmp.Compare(a.Name, b.Name) }),
		numbers: make(map[string]int32, len(nodes)), eligible: map[string][]bool{}, shapes: map[string]*Shape{},
	}
	asked := corev1.ResourceList{}
	for _, spec := range specs {
		maps.Copy(asked, podrequests.Of(spec))
	}
	delete(asked, gpuResource)
	delete(asked, corev1.ResourcePods)
	l.resources = append([]corev1.ResourceName{gpuResource, corev1.ResourcePods}, slices.Sorted(maps.Keys(asked))...)
	for i, node := range l.Nodes {
		l.numbers[node.Name] = int32(i)
		l.deviceMemory = append(l.deviceMemory, deviceMemoryOf(node))
	}
	return l
}

// Number is -1 for a node that does not exist.
func (l *Layout) Number(name string) int32 {
	if n, exists := l.numbers[name]; exists {
		return n
	}
	return -1
}

// NodeName is the inverse of Number.
func (l *Layout) NodeName(node int32) string {
	if node < 0 {
		return ""
	}
	return l.Nodes[node].Name
}

// Allocatable is the room of a cluster with no pod.
func (l *Layout) Allocatable() *Room {
	r := &Room{Layout: l, amounts: make([]int64, 0, len(l.Nodes)*len(l.resources)), devices: map[int32][]device{}}
	l.largest = make([]int64, len(l.resources))
	for _, node := range l.Nodes {
		for dim, name := range l.resources {
			quantity, stated := node.Status.Allocatable[name]
			if !stated && dim == podsDim {
				quantity = *resource.NewQuantity(math.MaxInt32, resource.DecimalSI)
			}
			r.amounts = append(r.amounts, amountOf(name, quantity))
			l.largest[dim] = max(l.largest[dim], amountOf(name, quantity))
		}
	}
	return r
}

// maxAmount is the largest amount. It can be multiplied by any number of replicas.
const maxAmount = 1 << 46

// amountOf counts as the scheduler does.
func amountOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	switch size := quantity.AsApproximateFloat64(); {
	case size <= 0:
		return 0
	case name == corev1.ResourceCPU && size*1000 < maxAmount:
		return quantity.MilliValue()
	case name != corev1.ResourceCPU && size < maxAmount:
		return quantity.Value()
	}
	return maxAmount
}

// RequestOf is what a pod takes of each resource.
func (l *Layout) RequestOf(spec *corev1.PodSpec) []int64 {
	request := make([]int64, len(l.resources))
	if len(spec.InitContainers) > 0 || spec.Resources != nil || spec.Overhead != nil {
		all := podrequests.Of(spec)
		for dim, name := range l.resources {
			request[dim] = amountOf(name, all[name])
		}
	} else { // a plain sum, without the general case's maps, for the sake of large clusters
		for i := range spec.Containers {
			asked := &spec.Containers[i].Resources
			for dim, name := range l.resources {
				quantity, requested := asked.Requests[name]
				if !requested {
					quantity = asked.Limits[name]
				}
				request[dim] = min(request[dim]+amountOf(name, quantity), maxAmount)
			}
		}
	}
	request[podsDim] = 1
	return request
}

// ShapeOf is the shape of a pod that has yet to be placed.
func (l *Layout) ShapeOf(spec *corev1.PodSpec, share Share) *Shape {
	constraints := corev1.PodSpec{NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		constraints.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	encoded, _ := json.Marshal(&constraints) // a pod spec always encodes
	where := string(encoded)
	if l.eligible[where] == nil {
		l.eligible[where] = l.eligibleNodes(&corev1.Pod{Spec: constraints})
	}
	request := l.RequestOf(spec)
	key := fmt.Sprint(request, share, where)
	if l.shapes[key] == nil {
		l.shapes[key] = &Shape{Request: request, Share: share, Eligible: l.eligible[where]}
	}
	return l.shapes[key]
}

func (l *Layout) eligibleNodes(pod *corev1.Pod) []bool {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	repels := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	eligible := make([]bool, len(l.Nodes))
	for i, node := range l.Nodes {
		if node.Spec.Unschedulable || !ready(node) || (pod.Spec.NodeName != "" && pod.Spec.NodeName != node.Name) {
			continue
		}
		if _, repelled := helpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, repels, true); !repelled {
			eligible[i], _ = affinity.Match(node) // a term that cannot be parsed matches no node
		}
	}
	return eligible
}

func ready(node *corev1.Node) bool {
	return !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
	})
}

// WeightOf is the part of a node that one pod takes, by the resource of which it takes most.
func (l *Layout) WeightOf(s *Shape) float64 {
	weight := float64(s.Share.Thousandths) / 1000 / float64(max(l.largest[gpuDim], 1))
	for dim, amount := range s.Request {
		weight = max(weight, float64(amount)/float64(max(l.largest[dim], 1)))
	}
	return weight
}
