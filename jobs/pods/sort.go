package pods

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/indexset"
)

// Sorted is one role's pods by index. Its pointers lead into the slice that [Sort] was given.
type Sorted struct {
	// ByIndex has an entry for each replica, which is nil if the replica has no pod.
	ByIndex []*corev1.Pod
	// Missing lists the indexes that have no pod, in ascending order. A pod that has
	// ended or is being deleted still holds its index.
	Missing []int32
	// Surplus are the pods whose index is not below the number of replicas, as after a scale-down.
	Surplus []*corev1.Pod
	// Duplicates are the pods that lost their index to another. A pod that is not being
	// deleted wins over one that is, and otherwise the older wins.
	Duplicates []*corev1.Pod
	// Unindexed are the pods for which the caller's function gave no index, or a negative one.
	Unindexed []*corev1.Pod
}

// Sort places one role's pods at the indexes that your function reads from them. The
// result does not depend on the order of the pods. It refuses a number of replicas that
// is negative or above 100,000.
func Sort(all []corev1.Pod, replicas int32, indexOf func(*corev1.Pod) (int32, bool)) (Sorted, error) {
	if replicas < 0 || replicas > indexset.Limit {
		return Sorted{}, fmt.Errorf("sorting pods: replicas must be between 0 and %d, not %d", indexset.Limit, replicas)
	}
	if indexOf == nil {
		return Sorted{}, fmt.Errorf("sorting %d pods: pass a function that reads a pod's index, such as IndexLabel's", len(all))
	}
	ranked := make([]*corev1.Pod, len(all))
	for i := range all {
		ranked[i] = &all[i]
	}
	slices.SortFunc(ranked, compareClaims)

	sorted := Sorted{ByIndex: make([]*corev1.Pod, replicas)}
	for _, pod := range ranked {
		index, known := indexOf(pod)
		switch {
		case !known || index < 0:
			sorted.Unindexed = append(sorted.Unindexed, pod)
		case index >= replicas:
			sorted.Surplus = append(sorted.Surplus, pod)
		case sorted.ByIndex[index] != nil:
			sorted.Duplicates = append(sorted.Duplicates, pod)
		default:
			sorted.ByIndex[index] = pod
		}
	}
	for index := range replicas {
		if sorted.ByIndex[index] == nil {
			sorted.Missing = append(sorted.Missing, index)
		}
	}
	return sorted, nil
}

// compareClaims puts first the pod with the better claim to an index.
func compareClaims(a, b *corev1.Pod) int {
	switch {
	case a.DeletionTimestamp == nil && b.DeletionTimestamp != nil:
		return -1
	case a.DeletionTimestamp != nil && b.DeletionTimestamp == nil:
		return 1
	}
	return compareAges(a, b)
}

// compareAges puts the older pod first.
func compareAges(a, b *corev1.Pod) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

// IndexLabel returns a function for [Sort] that reads a pod's index from one of its labels.
func IndexLabel(key string) func(*corev1.Pod) (int32, bool) {
	return func(pod *corev1.Pod) (int32, bool) {
		if pod == nil {
			return 0, false
		}
		index, err := strconv.ParseUint(pod.Labels[key], 10, 31)
		return int32(index), err == nil
	}
}
