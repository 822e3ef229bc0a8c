package gang

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/podspec/podrequests"
)

// Member is some pods of a gang that share a spec.
type Member struct {
	// Pod is the spec that they will have, after all wiring. Nil requests nothing.
	Pod *corev1.PodSpec
	// Count is how many there are. Less than 0 counts as 0.
	Count int32
	// Priority is the value of their priority class. Only [PartialSize] needs it.
	Priority int32
}

// Size returns the gang of all of the members' pods, with what they request as a scheduler
// counts it. It is Started, and leaves the name and the queue for you to set.
func Size(members ...Member) Group { return PartialSize(math.MaxInt32, members...) }

// PartialSize is [Size] for a gang that can start with fewer pods than it has. Its resources
// are those of the pods that a scheduler places first: by priority, and then in the order
// given. A gang's size is at least 1, and no more than its pods.
func PartialSize(minMember int32, members ...Member) Group {
	members = slices.Clone(members)
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(b.Priority, a.Priority) })
	group := Group{Started: true, MinResources: corev1.ResourceList{}}
	for _, member := range members {
		count := min(member.Count, max(minMember, 1)-group.MinMember)
		if count <= 0 {
			continue
		}
		group.MinMember += count
		for name, quantity := range podrequests.Of(cmp.Or(member.Pod, &corev1.PodSpec{})) {
			quantity = quantity.DeepCopy()
			quantity.Mul(int64(count))
			quantity.Add(group.MinResources[name])
			group.MinResources[name] = quantity
		}
	}
	group.MinMember = max(group.MinMember, 1)
	return group
}
