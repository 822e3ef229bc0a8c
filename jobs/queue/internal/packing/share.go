package packing

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// keyNodeInfo is the annotation in which KubeShare describes a node's GPUs.
const keyNodeInfo = "kubeshare/gpu_info"

// A Share is a part of one GPU's time and memory.
type Share struct {
	Thousandths int64
	Memory      int64
}

// None reports whether it is no share at all.
func (s Share) None() bool { return s.Thousandths == 0 }

// fits is how many such shares fit on a GPU beside what is used of it.
func (s Share) fits(used Share, memory int64) int64 {
	if memory == 0 {
		return 0
	}
	n := (1000 - used.Thousandths) / s.Thousandths
	if s.Memory > 0 {
		n = min(n, (memory-used.Memory)/s.Memory)
	}
	return max(n, 0)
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
