package pytorch_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
)

func TestWhatAutoBecomes(t *testing.T) {
	claim := func(name string) func(*corev1.PodTemplateSpec) {
		return func(pod *corev1.PodTemplateSpec) {
			pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: name, ResourceClaimName: &name}}
			pod.Spec.Containers[0].Resources.Claims = []corev1.ResourceClaim{{Name: name}}
		}
	}
	annotation := func(key string) func(*corev1.PodTemplateSpec) {
		return func(pod *corev1.PodTemplateSpec) { pod.Annotations = map[string]string{key: "0.5"} }
	}
	for name, c := range map[string]struct {
		limits []string
		edit   func(*corev1.PodTemplateSpec)
		want   string
	}{
		"an Ascend with its memory":       {limits: []string{"huawei.com/Ascend910B", "1", "huawei.com/Ascend910B-memory", "2000"}, want: "1"},
		"DCUs with their cores":           {limits: []string{"hygon.com/dcunum", "2", "hygon.com/dcucores", "60", "hygon.com/dcumem", "2000"}, want: "2"},
		"KAI's part of a GPU":             {limits: []string{"cpu", "8"}, edit: annotation("gpu-fraction"), want: "auto"},
		"KubeShare's part of a GPU":       {limits: []string{"cpu", "8"}, edit: annotation("kubeshare/gpu_request"), want: "auto"},
		"a claim that may be a GPU":       {limits: []string{"cpu", "8"}, edit: claim("accelerator"), want: "auto"},
		"a claim of a network card":       {limits: []string{"cpu", "8"}, edit: claim("rdma"), want: "8"},
		"Neuron's cores":                  {limits: []string{"cpu", "8", "aws.amazon.com/neuroncore", "2"}, want: "2"},
		"Trainium's devices of two cores": {limits: []string{"aws.amazon.com/neuron", "16"}, want: "32"},
		"Trainium 2's devices of four": {limits: []string{"aws.amazon.com/neuron", "16"}, want: "64", edit: func(pod *corev1.PodTemplateSpec) {
			pod.Spec.NodeSelector = map[string]string{corev1.LabelInstanceTypeStable: "trn2.48xlarge"}
		}},
		"the pod's own CPU limit": {want: "3", edit: func(pod *corev1.PodTemplateSpec) {
			pod.Spec.Resources = &corev1.ResourceRequirements{Limits: fixture.Resources("cpu", "3")}
		}},
	} {
		worker := fixture.Limited(Replicas(1, ""), c.limits...)
		if c.edit != nil {
			c.edit(&worker.Template)
		}
		run := Play(t, (&pytorch.Spec{ReplicaSpecs: Specs{"Worker": worker}}).Job(pytorch.Options{}))
		if got := fixture.Env(run.Pod("worker-0").Spec.Containers[0])["PET_NPROC_PER_NODE"]; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
