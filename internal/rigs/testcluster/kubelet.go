package testcluster

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
)

// Pods lists a namespace's pods by name.
func (c *Cluster) Pods(tb testing.TB, namespace string) map[string]*corev1.Pod {
	tb.Helper()
	var list corev1.PodList
	if err := c.List(tb.Context(), &list, client.InNamespace(namespace)); err != nil && tb.Context().Err() == nil {
		tb.Error(err)
	}
	byName := map[string]*corev1.Pod{}
	for i := range list.Items {
		byName[list.Items[i].Name] = &list.Items[i]
	}
	return byName
}

// A Kubelet says what becomes of a namespace's pods.
type Kubelet struct {
	// Bound starts only the pods that a scheduler has given a node.
	Bound bool
	// Exit returns a running pod's exit code, or nil to leave it running. It is
	// given all of the namespace's pods too.
	Exit func(pod *corev1.Pod, all map[string]*corev1.Pod) *int32
}

// RunKubelet starts pods, ends them, and completes their deletion, until the test ends.
func (c *Cluster) RunKubelet(tb testing.TB, namespace string, k Kubelet) {
	tb.Helper()
	done := make(chan struct{})
	tb.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for ctx := tb.Context(); ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
			all := c.Pods(tb, namespace)
			for _, pod := range all {
				// A call that fails is made again in the next round.
				if pod.DeletionTimestamp != nil && pods.Terminal(pod) {
					_ = c.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
				}
				if next := k.next(pod, all); next != nil {
					_ = c.Status().Update(ctx, next)
				}
			}
		}
	}()
}

// next is the pod's next status, in a real kubelet's order: an exit comes a round before the
// phase, and a deleted pod is stopped a round before it is removed.
func (k Kubelet) next(pod *corev1.Pod, all map[string]*corev1.Pod) *corev1.Pod {
	next := jobstest.PodBuilder{Pod: pod.DeepCopy()}
	next.Pod.Status.ObservedGeneration = pod.Generation
	statuses := pod.Status.ContainerStatuses
	switch phase := pod.Status.Phase; {
	case pods.Terminal(pod):
	case len(statuses) > 0 && statuses[0].State.Terminated != nil:
		exit := statuses[0].State.Terminated
		return next.Exited(exit.ExitCode, exit.FinishedAt.Time).Pod
	case pod.DeletionTimestamp != nil:
		return next.Exited(143, time.Now()).Pod
	case phase == corev1.PodPending && (!k.Bound || pod.Spec.NodeName != ""):
		return next.Ready().Pod
	case phase == corev1.PodRunning && k.Exit != nil:
		if code := k.Exit(pod, all); code != nil {
			return next.Exiting(*code, time.Now()).Pod
		}
	}
	return nil
}
