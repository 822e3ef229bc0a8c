package jobstest

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// PowerOff kills the node of a child that has started, and has Kubernetes notice that. The node's
// children are no longer ready, their supervisors are silent, and once deleted they stay terminating.
// To evict one, as Kubernetes does five minutes later, follow this with [Preempt].
func PowerOff(child string) Step {
	return func(run *Run) error {
		if r, err := run.child(child); err == nil && r.node == "" {
			return fmt.Errorf("%s has no node yet: start it first", child)
		}
		return onChild(child, "powered off the node of", func(c *Cluster, r *record) { c.powerOff(r.node) })(run)
	}
}

func (c *Cluster) powerOff(node string) {
	c.placement.dead = append(c.placement.dead, node)
	// Whatever happens next comes after the last report from that node.
	c.clock.now = c.clock.now.Add(time.Microsecond)
	for _, run := range c.runs {
		for _, r := range run.children() {
			if r.node != node || r.ended() {
				continue
			}
			r.suffer().disrupted = true
			if r.process != nil {
				r.process.silent = true
			}
			c.report(r, func(pod *corev1.Pod) {
				setCondition(pod, corev1.PodCondition{Type: corev1.ContainersReady, Status: corev1.ConditionTrue})
				setCondition(pod, corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: wholeSeconds(c.clock.now)})
			})
		}
	}
}

func (c *Cluster) isOnDeadNode(r *record) bool { return slices.Contains(c.placement.dead, r.node) }

// liveNode is a node as the API server has it, or nil if it does not exist.
func (c *Cluster) liveNode(name string) *corev1.Node {
	node := c.node(name)
	if node == nil && len(c.opts.Nodes) == 0 {
		node = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	return c.asReported(node)
}

// asReported returns a node with what Kubernetes gives one that has died, if it has.
func (c *Cluster) asReported(node *corev1.Node) *corev1.Node {
	if node != nil && slices.Contains(c.placement.dead, node.Name) {
		node = node.DeepCopy()
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: corev1.TaintEffectNoSchedule})
	}
	return node
}
