package podspec

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var (
	// networkCard finds the names of devices that are no accelerators, though their makers sell those too.
	networkCard = regexp.MustCompile(`(?i)rdma|sriov|roce|mlnx|hostdev|fabric|infiniband|net|(^|[^a-z])(efa|nic|vf|ib)([^a-z]|$)`)
	gpu         = regexp.MustCompile(`(?i)gpu|^nvidia\.com/`)
	otherChip   = regexp.MustCompile(`(?i)^habana\.ai/|gaudi|ascend|neuron|(^|[^a-z])(npu|tpu|xpu|mlu|dcu|ipu)([^a-z]|$)`)
)

func count(container corev1.Container, kind *regexp.Regexp) int64 {
	var most int64
	for name, quantity := range container.Resources.Limits {
		if strings.Contains(string(name), "/") && kind.MatchString(string(name)) && !networkCard.MatchString(string(name)) {
			most = max(most, quantity.Value())
		}
	}
	return most
}

// UsesGPU reports whether a container asks for a GPU of any maker, a slice of one,
// or a device claim, which may be one.
func UsesGPU(container corev1.Container) bool {
	return count(container, gpu) > 0 || len(container.Resources.Claims) > 0
}

// OtherAccelerators is how many accelerators a container asks for that are no GPUs, such as Gaudi's or Ascend's.
func OtherAccelerators(container corev1.Container) int64 { return count(container, otherChip) }

// FlightRecorder returns the variables with which PyTorch keeps its last NCCL collectives, and writes
// them out at a timeout. There are none for a container that has no GPU, or that sets any of them itself.
func FlightRecorder(container *corev1.Container) []corev1.EnvVar {
	const size, dump, newerSize = "TORCH_NCCL_TRACE_BUFFER_SIZE", "TORCH_NCCL_DUMP_ON_TIMEOUT", "TORCH_FR_BUFFER_SIZE"
	isSet := func(name string) bool { return FindEnv(container, name) != nil }
	if !UsesGPU(*container) || slices.ContainsFunc([]string{size, dump, newerSize}, isSet) {
		return nil
	}
	return []corev1.EnvVar{{Name: size, Value: "2000"}, {Name: dump, Value: "1"}}
}
