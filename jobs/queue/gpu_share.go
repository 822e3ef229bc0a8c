package queue

import (
	"math"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// KubeShare's annotations.
const (
	keyRequest  = "kubeshare/gpu_request"
	keyLimit    = "kubeshare/gpu_limit"
	keyMemory   = "kubeshare/gpu_mem"
	keyDevice   = "kubeshare/GPUID"
	keyNodeInfo = "kubeshare/gpu_info"
	keyPriority = "lsalab.nthu/priority"
)

// A gpuShare is a part of one GPU's time and memory.
type gpuShare struct {
	thousandths int64
	memory      int64
}

func (s gpuShare) none() bool { return s.thousandths == 0 }

// fits is how many such shares fit on a GPU beside what is used of it.
func (s gpuShare) fits(used gpuShare, memory int64) int64 {
	if memory == 0 {
		return 0
	}
	n := (1000 - used.thousandths) / s.thousandths
	if s.memory > 0 {
		n = min(n, (memory-used.memory)/s.memory)
	}
	return max(n, 0)
}

// shareOf reads the annotations found at path. With none of them, it is no share.
func shareOf(annotations map[string]string, path *field.Path) (gpuShare, field.ErrorList) {
	if annotations[keyRequest] == "" && annotations[keyLimit] == "" && annotations[keyMemory] == "" {
		return gpuShare{}, nil
	}
	invalid := func(key, fix string) (gpuShare, field.ErrorList) {
		return gpuShare{}, field.ErrorList{field.Invalid(path.Key(key), annotations[key], fix)}
	}
	request, err := strconv.ParseFloat(annotations[keyRequest], 64)
	if inRange := request > 0 && request <= 1; err != nil || !inRange {
		return invalid(keyRequest, `must be a fraction of one GPU, such as "0.5"`)
	}
	if text, set := annotations[keyLimit]; set {
		limit, err := strconv.ParseFloat(text, 64)
		if inRange := limit >= request && limit <= 1; err != nil || !inRange {
			return invalid(keyLimit, "must be between the request and 1.0")
		}
	}
	// The allowance keeps 0.007, which has no exact binary form, from rounding up to 8.
	share := gpuShare{thousandths: max(int64(math.Ceil(request*1000-1e-6)), 1)}
	if text, set := annotations[keyMemory]; set {
		memory, err := strconv.ParseUint(text, 10, 46)
		if err != nil {
			return invalid(keyMemory, "must be a number of bytes")
		}
		share.memory = int64(memory)
	}
	return share, nil
}

// deviceMemoryOf is the memory of a node's smallest GPU, since KubeShare chooses
// which one a name stands for. It is 0 if KubeShare has not described the node.
func deviceMemoryOf(node *corev1.Node) int64 {
	var smallest int64
	for gpu := range strings.SplitSeq(node.Annotations[keyNodeInfo], ",") {
		_, text, _ := strings.Cut(gpu, ":")
		if text == "" {
			continue
		}
		if memory, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil && memory > 0 && (smallest == 0 || memory < smallest) {
			smallest = memory
		}
	}
	return smallest
}
