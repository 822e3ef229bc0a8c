package podspec

import (
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

var (
	// networkCard finds the names of devices that are no accelerators, though their makers sell those too.
	networkCard = regexp.MustCompile(`(?i)rdma|sriov|roce|mlnx|hostdev|fabric|infiniband|net|(^|[^a-z])(efa|nic|vf|ib)([^a-z]|$)`)
	gpu         = regexp.MustCompile(`(?i)gpu|vcuda|^nvidia\.com/`)
	otherChip   = regexp.MustCompile(`(?i)^habana\.ai/|gaudi|ascend|neuron|(^|[^a-z])(npu|tpu|xpu|v?mlu|dcu|ipu)(num)?([^a-z]|$)`)
	// share finds the names that measure a part of a device, such as its memory or a percentage of its cores.
	share = regexp.MustCompile(`(?i)mem|cores?$|percent|ratio`)
)

// neuronCore counts cores that each run a process. Neuron's other resources count devices of several such cores.
const neuronCore = "aws.amazon.com/neuroncore"

// gpuShareAnnotations ask KAI or KubeShare for part of a GPU, which no resource then shows.
var gpuShareAnnotations = [...]string{"gpu-fraction", "gpu-memory", "kubeshare/gpu_request", "kubeshare/gpu_limit", "kubeshare/gpu_mem"}

// devicesOf yields the limits of a container's devices of one kind.
func devicesOf(container corev1.Container, kind *regexp.Regexp) iter.Seq2[string, int64] {
	return func(yield func(string, int64) bool) {
		for resource, quantity := range container.Resources.Limits {
			name := string(resource)
			isDevice := strings.Contains(name, "/") && kind.MatchString(name) && !networkCard.MatchString(name)
			if isDevice && quantity.Value() > 0 && !yield(name, quantity.Value()) {
				return
			}
		}
	}
}

func hasGPULimit(container corev1.Container) bool {
	for range devicesOf(container, gpu) {
		return true
	}
	return false
}

// UsesGPU reports whether a container asks for a GPU of any maker, a slice of one,
// or a device claim that may be one, since it is not named as a network card is.
func UsesGPU(container corev1.Container) bool {
	mayBeGPU := func(claim corev1.ResourceClaim) bool {
		return gpu.MatchString(claim.Name) || !networkCard.MatchString(claim.Name)
	}
	return hasGPULimit(container) || slices.ContainsFunc(container.Resources.Claims, mayBeGPU)
}

// NamesGPU reports whether a pod surely asks for a GPU: by a resource, or by a claim that is named after one.
func NamesGPU(spec *corev1.PodSpec) bool {
	isGPU := func(claim corev1.PodResourceClaim) bool {
		names := claim.Name + " " + ptr.Deref(claim.ResourceClaimName, "") + " " + ptr.Deref(claim.ResourceClaimTemplateName, "")
		return gpu.MatchString(names) && !networkCard.MatchString(names)
	}
	return slices.ContainsFunc(spec.Containers, hasGPULimit) || slices.ContainsFunc(spec.ResourceClaims, isGPU)
}

// SharesGPU reports whether a pod's annotations ask for part of a GPU.
func SharesGPU(annotations map[string]string) bool {
	return slices.ContainsFunc(gpuShareAnnotations[:], func(key string) bool { return annotations[key] != "" })
}

// OtherAccelerators is how many processes a container's accelerators take if they are no GPUs, such as
// Gaudi's or Ascend's. That is one for each device, for part of a device, or for each of Neuron's cores.
func OtherAccelerators(spec *corev1.PodSpec, container corev1.Container) (most int64) {
	for name, count := range devicesOf(container, otherChip) {
		switch {
		case name == neuronCore:
		case strings.HasPrefix(name, "aws.amazon.com/neuron"):
			count = min(count, math.MaxInt32) * coresPerNeuronDevice(spec, &container)
		case share.MatchString(name):
			count = 1
		}
		most = max(most, count)
	}
	return most
}

// coresPerNeuronDevice goes by the instance type that the pod selects. Failing that, it is the fewest that any device has.
func coresPerNeuronDevice(spec *corev1.PodSpec, container *corev1.Container) int64 {
	instance := strings.TrimPrefix(instanceType(spec), "ml.")
	isNewer := strings.HasPrefix(instance, "trn2") || strings.HasPrefix(instance, "trn3")
	switch {
	case isNewer && EnvValue(container, "NEURON_LOGICAL_NC_CONFIG") == "1":
		return 8
	case isNewer || strings.HasPrefix(instance, "inf1"):
		return 4
	}
	return 2
}

// instanceType is empty unless a pod's node selector, or its only term of node affinity, names exactly one.
func instanceType(spec *corev1.PodSpec) string {
	if named := spec.NodeSelector[corev1.LabelInstanceTypeStable]; named != "" {
		return named
	}
	nodes := ptr.Deref(ptr.Deref(spec.Affinity, corev1.Affinity{}).NodeAffinity, corev1.NodeAffinity{})
	terms := ptr.Deref(nodes.RequiredDuringSchedulingIgnoredDuringExecution, corev1.NodeSelector{}).NodeSelectorTerms
	if len(terms) != 1 {
		return ""
	}
	for _, requirement := range terms[0].MatchExpressions {
		if requirement.Key == corev1.LabelInstanceTypeStable && requirement.Operator == corev1.NodeSelectorOpIn && len(requirement.Values) == 1 {
			return requirement.Values[0]
		}
	}
	return ""
}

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
