package jobs

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
)

// ReadPod describes one of the job's pods: which replica it is, and whether and why
// it has ended. A pod without the name that [NewPod] gives, or whose labels contradict its
// name, is damaged. For pods with names of your own, use package pods.
func ReadPod(job Job, pod *corev1.Pod) Child {
	child := Child{Object: pod, Pod: pod}
	identify(&job, &child, pod)
	job.readPodInto(&child, pod)
	return child
}

func (j *Job) readPodInto(child *Child, pod *corev1.Pod) {
	reading := pods.Read(pod, j.mainOf(child, pod))
	child.Result = reading.Result
	child.Node = reading.Node
	child.Ready = reading.Ready
	child.Active = reading.Active
	child.Ended = reading.Ended
	child.Deleting = reading.Deleting
	if trouble := reading.Trouble; trouble != nil {
		child.Waiting = trouble.Waiting
		child.Restarts = trouble.Restarts
		child.LastCrash = trouble.LastCrash
		child.UnreachableSince = trouble.UnreachableSince
		child.RebootTime = trouble.RebootTime
		child.UnhealthyDevice = trouble.UnhealthyDevice
	}
	if j.Dialect.ReadsPhases {
		runs := pod.Status.Phase == corev1.PodRunning
		child.Active = child.Active && (runs || child.Node != "")
		isSound := child.Result == nil && child.LastCrash == nil && !child.nodeFailed()
		child.Ready = child.Ready || (runs && isSound && !j.awaitsReadiness(child.Role))
	}
}

// mainOf names a pod's main container. The pod may be older than an edit that renamed the template's.
func (j *Job) mainOf(child *Child, pod *corev1.Pod) string {
	if container := pods.Main(&pod.Spec, j.roleOf(child).mainName()); container != nil {
		return container.Name
	}
	return ""
}

// identify takes the replica from the pod's name, which cannot be edited, and holds
// the labels against it.
func identify(job *Job, child *Child, pod *corev1.Pod) {
	role, index, named := job.ParseChildName(pod.Name)
	indexLabel, hasIndex := labelValue(pod.Labels, job.LabelPrefix, labelIndex)
	labelled, isNumber := indexset.Number(indexLabel, maxReplicas)
	known := findRole(job.Roles, role)
	// A pod may be older than an edit that moved the role's first label.
	labelAgrees := (labelled == index || labelled == index+known.FirstIndexLabel) && (isNumber || known.Unindexed)
	// A random suffix can look like an index, as in JOB-worker-24567.
	if !named || (!labelAgrees && !job.hasHad(role, index) && (hasIndex || !job.hasMade(pod))) {
		child.Damage = "its name is not a replica's"
		return
	}
	child.Role, child.Index = role, index

	damaged := func(suffix, value string) { child.Damage = fmt.Sprintf("its label %s is %q", job.label(suffix), value) }
	roleLabel, hasRole := labelValue(pod.Labels, job.LabelPrefix, labelRole)
	if hasRole && !strings.EqualFold(roleLabel, role) {
		damaged(labelRole, roleLabel)
	}
	if hasIndex && !labelAgrees {
		damaged(labelIndex, indexLabel)
	}
	lacksIndex := !hasIndex && !known.Unindexed
	child.Unmarked = !hasRole || lacksIndex || !job.hasMarked(pod)

	attempt, set := labelValue(pod.Labels, job.LabelPrefix, labelAttempt)
	if !set {
		attempt, set = labelValue(pod.Annotations, job.LabelPrefix, labelAttempt)
	}
	if !set {
		child.Attempt = job.attemptOfUnlabelled(role, index)
		child.Unmarked = child.Unmarked || child.Attempt > 0
		return
	}
	var readable bool
	if child.Attempt, readable = indexset.Number(attempt, limits.Count); !readable {
		damaged(labelAttempt, attempt)
	}
}

// hasMade reports whether a pod is from this package, and so has the name that it was given.
func (j *Job) hasMade(pod *corev1.Pod) bool {
	_, hasAttempt := labelValue(pod.Labels, j.LabelPrefix, labelAttempt)
	return hasAttempt && pod.GenerateName == ""
}

// hasMarked reports whether a pod has a controller and the job's labels, without allocating.
func (j *Job) hasMarked(pod *corev1.Pod) bool {
	if metav1.GetControllerOfNoCopy(pod) == nil {
		return false
	}
	if j.RunAs != nil && j.RunAs.JobLabel != "" {
		return pod.Labels[j.RunAs.JobLabel] == j.Owner.Name
	}
	name, _ := labelValue(pod.Labels, j.LabelPrefix, labelJob)
	operator, _ := labelValue(pod.Labels, j.LabelPrefix, labelOperator)
	if j.Dialect.OperatorName != "" {
		return name == j.Owner.Name && operator == j.Dialect.OperatorName
	}
	return name == j.Owner.Name && strings.EqualFold(strings.TrimSuffix(operator, operatorSuffix), j.Owner.Kind.Kind)
}

// attemptOfUnlabelled is the attempt of a pod that does not say. Retiring a child takes its
// index off the lists in status, so if the index is on one, its pod is the current one.
// Otherwise the pod is from before there were attempts. A scale-down leaves a success on
// its list, and taking that pod for the current one would retire it again on every pass.
func (j *Job) attemptOfUnlabelled(role string, index int32) int32 {
	attempt := j.Status.Attempt(role, index)
	if attempt == 0 || !j.isListed(role, index) {
		return 0
	}
	known := findRole(j.Roles, role)
	succeeded := j.Status.ReplicaStatuses[known.Name].SucceededIndexes.Has(index)
	if succeeded && !slices.Contains(slices.Collect(known.Members()), index) {
		return 0
	}
	return attempt
}

// hasHad reports whether the spec or the status knows an index of a role.
func (j *Job) hasHad(role string, index int32) bool {
	return index < findRole(j.Roles, role).Span() || j.Status.Attempt(role, index) > j.Status.Restarts || j.isListed(role, index)
}

// isListed reports whether status has seen the current child of an index.
func (j *Job) isListed(role string, index int32) bool {
	for name, stored := range j.Status.ReplicaStatuses {
		if strings.EqualFold(name, role) {
			return stored.CreatedIndexes.Has(index) || stored.SucceededIndexes.Has(index) || stored.FailedIndexes.Has(index)
		}
	}
	return false
}

// roleOf returns a child's role, or the zero Role. For a child that is no replica, it is
// the role whose pods' names begin as the child's does.
func (j *Job) roleOf(child *Child) *Role {
	if child.Role != "" {
		return findRole(j.Roles, child.Role)
	}
	longest := &noRole
	for i, role := range j.Roles {
		prefix := j.Owner.Name + "-" + strings.ToLower(role.Name) + "-"
		if strings.HasPrefix(child.name(), prefix) && len(role.Name) > len(longest.Name) {
			longest = &j.Roles[i]
		}
	}
	return longest
}
