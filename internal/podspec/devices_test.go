package podspec_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
)

func TestDevicesAreToldApart(t *testing.T) {
	type devices struct {
		gpu    bool
		others int64
	}
	for name, want := range map[string]devices{
		"nvidia.com/gpu": {gpu: true}, "amd.com/gpu": {gpu: true}, "nvidia.com/mig-1g.5gb": {gpu: true}, "gpu.intel.com/i915": {gpu: true},
		"habana.ai/gaudi": {others: 4}, "huawei.com/Ascend910": {others: 4}, "google.com/tpu": {others: 4},
		"aws.amazon.com/neuron": {others: 8}, "aws.amazon.com/neurondevice": {others: 8}, "aws.amazon.com/neuroncore": {others: 4},
		"huawei.com/Ascend910B-memory": {others: 1}, "cambricon.com/mlu.smlu.vcore": {others: 1}, "cambricon.com/vmlu": {others: 4},
		"hygon.com/dcunum": {others: 4}, "tencent.com/vcuda-core": {gpu: true},
		"nvidia.com/hostdev": {}, "nvidia.com/mlnxnics": {}, "rdma/hca": {}, "vpc.amazonaws.com/efa": {}, "hugepages-2Mi": {}, "cpu": {},
	} {
		container := corev1.Container{Resources: corev1.ResourceRequirements{Limits: fixture.Resources(name, "4")}}
		if got := (devices{podspec.UsesGPU(container), podspec.OtherAccelerators(&corev1.PodSpec{}, container)}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
