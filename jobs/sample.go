package jobs

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/guard"
)

// SamplePods returns, by role, the pod that each role's first replica would get at a first start,
// with the plugins' edits. It is for counting what a job needs before any pod is made. A role
// whose pod cannot be built, as in an invalid job, is left out.
func SamplePods(job Job) map[string]*corev1.Pod {
	if job.Unresolved != nil || len(validateJob(job)) > 0 {
		return nil
	}
	job.Status.BadNodes = nil
	wirings, mistakes, err := runPlugins(Topology{Job: job})
	if err != nil || len(mistakes) > 0 {
		return nil
	}
	samples := map[string]*corev1.Pod{}
	for _, role := range job.Roles {
		if role.Span() == 0 {
			continue
		}
		replica := Replica{Role: role.Name}
		_ = guard.Call(func() error { // the job's own pass reports the same fault
			_, err := job.KindOf(role.Name).Build(job, replica, func(pod *corev1.Pod) {
				applyEdits(job, wirings, Draft{Replica: replica, Pod: pod, MainContainer: role.mainName()})
				samples[role.Name] = pod
			})
			return err
		})
	}
	return samples
}
