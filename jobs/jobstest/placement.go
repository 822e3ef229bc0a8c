package jobstest

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"
)

// placement plays the scheduler and the network. It minds pods' node
// affinity, and knows nothing of resources.
type placement struct {
	// load is how many pods each node has.
	load map[string]int
	// madeUp is how many nodes have been made up, and free are those of them that have no pod, in order.
	madeUp int
	free   []int
	// dead are the nodes that have been powered off.
	dead []string
	// addresses is how many have been given out.
	addresses uint32
}

// place gives a child's pod its node and its addresses, unless it has them.
func (c *Cluster) place(r *record, pod *corev1.Pod) {
	p := &c.placement
	if pod.Status.PodIP != "" {
		return
	}
	p.release(r) // a batch Job that resumes has new pods
	if pod.Spec.NodeName == "" {
		pod.Spec.NodeName = p.choose(pod, c.opts.Nodes)
	}
	if p.load == nil {
		p.load = map[string]int{}
	}
	r.node = pod.Spec.NodeName
	p.load[r.node]++
	p.addresses++
	pod.Status.PodIP = netip.AddrFrom4([4]byte{10, byte(p.addresses >> 16), byte(p.addresses >> 8), byte(p.addresses)}).String()
	pod.Status.PodIPs = []corev1.PodIP{{IP: pod.Status.PodIP}}
}

// choose takes the first of the given nodes that fits best, or else makes one up that has no pod.
func (p *placement) choose(pod *corev1.Pod, nodes []*corev1.Node) string {
	affinity := nodeaffinity.GetRequiredNodeAffinity(pod)
	fits := func(node *corev1.Node) bool {
		fits, _ := affinity.Match(node)
		return fits && !slices.Contains(p.dead, node.Name)
	}
	score := preferenceOf(pod)
	var best *corev1.Node
	for _, node := range nodes {
		if fits(node) && (best == nil || score(node) > score(best)) {
			best = node
		}
	}
	if best != nil {
		return best.Name
	}
	for i, number := range p.free {
		if node := madeUpNode(number); fits(node) && score(node) >= score(madeUpNode(p.madeUp+1)) {
			p.free = slices.Delete(p.free, i, i+1)
			return node.Name
		}
	}
	p.madeUp++
	return madeUpNode(p.madeUp).Name
}

func preferenceOf(pod *corev1.Pod) func(*corev1.Node) int64 {
	affinity := ptr.Deref(ptr.Deref(pod.Spec.Affinity, corev1.Affinity{}).NodeAffinity, corev1.NodeAffinity{})
	terms, err := nodeaffinity.NewPreferredSchedulingTerms(affinity.PreferredDuringSchedulingIgnoredDuringExecution)
	if err != nil {
		return func(*corev1.Node) int64 { return 0 }
	}
	return terms.Score
}

const madeUpPrefix = "node-"

func madeUpNode(number int) *corev1.Node {
	name := madeUpPrefix + strconv.Itoa(number)
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}}}
}

func (p *placement) release(r *record) {
	if r.node == "" {
		return
	}
	p.load[r.node]--
	if number, err := strconv.Atoi(strings.TrimPrefix(r.node, madeUpPrefix)); err == nil && number <= p.madeUp && p.load[r.node] == 0 {
		if i, listed := slices.BinarySearch(p.free, number); !listed {
			p.free = slices.Insert(p.free, i, number)
		}
	}
	r.node = ""
}
