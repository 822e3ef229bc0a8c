package jobstest

import (
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

const gracePeriod = 30 * time.Second

type key struct {
	namespace string
	jobs.Ref
}

func keyOf(object jobs.Object) key {
	return key{object.GetNamespace(), jobs.Ref{Kind: object.GetObjectKind().GroupVersionKind(), Name: object.GetName()}}
}

// A record is one stored object. The object is replaced, never changed, since
// caches and snapshots share it.
type record struct {
	object jobs.Object
	// run is nil for an object of another owner.
	run *Run
	// unlabelled is set while it lacks its job's labels, and so is hidden from lists and watches.
	unlabelled bool
	stored     bool
	// stripped is set once any of its labels has been taken off.
	stripped bool

	// The rest is for children. The pod stands for whatever the child runs.
	pod  *corev1.Pod
	node string
	// otherOwners are those that the pod of a batch Job has beside that Job.
	otherOwners []metav1.OwnerReference
	jobs.Replica
	// position is the role's place in the job, and restarts the job's count when the child was made.
	position int
	restarts int32
	// retiredBySuspension is set if a resumed job must wait for it to go.
	retiredBySuspension bool
	fault               *fault
	// process is nil unless it runs under the supervisor, and key is what that signs with.
	process *process
	key     []byte
	// reported is when the hub last took in a report of its supervisor's.
	reported time.Time
	// relabelled is set once it has been restarted in place.
	relabelled bool
	// exitedByItself is set if its containers exited before anybody deleted it, and preempted if they had not.
	exitedByItself, preempted bool
}

func (r *record) running() bool {
	return r.pod.Status.Phase == corev1.PodRunning && r.object.GetDeletionTimestamp() == nil && podReady(r.pod)
}

func (r *record) ended() bool { return pods.Terminal(r.pod) || allExited(r.pod) }

// startable reports whether the kubelet could start the child, or start it again.
func (r *record) startable() bool {
	batch, isBatch := r.object.(*batchv1.Job)
	return !r.ended() && !r.running() && r.object.GetDeletionTimestamp() == nil && (!isBatch || !suspended(batch))
}

func suspended(job *batchv1.Job) bool { return job.Spec.Suspend != nil && *job.Spec.Suspend }

// shallowCopy is enough for an edit that replaces fields, and much faster.
func shallowCopy(object jobs.Object) jobs.Object {
	switch object := object.(type) {
	case *corev1.Pod:
		return ptr.To(*object)
	case *batchv1.Job:
		return ptr.To(*object)
	}
	return object.DeepCopyObject().(jobs.Object)
}

// put stores an object that nothing else refers to yet.
func (c *Cluster) put(r *record, object jobs.Object) {
	c.revision++
	object.SetResourceVersion(strconv.FormatInt(c.revision, 10))
	before, wasWatched := r.object, r.stored && !r.unlabelled
	r.object = object
	r.stored = true
	k := keyOf(object)
	c.objects[k] = r
	if r.run != nil {
		r.run.records[k.Ref] = r
		r.unlabelled = !apiobject.HasLabels(object, r.run.selector)
		if r.unlabelled && r.pod != nil && len(object.GetOwnerReferences()) == 0 {
			r.suffer().disrupted = true
		}
	}

	// A watch goes by label, and a job hears only of what it owns.
	if wasWatched && (r.unlabelled || len(before.GetOwnerReferences()) > len(object.GetOwnerReferences())) {
		c.changed(r, before, true)
	}
	if !r.unlabelled {
		c.changed(r, object, false)
	}
}

func (c *Cluster) remove(r *record) {
	c.revision++
	k := keyOf(r.object)
	delete(c.objects, k)
	c.placement.release(r)
	if r.run != nil {
		delete(r.run.records, k.Ref)
		if r.object.GetDeletionTimestamp() != nil {
			r.run.terminating--
		}
	}
	if !r.unlabelled {
		c.changed(r, r.object, true)
	}
}

func (c *Cluster) changed(r *record, object jobs.Object, gone bool) {
	c.queueDue = true
	switch {
	case c.chaos != nil:
		c.chaos.objectChanged(r, object, gone)
	case r.run != nil && (r.run.job.Owner.Controls(object) || metav1.GetControllerOfNoCopy(object) == nil):
		r.run.due = true
		c.engine.Saw(r.run.job.Owner.UID, object, gone)
	}
}

// delete removes an object, or has it terminate if it is a child that runs.
func (c *Cluster) delete(r *record) {
	switch {
	case r.pod == nil || r.pod.Status.Phase != corev1.PodRunning:
		if r.object.GetDeletionTimestamp() == nil {
			c.remove(r)
		}
	case r.object.GetDeletionTimestamp() == nil:
		object := shallowCopy(r.object)
		if pod, isPod := object.(*corev1.Pod); isPod {
			markDeleted(pod, c.clock.now)
			pod.Generation++
		} else {
			object.SetDeletionTimestamp(ptr.To(wholeSeconds(c.clock.now)))
			object.SetFinalizers(append(slices.Clip(object.GetFinalizers()), metav1.FinalizerDeleteDependents))
		}
		r.run.terminating++
		c.put(r, object)
	}
}

func markDeleted(pod *corev1.Pod, now time.Time) {
	pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = ptr.To(wholeSeconds(now.Add(gracePeriod))), ptr.To(int64(gracePeriod.Seconds()))
}

func wholeSeconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
