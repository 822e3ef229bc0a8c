package jobstest

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// A real kubelet reports a pod's end in several writes, and a controller may see any of them
// first. A container's exit comes before the pod's phase. A deleted pod is stopped, and then
// deleted again with no grace period, which moves its deletion timestamp, before it goes.

// rebootReason is what a runtime says of a container that it finds gone.
const rebootReason = "Unknown"

// exit ends the program in one of a child's containers, or with no name in all of them.
func (c *Cluster) exit(r *record, container string, code int32, reason string) {
	if c.holdFailure(r, container, code, reason) {
		return
	}
	if p := r.process; p != nil && p.state == protocol.Running && !p.exited && reason != rebootReason && (container == "" || container == p.container) {
		c.sayLast(r, code, reason)
	}
	c.exitContainer(r, container, code, reason)
}

func (c *Cluster) exitContainer(r *record, container string, code int32, reason string) {
	isBatch := r.runsSeveralPods()
	deleted := r.object.GetDeletionTimestamp() != nil
	restart := r.pod.Spec.RestartPolicy
	if exiting := pods.Main(&r.pod.Spec, container); exiting != nil && exiting.RestartPolicy != nil {
		restart = corev1.RestartPolicy(*exiting.RestartPolicy)
	}
	if !isBatch && !deleted && (restart == corev1.RestartPolicyAlways || (restart == corev1.RestartPolicyOnFailure && code != 0)) {
		c.report(r, func(pod *corev1.Pod) { setCrashed(pod, container, code, reason, c.clock.now) })
		return
	}
	charges := func(rule jobs.FailureRule) bool { return ptr.Deref(rule.Counted, false) }
	if job := r.run.job; code != 0 || (job.Role(r.Role).LongRunning && slices.ContainsFunc(job.Policy.FailureRules, charges)) {
		r.suffer()
	}
	if isBatch {
		c.report(r, func(pod *corev1.Pod) { setExited(pod, code, reason, c.clock.now) })
		return
	}
	c.report(r, func(pod *corev1.Pod) { setExiting(pod, container, code, reason, c.clock.now) })
	r.exitedByItself = !deleted && allExited(r.pod)
	r.run.ending = true
}

// endPods takes each child that is ending one step further, and reports whether there was any.
func (c *Cluster) endPods() (stepped bool) {
	for _, run := range c.runs {
		if !run.ending && run.terminating == 0 {
			continue
		}
		run.ending = false
		for _, r := range run.children() {
			stepped = c.endPod(r) || stepped
		}
	}
	return stepped
}

func (c *Cluster) endPod(r *record) (stepped bool) {
	pod, isPod := r.object.(*corev1.Pod)
	deleted := r.object.GetDeletionTimestamp() != nil
	switch {
	case allExited(r.pod) && !pods.Terminal(r.pod):
		c.report(r, setPhase)
	case !deleted || (r.run.linger && !r.exitedByItself) || c.isOnDeadNode(r):
		return false
	case isPod && !pods.Terminal(r.pod):
		// Under stress, half of the programs leave with 0 when they are told to stop.
		code := int32(143)
		if c.chaos != nil && c.revision%2 == 0 {
			code = 0
		}
		c.report(r, func(pod *corev1.Pod) { setExited(pod, code, reasonOf(code), c.clock.now) })
	case isPod && *pod.DeletionGracePeriodSeconds > 0:
		pod = ptr.To(*pod)
		pod.DeletionTimestamp = ptr.To(wholeSeconds(c.clock.now.Add(time.Second)))
		pod.DeletionGracePeriodSeconds = ptr.To[int64](0)
		c.put(r, pod)
	default:
		c.remove(r)
	}
	return true
}

func reasonOf(code int32) string {
	if code == 0 {
		return "Completed"
	}
	return "Error"
}

func isHalted(pod *corev1.Pod) bool { return ptr.Deref(pod.Spec.ActiveDeadlineSeconds, 0) == 1 }

// halt stores a child whose pod has been given a deadline which is past, and has its kubelet stop it.
func (c *Cluster) halt(r *record, object jobs.Object, halted *corev1.Pod) {
	if !r.run.job.Status.Finished() {
		c.violate("%s was halted before its job had finished", halted.Name)
	}
	c.noteObject(r.run, "halted", r)
	c.put(r, shallowCopy(object))
	r.pod = ptr.To(*r.pod)
	r.pod.Spec.ActiveDeadlineSeconds = halted.Spec.ActiveDeadlineSeconds
	if !r.ended() {
		c.report(r, func(pod *corev1.Pod) {
			setExited(pod, 143, reasonOf(143), c.clock.now)
			pod.Status.Phase = corev1.PodFailed
			pod.Status.Reason = "DeadlineExceeded"
		})
	}
}
