package engine

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// terminatingPoll is how long batch Jobs wait for pods to go before those are listed, and listed again.
const terminatingPoll = 10 * time.Second

// readTerminatingPods gives each batch Job the pods that it waits for, unless those are watched.
func (o *observer) readTerminatingPods(ctx context.Context) {
	memo, now := o.memo, o.snapshot.Now
	waiting := map[types.UID]*jobs.Child{}
	if o.job.HasChildKind(batchKind) {
		for i := range o.snapshot.Children {
			if child := &o.snapshot.Children[i]; apiobject.HasTerminatingPods(child.Object) && len(child.Pods) == 0 {
				waiting[child.Object.GetUID()] = child
			}
		}
	}
	switch {
	case len(waiting) == 0:
		memo.terminating = nil
		memo.terminatingDue = time.Time{}
	case memo.terminatingDue.IsZero():
		memo.terminatingDue = now.Add(terminatingPoll)
	case !now.Before(memo.terminatingDue):
		var err error
		memo.terminatingDue = now.Add(terminatingPoll)
		memo.terminating, err = o.store.TerminatingPods(ctx)
		o.note(podKind, err)
	}
	for _, pod := range memo.terminating {
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && waiting[owner.UID] != nil {
			waiting[owner.UID].TerminatingPods = append(waiting[owner.UID].TerminatingPods, pod)
		}
	}
}

// readNodes finds out which of the nodes that children are stuck on are dead.
func (o *observer) readNodes(ctx context.Context) {
	dead := jobs.StuckNodes(o.job.Policy, o.snapshot.Children, o.snapshot.Now)
	for _, name := range sets.List(dead) {
		node, err := o.store.Get(ctx, jobs.Ref{Kind: nodeKind, Name: name})
		if apierrors.IsNotFound(err) {
			continue
		}
		o.note(nodeKind, err)
		if err != nil || reporting(node) {
			dead.Delete(name)
		}
	}
	o.snapshot.DeadNodes = dead
}

// readWatchedNodes reads the children's nodes, if the job leaves those that are unhealthy.
func (o *observer) readWatchedNodes(ctx context.Context) {
	avoid := o.job.Policy.AvoidNodes
	if avoid == nil || len(avoid.Conditions)+len(avoid.Taints) == 0 || o.job.Status.Finished() {
		return
	}
	o.snapshot.Nodes = map[string]*corev1.Node{}
	for i := range o.snapshot.Children {
		for name := range o.snapshot.Children[i].Nodes() {
			if _, read := o.snapshot.Nodes[name]; read {
				continue
			}
			object, err := o.store.Read(ctx, jobs.Ref{Kind: nodeKind, Name: name}, false)
			if err != nil && !apierrors.IsNotFound(err) {
				o.note(nodeKind, err)
				return
			}
			o.snapshot.Nodes[name], _ = object.(*corev1.Node)
		}
	}
}

// reporting is false once the node controller has given up on hearing from the kubelet.
func reporting(object jobs.Object) bool {
	node, ok := object.(*corev1.Node)
	return !ok || !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown
	})
}
