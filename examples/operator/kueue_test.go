package main

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestWhatKueueNeedsOfAJob(t *testing.T) {
	c := newCluster(t)
	s := newSite(t, c)
	s.operate()
	const roles = `{Launcher: {template: {spec: {containers: [{name: c, image: i}]}}}, Worker: {replicas: 1, template: {spec: {containers: [{name: c, image: i}]}}}}`
	const queued = "kueue.x-k8s.io/queue-name: team"

	for name, job := range map[string]struct{ version, labels, owner string }{
		"beta":   {"v2beta1", "", "kubeflow.org/v2beta1"},
		"queued": {"v1", queued, "kubeflow.org/v2beta1"},
		"plain":  {"v1", "", "kubeflow.org/v1"},
	} {
		c.CreateYAML(t, s.namespace, fmt.Sprintf(`{apiVersion: kubeflow.org/%s, kind: MPIJob, metadata: {name: %s, labels: {%s}}, spec: {mpiReplicaSpecs: %s}}`, job.version, name, job.labels, roles))
		pod := &corev1.Pod{}
		eventually(t, func() error { return s.get(name+"-worker-0", pod) })
		if got := pod.OwnerReferences[0].APIVersion; got != job.owner {
			t.Errorf("the owner of %s is of %s, want %s", pod.Name, got, job.owner)
		}
	}

	byLabel := &v1.PyTorchJob{ObjectMeta: s.meta("by-label")}
	byLabel.Labels = map[string]string{"kueue.x-k8s.io/queue-name": "team"}
	byLabel.Spec.ReplicaSpecs = jobstest.Specs{"Master": jobstest.Replicas(1, ""), "worker": jobstest.Replicas(8, "")}
	admitted := jobstest.Replicas(1, "")
	admitted.Template.Labels = map[string]string{"kueue.x-k8s.io/podset": "master"}
	byDefault := &v1.PyTorchJob{ObjectMeta: s.meta("by-default")}
	byDefault.Spec.ReplicaSpecs = jobstest.Specs{"Master": admitted, "worker": jobstest.Replicas(8, "")}
	for _, job := range []*v1.PyTorchJob{byLabel, byDefault} {
		s.create(job)
		if got := s.await(job, status.Stalled, "write this key as Worker"); got.Total().Active > 0 {
			t.Errorf("%s runs outside its quota", job.Name)
		}
	}
}
