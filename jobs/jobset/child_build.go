package jobset

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // JobSet's job key is this hash, and guards nothing
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
)

// The keys that are both labels and annotations, on a Job and on its template.
const (
	keyPrefix         = "jobset.sigs.k8s.io/"
	keySet            = keyPrefix + "jobset-name"
	keySetUID         = keyPrefix + "jobset-uid"
	keyReplicated     = keyPrefix + "replicatedjob-name"
	keyReplicas       = keyPrefix + "replicatedjob-replicas"
	keyIndex          = keyPrefix + "job-index"
	keyGlobalIndex    = keyPrefix + "job-global-index"
	keyGlobalReplicas = keyPrefix + "global-replicas"
	keyGroup          = keyPrefix + "group-name"
	keyGroupIndex     = keyPrefix + "job-group-index"
	keyGroupReplicas  = keyPrefix + "group-replicas"
	keyJob            = keyPrefix + "job-key"
	keySetAttempt     = keyPrefix + "restart-attempt"
	keyJobAttempt     = keyPrefix + "job-restart-attempt"
	keyCoordinator    = keyPrefix + "coordinator"
)

// keyExecution is only an annotation. It has the set's status.executionAttempts.
const keyExecution = keyPrefix + "execution-attempt"

func (s set) buildChild(job jobs.Job, replica jobs.Replica, edit func(*corev1.Pod)) (jobs.Object, error) {
	position := slices.IndexFunc(s.ReplicatedJobs, func(r ReplicatedJob) bool { return r.Name == replica.Role })
	if position < 0 {
		return nil, fmt.Errorf("the set has no replicated job %q", replica.Role)
	}
	template := s.ReplicatedJobs[position].Template.DeepCopy()
	child := &batchv1.Job{Spec: template.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: job.ChildName(replica.Role, replica.Index), Namespace: job.Owner.Namespace, Finalizers: template.Finalizers,
	}}
	child.Spec.Suspend = &replica.Suspended
	child.Spec.CompletionMode = cmp.Or(child.Spec.CompletionMode, ptr.To(batchv1.IndexedCompletion))

	if s.judgesPods && !job.Role(replica.Role).Unsupervised {
		// A pod's replacement must not start while the old processes run.
		child.Spec.PodReplacementPolicy = ptr.To(batchv1.Failed)
	}
	own := job.Role(replica.Role).Template.DeepCopy()
	pod := &corev1.Pod{ObjectMeta: own.ObjectMeta, Spec: own.Spec}
	pod.Spec.RestartPolicy = cmp.Or(pod.Spec.RestartPolicy, corev1.RestartPolicyOnFailure)
	if s.policy.StartCheck != nil && !job.Role(replica.Role).Unsupervised {
		pod.Spec.RestartPolicy = corev1.RestartPolicyNever // the kubelet would check the same node again
	}
	if subdomain := s.subdomain(); subdomain != "" {
		pod.Spec.Subdomain = subdomain
		if pod.Spec.HostNetwork && pod.Spec.DNSPolicy == "" {
			pod.Spec.DNSPolicy = corev1.DNSClusterFirstWithHostNet
		}
	}

	marks := s.marks(job, position, replica)
	placement := s.placement(template)
	annotations := labels.Merge(marks, placement)
	annotations[keyExecution] = itoa(ptr.Deref(s.stored.executionAttemptsWith(job.Status), 0))
	child.Labels, child.Annotations = labels.Merge(template.Labels, marks), labels.Merge(template.Annotations, annotations)
	pod.Labels, pod.Annotations = labels.Merge(pod.Labels, marks), labels.Merge(pod.Annotations, annotations)
	child.Annotations[keyTemplate] = podspec.FixedPartHash(s.ReplicatedJobs[position].Template.Spec)
	placeExclusively(pod, placement, child)

	edit(pod)
	child.Spec.Template = corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
	return child, nil
}

func (s set) marks(job jobs.Job, position int, replica jobs.Replica) labels.Set {
	group := s.ReplicatedJobs[position].group()
	var global, inGroup struct{ before, all int32 }
	for i := range s.ReplicatedJobs {
		if i == position {
			global.before, inGroup.before = global.all, inGroup.all
		}
		replicas := job.Role(s.ReplicatedJobs[i].Name).Replicas
		if global.all += replicas; s.ReplicatedJobs[i].group() == group {
			inGroup.all += replicas
		}
	}
	key := sha1.Sum([]byte(job.Owner.Namespace + "/" + job.ChildName(replica.Role, replica.Index))) //nolint:gosec // as above
	marks := labels.Set{
		keySet: job.Owner.Name, keySetUID: string(job.Owner.UID), keyJob: hex.EncodeToString(key[:]),
		keyReplicated: replica.Role, keyIndex: itoa(replica.Index), keyReplicas: itoa(job.Role(replica.Role).Replicas),
		keyGlobalIndex: itoa(global.before + replica.Index), keyGlobalReplicas: itoa(global.all),
		keyGroup: group, keyGroupIndex: itoa(inGroup.before + replica.Index), keyGroupReplicas: itoa(inGroup.all),
		keySetAttempt: itoa(job.Status.Restarts),
	}
	restartsAlone := func(rule jobs.FailureRule) bool { return rule.Action == jobs.RestartReplica && !rule.Disruption }
	if own := replica.Attempt - job.Status.Restarts; own > 0 || slices.ContainsFunc(job.Policy.FailureRules, restartsAlone) {
		marks[keyJobAttempt] = itoa(own)
	}
	if s.Coordinator != nil {
		marks[keyCoordinator] = s.coordinatorAddress()
	}
	return marks
}

func (s set) coordinatorAddress() string {
	c := s.Coordinator
	return fmt.Sprintf("%s-%s-%d-%d.%s", s.name, c.ReplicatedJob, c.JobIndex, c.PodIndex, cmp.Or(s.subdomain(), s.name))
}

func itoa(n int32) string { return strconv.Itoa(int(n)) }
