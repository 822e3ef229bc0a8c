package jobstest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// The checks may not ask the code that they check, or a fault could excuse itself. So what they
// need to know of a status, an object or a node is read here a second time.

// lists reports whether a set such as "0-3,7" has an index.
func lists(set status.Indexes, index int32) bool {
	for part := range strings.SplitSeq(string(set), ",") {
		first, last, _ := strings.Cut(part, "-")
		low, lowErr := strconv.Atoi(first)
		high, highErr := strconv.Atoi(cmp.Or(last, first))
		if lowErr == nil && highErr == nil && low <= int(index) && int(index) <= high {
			return true
		}
	}
	return false
}

// attemptIn is the attempt that a status holds for an index.
func attemptIn(s status.Job, role string, index int32) int32 {
	for _, group := range s.ReplicaStatuses[role].Retired {
		if lists(group.Indexes, index) {
			return s.Restarts + group.Count
		}
	}
	return s.Restarts
}

func retired(s status.Job, replica jobs.Replica) bool {
	return replica.Attempt < attemptIn(s, replica.Role, replica.Index)
}

// isOwned reports whether an object names the job as its owner.
func (r *Run) isOwned(object metav1.Object) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == r.job.Owner.UID })
}

// isTraceable reports whether anything could tell that a child is the job's. A child that has lost its
// owner must have the job's labels. If the spec has no such index, it must have all of its other labels too.
func (r *Run) isTraceable(child *record) bool {
	if r.isOwned(child.object) {
		return true
	}
	return !child.unlabelled && (!child.stripped || r.hasIndex(child.Replica))
}

// hasIndex reports whether the spec asks for a replica.
func (r *Run) hasIndex(replica jobs.Replica) bool {
	role := r.job.Role(replica.Role)
	if chosen := r.job.Status.ReplicaStatuses[replica.Role].Indexes; chosen != "" {
		return lists(chosen, replica.Index)
	}
	if role.Indexes != nil {
		return slices.Contains(role.Indexes, replica.Index)
	}
	return replica.Index < role.Replicas
}

// isOutOfSight reports whether no read would find a child, unless it asked for that very name.
// That is so for one that has lost the job's labels, once the spec no longer has its index.
func (r *Run) isOutOfSight(child *record) bool {
	return !r.isTraceable(child) || (child.unlabelled && child.object.GetDeletionTimestamp() != nil && !r.hasIndex(child.Replica))
}

// isUnhealthy reports whether a node has a taint or a condition that a policy names.
func isUnhealthy(avoid *jobs.NodePolicy, node *corev1.Node) bool {
	if avoid == nil || node == nil {
		return false
	}
	tainted := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return slices.Contains(avoid.Taints, taint.Key) })
	return tainted || slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		bare := c.Status == corev1.ConditionTrue && slices.Contains(avoid.Conditions, string(c.Type))
		return bare || slices.Contains(avoid.Conditions, string(c.Type)+"="+string(c.Status))
	})
}

// countsToward reports whether a success rule looks at a replica.
func countsToward(rule jobs.SuccessRule, replica jobs.Replica) bool {
	named := slices.ContainsFunc(rule.Roles, func(role string) bool { return strings.EqualFold(role, replica.Role) })
	return (len(rule.Roles) == 0 || named) && ptr.Deref(rule.Index, replica.Index) == replica.Index
}

// allExited reports whether every container of a pod has exited.
func allExited(pod *corev1.Pod) bool {
	runs := func(container corev1.ContainerStatus) bool { return container.State.Terminated == nil }
	return len(pod.Status.ContainerStatuses) > 0 && !slices.ContainsFunc(pod.Status.ContainerStatuses, runs) && !slices.ContainsFunc(pod.Status.InitContainerStatuses, runs)
}
