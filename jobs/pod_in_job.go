package jobs

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// annotationTemplate is a hash of what a resumption cannot change in a Job of [PodInJob].
const annotationTemplate = "/template-hash"

// PodInJob is the kind of a role whose replicas each run their pod in a batch Job of the replica's name,
// for clients that follow that Job. Give it to a [Role] of a job whose other children are pods.
//
// The Job retries a failed pod up to the policy's BackoffLimit, and fails the job after that. With none, Never
// means 6 retries in new pods, and OnFailure or Always any number in place. If the policy
// judges the role's exits, the Job has no retries, and is replaced as a pod would be. So it is after a disruption.
// Clean-up spares a Job that has ended. A bare pod of the replica's name runs on, and is replaced by a Job.
func PodInJob() *ChildKind {
	kind := BatchJobs()
	kind.Read = readJobOfPod
	kind.Build = buildJobOfPod
	kind.WatchesPods = true
	kind.onePod = true
	return &kind
}

func buildJobOfPod(job Job, replica Replica, edit func(*corev1.Pod)) (Object, error) {
	pod := NewPod(job, replica)
	pod.Spec.Hostname = cmp.Or(pod.Spec.Hostname, pod.Name)
	edit(pod)

	batch := &batchv1.Job{Spec: job.jobSpecFor(replica.Role, pod)}
	batch.Spec.Suspend = &replica.Suspended
	batch.Labels = job.replicaSelector(replica.Role, replica.Index)
	batch.Labels[job.label(labelAttempt)] = strconv.Itoa(int(replica.Attempt))
	batch.Annotations = map[string]string{job.label(annotationTemplate): podspec.FixedPartHash(job.jobSpecFor(replica.Role, pod))}
	if replica.Attempt > 0 {
		batch.Annotations[job.label(labelAttempt)] = batch.Labels[job.label(labelAttempt)]
	}
	return batch, nil
}

func (j Job) jobSpecFor(role string, pod *corev1.Pod) batchv1.JobSpec {
	spec := batchv1.JobSpec{
		Template:     corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels, Annotations: pod.Annotations, Finalizers: pod.Finalizers}, Spec: pod.Spec},
		BackoffLimit: ptr.To(ptr.Deref(j.Policy.BackoffLimit, math.MaxInt32)),
		// Otherwise a second pod would start while the first is terminating.
		PodReplacementPolicy: ptr.To(batchv1.Failed),
	}
	own := j.Role(role)
	switch {
	case pod.Spec.RestartPolicy != corev1.RestartPolicyNever:
		spec.Template.Spec.RestartPolicy = corev1.RestartPolicyOnFailure // a Job cannot have Always
	case j.judgesEveryExit(own) || own.restartPolicy() == RestartExitCode || j.supervises(own):
		spec.BackoffLimit = ptr.To[int32](0)
	case j.Policy.BackoffLimit == nil:
		spec.BackoffLimit = ptr.To[int32](6) // Never must not mean for ever, so this is Kubernetes' default
	}
	return spec
}

// leavesRetriesToUs reports whether a Job ends with its first pod, which then decides what follows.
func leavesRetriesToUs(batch *batchv1.Job) bool {
	return ptr.Deref(batch.Spec.BackoffLimit, 1) == 0 && batch.Spec.Template.Spec.RestartPolicy == corev1.RestartPolicyNever
}

func readJobOfPod(job Job, object Object) Child {
	batch, isBatch := object.(*batchv1.Job)
	if !isBatch {
		return Child{Object: object, Damage: fmt.Sprintf("it is a %T, not a batch Job", object)}
	}
	child := Child{Object: batch}
	identify(&job, &child, &corev1.Pod{ObjectMeta: batch.ObjectMeta})
	reading := pods.ReadJob(batch)
	child.Result = reading.Result
	child.Ready = reading.Ready
	child.Active = reading.Active
	child.Ended = reading.Ended
	child.Deleting = reading.Deleting
	if child.Result != nil && child.Result.Outcome == pods.Failure {
		child.Result.OutOfRetries = !leavesRetriesToUs(batch)
	}
	// The Job controller may count the pod that a suspension has stopped as a failure.
	if ptr.Deref(batch.Spec.Suspend, false) && !child.Deleting && (child.Result == nil || leavesRetriesToUs(batch)) {
		child.Result = nil
		child.Suspended = true
	}
	return child
}

