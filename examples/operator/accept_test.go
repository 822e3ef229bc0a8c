package main

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/tensorflow"
)

// usually is the first choice most of the time, so that many jobs are valid.
func usually[T any](t *rapid.T, usual T, others ...T) T {
	if n := rapid.IntRange(0, 1000).Draw(t, "choice"); n%13 == 7 {
		return others[n%len(others)]
	}
	return usual
}

func drawName(t *rapid.T, usual string) string {
	return usually(t, usual, "7b", "a.b", "A", "", "a_b", "mpi-job-config", "kubectl-delivery", strings.Repeat("a", 53), strings.Repeat("a", 54), strings.Repeat("a", 63))
}

func drawReplicas(t *rapid.T) jobs.ReplicaSpec {
	spec := jobstest.Replicas(usually[int32](t, 1, 0, 2, 11), usually(t, "", jobs.RestartAlways, jobs.RestartExitCode, jobs.RestartOnFailure))
	pod, main := &spec.Template.Spec, &spec.Template.Spec.Containers[0]
	spec.Template.Labels = usually(t, nil, map[string]string{"a b": "c"}, map[string]string{"training.kubeflow.org/job-name": "other"})
	main.Name, pod.Hostname, pod.ServiceAccountName = drawName(t, "main"), drawName(t, ""), drawName(t, "")
	pod.HostNetwork, pod.DNSPolicy = usually(t, false, true), usually(t, "", corev1.DNSNone, corev1.DNSDefault)
	pod.DNSConfig = usually(t, nil, &corev1.PodDNSConfig{Searches: strings.Fields(strings.Repeat("a ", 32))}, &corev1.PodDNSConfig{Searches: strings.Fields(strings.Repeat(strings.Repeat("a.", 101)+"a ", 10))})
	main.Ports = usually(t, nil, []corev1.ContainerPort{{Name: "tfjob-port"}}, []corev1.ContainerPort{{ContainerPort: 23456}}, []corev1.ContainerPort{{Name: "pytorchjob-port", ContainerPort: 2222}})
	main.Env = usually(t, nil, []corev1.EnvVar{{Name: "a=b"}}, []corev1.EnvVar{{Name: "RANK", Value: "$("}})
	main.Resources.Limits = usually(t, nil, fixture.Resources(fixture.GPU, "1"), fixture.Resources(fixture.GPU, "0.5"), fixture.Resources("gpu", "1"), fixture.Resources("cpu", "-1"))
	if name := drawName(t, ""); name != "" {
		pod.Volumes = []corev1.Volume{{Name: name}}
		main.VolumeMounts = []corev1.VolumeMount{{Name: name, MountPath: usually(t, "/etc/mpi", "", "/root/.ssh/id_rsa")}}
	}
	return spec
}

func drawJob(t *rapid.T) kinds.Job {
	meta := metav1.ObjectMeta{Namespace: "default", Name: drawName(t, "j"), UID: "uid"}
	policy := jobs.RunPolicy{Subdomain: drawName(t, ""), ServicePerReplica: usually(t, false, true), OnFailure: usually(t, "", jobs.RestartJob)}
	a, b := drawReplicas(t), drawReplicas(t)
	switch rapid.IntRange(0, 3).Draw(t, "kind") {
	case 0:
		return &v1.PyTorchJob{ObjectMeta: meta, Spec: pytorch.Spec{RunPolicy: policy, ReplicaSpecs: jobstest.Specs{"Master": a, "Worker": b}, ElasticPolicy: usually(t, nil, &pytorch.ElasticPolicy{})}}
	case 1:
		return &v1.TFJob{ObjectMeta: meta, Spec: tensorflow.Spec{RunPolicy: policy, ReplicaSpecs: jobstest.Specs{"PS": a, "Worker": b}}}
	case 2:
		return &v1.MPIJob{ObjectMeta: meta, Spec: mpi.Spec{
			RunPolicy: policy, ReplicaSpecs: jobstest.Specs{"Launcher": a, "Worker": b}, LauncherCreationPolicy: mpi.AtStartup,
			Transport: rapid.SampledFrom([]mpi.Transport{mpi.Exec, mpi.SSH}).Draw(t, "transport"), Implementation: usually(t, "", mpi.Intel),
		}}
	}
	replicated := fixture.Replicated(drawName(t, "a"), *a.Replicas)
	replicated.GroupName, replicated.Template.Spec.Template = drawName(t, ""), a.Template
	replicated.Template.Spec.Completions, replicated.Template.Spec.Parallelism = usually(t, nil, ptr.To[int32](0), ptr.To[int32](11)), usually(t, nil, ptr.To[int32](2))
	meta.Annotations = usually(t, nil, map[string]string{"alpha.jobset.sigs.k8s.io/exclusive-topology": drawName(t, "rack")},
		map[string]string{"alpha.jobset.sigs.k8s.io/exclusive-topology": "rack", "alpha.jobset.sigs.k8s.io/node-selector": "true"})
	return &v1alpha2.JobSet{ObjectMeta: meta, Spec: jobset.Spec{
		ReplicatedJobs: []jobset.ReplicatedJob{replicated}, Network: &jobset.Network{Subdomain: policy.Subdomain},
		Coordinator: usually(t, nil, &jobset.Coordinator{ReplicatedJob: replicated.Name}),
	}}
}

func TestTheServerAcceptsWhatValidationAccepts(t *testing.T) {
	c, ctx := newCluster(t), t.Context()
	accepted := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			object := drawJob(t)
			job := object.Describe(&settings.Settings{PyTorch: pytorch.Options{WaitImage: "busybox"}})
			kind, _ := c.GroupVersionKindFor(object)
			if job.Owner = jobs.OwnerOf(kind, object); len(validation.IsDNS1123Subdomain(object.GetName())) > 0 || len(jobs.Validate(job)) > 0 {
				continue
			}
			accepted++
			run := jobstest.NewCluster(jobstest.Options{}).Submit(job)
			if err := run.Do(); err != nil {
				t.Fatal(err)
			}
			made := run.Objects()
			for _, child := range run.Children() {
				if child.Index == job.Role(child.Role).Replicas-1 {
					made = append(made, child.Object)
				}
			}
			for _, object := range made {
				object = object.DeepCopyObject().(jobs.Object)
				object.SetResourceVersion("")
				if err := c.Create(ctx, object, client.DryRunAll); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
	if accepted < 100 {
		t.Errorf("only %d jobs were valid", accepted)
	}
}
