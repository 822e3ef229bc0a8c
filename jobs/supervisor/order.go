package supervisor

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
)

// Order is what a pod's supervisor is to do. One for an attempt below its own means nothing, so
// an order that comes late or twice does no harm.
type Order = lifecycle.Order

func onTheWire(o Order) protocol.Order {
	return protocol.Order{Attempt: o.Attempt, Start: o.Start, Restarts: o.Restarts, Suffix: o.Suffix, Release: o.Release, Standby: o.Standby, NoProgress: o.NoProgress}
}

func textOf(o protocol.Order) string {
	encoded, _ := json.Marshal(o) // it has only plain fields
	return string(encoded)
}

// follows reports whether an order is later than another.
func follows(o, other Order) bool {
	return o.Attempt > other.Attempt || (o.Attempt == other.Attempt && (o.Start || o.Standby) && !other.Start)
}

// orderFor is a child's order, unless it is a pod that is being deleted on a node that has stopped
// reporting. No kubelet will stop that. If only the kubelet has failed, the supervisor still hears this.
func orderFor(child Child) Order {
	if pod, isPod := child.Object.(*corev1.Pod); isPod && pod.DeletionTimestamp != nil {
		if _, unreachable := pods.Unreachable(pod); unreachable {
			return Order{Attempt: child.Order.Attempt + 1, Release: true}
		}
	}
	return child.Order
}

// SetOrder puts an order in a wrapped pod's annotation, with the values of its [Setup]'s Variables for the rank that it now
// has. Do it in the write that gives a kept pod its new attempt. A pod with such variables starts on no other order.
func SetOrder(pod *corev1.Pod, order Order, variables map[string]string) {
	wired := onTheWire(order)
	if order.Start {
		wired.Variables = variables
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, protocol.OrderAnnotation, textOf(wired))
}