// withItsPod is [Job.WithPods] for a Job of [PodInJob], whose Pods are oldest first.
func (j Job) withItsPod(child Child, batch *batchv1.Job) Child {
	if child.Suspended {
		child.Active = slices.ContainsFunc(child.Pods, func(pod *corev1.Pod) bool { return !pods.Terminal(pod) || pod.DeletionTimestamp != nil })
		return child
	}
	if len(child.Pods) == 0 {
		return j.withNoPod(child, batch)
	}
	pod := child.Pods[len(child.Pods)-1]
	own := Child{Role: child.Role}
	j.readPodInto(&own, pod)
	child.Pod = pod
	child.Node = own.Node
	child.Active = child.Deleting || (own.Active && !pods.JobTerminal(batch))
	if label, set := labelValue(pod.Labels, j.LabelPrefix, labelAttempt); set {
		// A restart in place relabels both, and has taken place only once it has.
		attempt, _ := indexset.Number(label, limits.Count)
		child.Attempt = min(child.Attempt, attempt)
	}

	failed := own.Result != nil && own.Result.Outcome == pods.Failure
	exhausted := policy.RestartsReachLimit(batch.Spec.BackoffLimit, int64(pods.Restarts(pod)))
	switch {
	case child.Deleting:
	case own.Result != nil && !exhausted && (!failed || own.Result.CannotStart || leavesRetriesToUs(batch)):
		child.Result = own.Result
		child.Ready = false
		child.Ended = child.Ended || (own.Ended && (own.Result.Outcome == pods.Success || leavesRetriesToUs(batch)))
	case child.Result != nil && child.Result.Outcome == pods.Failure:
		child.Result = ptr.To(j.withPodAtFault(&child, child.Pods[len(child.Pods)-1:]))
	case child.Result != nil:
	case exhausted:
		// The Job controller deletes the pod, which is no disruption, and then fails the Job.
		child.Ready = false
		child.Ended = true
		child.Waiting = own.Waiting
		child.Restarts = pods.Restarts(pod)
		if crash, crashed := pods.LastCrash(pod); crashed {
			child.LastCrash = &crash
		}
	default:
		child.takeTroubleOf(&own)
		if last := pods.LastFailed(child.Pods); last != nil && child.LastCrash == nil {
			child.LastCrash = pods.Read(last, j.mainOf(&child, last)).Result
		}
	}
	return child
}

// withNoPod takes a Job that has ended, and lacks the pod that would show how, for disrupted. A pod
// that is deleted may well exit with 0, which completes its Job. Another operator's Job is believed.
func (j Job) withNoPod(child Child, batch *batchv1.Job) Child {
	if j.Dialect.ReadsPhases {
		child.Active = child.Deleting
	}
	isOurs := batch.Annotations[j.label(annotationTemplate)] != ""
	if result := child.Result; result != nil && isOurs && !result.OutOfRetries && !j.Status.Finished() {
		child.Result = &pods.Result{Outcome: pods.Disruption, Reason: pods.ReasonDeleted, Time: result.Time}
	}
	return child
}

func (c *Child) takeTroubleOf(pod *Child) {
	c.Ready = pod.Ready
	c.Waiting = pod.Waiting
	c.Restarts = pod.Restarts
	c.LastCrash = pod.LastCrash
	c.UnreachableSince = pod.UnreachableSince
	c.RebootTime = pod.RebootTime
	c.UnhealthyDevice = pod.UnhealthyDevice
}

// hasPodsInJobs reports whether some role's kind is [PodInJob].
func (j Job) hasPodsInJobs() bool { return slices.ContainsFunc(j.Roles, Role.runsInJobs) }

func (r Role) runsInJobs() bool { return r.RunAs != nil && r.RunAs.onePod }

// replacesUnfitJobs is the wiring that has a suspended Job made anew if it cannot resume as the pod that is wanted now.
func replacesUnfitJobs(job Job, wirings []Wiring) Wiring {
	return Wiring{Outdated: func(child Child) bool {
		if !child.Suspended || job.Policy.Suspend || !job.Role(child.Role).runsInJobs() {
			return false
		}
		replica := Replica{Role: child.Role, Index: child.Index, Attempt: child.Attempt}
		wanted, _ := buildJobOfPod(job, replica, func(pod *corev1.Pod) { // it returns no error
			applyEdits(job, wirings, Draft{Replica: replica, Pod: pod, MainContainer: job.Role(child.Role).Main().Name})
		})
		key := job.label(annotationTemplate)
		return child.Ended || child.Object.GetAnnotations()[key] != wanted.GetAnnotations()[key]
	}}
}

// suspendBarePodsByDeletion keeps a role from suspending in place while it has a pod that is in no Job.
func (r *reading) suspendBarePodsByDeletion() {
	for position, role := range r.job.Roles[:len(r.spec.Roles)] {
		if role.runsInJobs() && r.hasBarePod(role.Name) {
			r.spec.Roles[position].SuspendsInPlace = false
		}
	}
}

// hasBarePod reports whether a role of [PodInJob] has a pod that is in no Job.
func (r *reading) hasBarePod(role string) bool {
	return slices.ContainsFunc(r.children, func(child Child) bool {
		return child.Role == role && child.Object != nil && kindOf(child.Object) != batchKind
	})
}

// inJobsStatus completes the status of a role of [PodInJob]. It counts the pods that the role's Jobs
// have retried by themselves, and records that the role has Jobs.
func inJobsStatus(seen *reading, name string, role status.Replicas) status.Replicas {
	var failed int32
	for i := range seen.children {
		if batch, isBatch := seen.children[i].Object.(*batchv1.Job); isBatch && seen.children[i].Role == name && !leavesRetriesToUs(batch) {
			failed += batch.Status.Failed
		}
	}
	if failed > 0 {
		role.Failed = max(failed, seen.job.Status.ReplicaStatuses[name].Failed)
	}
	if seen.job.Status.Finished() {
		role.ChildKind = seen.job.Status.ReplicaStatuses[name].ChildKind
	} else if !reflect.ValueOf(role).IsZero() && !seen.hasBarePod(name) {
		role.ChildKind = stored.PodInJob
	}
	return role
}
