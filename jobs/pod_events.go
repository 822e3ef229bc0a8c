package jobs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
)

// eventsRecheck is how often the events of a pod that is slow to start are looked at. They are not watched.
const eventsRecheck = 15 * time.Second

// NeedsEvents says whether [Snapshot.Events] has a use in this pass. To judge is for a new
// success that could be a kill by the kubelet, and needs events that were read just now.
// To explain is for a pod that is slow to start, and some seconds' delay does no harm.
func NeedsEvents(job Job, children []Child, now time.Time) (toJudge, toExplain bool) {
	if job.Status.Finished() {
		return false, false
	}
	for i := range children {
		child := &children[i]
		toJudge = toJudge || mayHaveBeenKilled(&job, child)
		if !toExplain {
			why, _ := slowStartOf(child, now, nil)
			toExplain = why != ""
		}
	}
	return toJudge, toExplain
}

func mayHaveBeenKilled(job *Job, child *Child) bool {
	if child.Result == nil || child.Result.Outcome != pods.Success {
		return false
	}
	pod := child.storedPod()
	return pods.MayHideKill(pod) && !job.Status.ReplicaStatuses[child.Role].SucceededIndexes.Has(child.Index)
}

// childrenInLightOfEvents returns the snapshot's children, less each success that events show to be a kill.
func childrenInLightOfEvents(job Job, snapshot Snapshot) []Child {
	if len(snapshot.Events) == 0 {
		return snapshot.Children
	}
	byName := map[string][]corev1.Event{}
	for _, event := range snapshot.Events {
		byName[event.InvolvedObject.Name] = append(byName[event.InvolvedObject.Name], event)
	}
	children := slices.Clone(snapshot.Children)
	for i := range children {
		child := &children[i]
		if mayHaveBeenKilled(&job, child) {
			pod := child.storedPod()
			if result, ended := pods.Ending(pod, job.mainOf(child, pod), byName[pod.Name]...); ended {
				child.Result = &result
			}
		}
	}
	return children
}

// slowStartOf is pods.SlowStart for a child that has no other reason to wait.
func slowStartOf(child *Child, now time.Time, events []corev1.Event) (why string, wait time.Duration) {
	if child.Ready || child.Result != nil || child.Waiting != "" || child.Node == "" {
		return "", 0
	}
	pod := child.storedPod()
	return pods.SlowStart(pod, now, events...)
}

// nextStartCheck is the time until a child's start may have to be explained anew, or zero for never.
func nextStartCheck(members []member, now time.Time) time.Duration {
	var next time.Duration
	for _, m := range members {
		if !m.isStarting() {
			continue
		}
		why, wait := slowStartOf(m.child, now, nil)
		if why != "" {
			wait = eventsRecheck
		}
		next = limits.Sooner(next, wait)
	}
	return next
}
