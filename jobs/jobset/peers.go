package jobset

import (
	"cmp"
	"sync"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/jobkit/jobkit/jobs"
)

// sharedKeys are the marks that tell a pod of the size of its set, and of its coordinator.
var sharedKeys = []string{keyGlobalReplicas, keyCoordinator}

// wirePeers gives the pods of a replaced Job the subdomain, the coordinator and the size
// that the pods of the running Jobs have.
func wirePeers(t jobs.Topology) (jobs.Wiring, error) {
	findPeer := sync.OnceValue(func() *batchv1.Job { return firstRunning(t.Children) })
	return jobs.Wiring{Edit: func(d jobs.Draft) {
		peer := findPeer()
		if peer == nil || peer.Spec.Template.Labels[keyGlobalReplicas] == "" {
			return
		}
		template := &peer.Spec.Template
		if t.Job.Role(d.Role).Template.Spec.Subdomain == "" && d.Pod.Spec.Subdomain != "" {
			d.Pod.Spec.Subdomain = cmp.Or(template.Spec.Subdomain, d.Pod.Spec.Subdomain)
		}
		for _, key := range sharedKeys {
			if value, set := template.Labels[key]; set {
				d.Pod.Labels[key] = value
				d.Pod.Annotations[key] = value
			}
		}
	}}, nil
}

// firstRunning returns the Job with the lowest name of those that run, or nil.
func firstRunning(children []jobs.Child) *batchv1.Job {
	var first *batchv1.Job
	for i := range children {
		child := &children[i]
		job, isJob := child.Object.(*batchv1.Job)
		if isJob && child.Result == nil && !child.Suspended && (first == nil || job.Name < first.Name) {
			first = job
		}
	}
	return first
}
