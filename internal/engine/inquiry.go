package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

const (
	// A batch Job that is not ready is first looked into after firstInquiry, and then less and less often.
	firstInquiry = 2 * time.Second
	lastInquiry  = 30 * time.Second
	// inquiriesAtOnce bounds the Jobs that are looked into at a time. Those of a large set usually wait alike.
	inquiriesAtOnce = 3
)

// An inquiry finds out why a job's batch Jobs wait. Their own status does not say, and their
// pods are not watched.
type inquiry struct {
	// since is when a Job was first seen to wait, or zero if none does. Next is when to ask again.
	since, next time.Time
	// child is the Job that why is about.
	child types.UID
	why   string
}

// wait is the time until the next question, or zero for never.
func (i inquiry) wait(now time.Time) time.Duration {
	if i.since.IsZero() {
		return 0
	}
	return max(i.next.Sub(now), time.Second)
}

// explainBatchJobs fills in what one of the batch Jobs among the children waits for.
func (o *observer) explainBatchJobs(ctx context.Context) {
	inquiry, now := &o.memo.inquiry, o.snapshot.Now
	waiting := o.waitingBatchJobs()
	switch {
	case len(waiting) == 0:
		inquiry.since = time.Time{}
		inquiry.why = ""
	case inquiry.since.IsZero():
		inquiry.since = now
		// After a restart of the controller, the reason in status would go until it is found again.
		if o.job.Status.Condition(status.Reconciling).Reason != status.ReasonChildWaiting {
			inquiry.next = now.Add(firstInquiry)
		}
	}
	if len(waiting) > 0 && !now.Before(inquiry.next) {
		inquiry.next = now.Add(min(max(now.Sub(inquiry.since)/2, firstInquiry), lastInquiry))
		inquiry.child, inquiry.why = o.inquire(ctx, waiting)
	}
	for _, child := range waiting {
		if child.Object.GetUID() == inquiry.child {
			child.Waiting = inquiry.why
		}
	}
}

// waitingBatchJobs lists the Jobs whose pods should be ready and are not, or should have gone and have not.
func (o *observer) waitingBatchJobs() []*jobs.Child {
	if !o.job.HasChildKind(batchKind) || o.job.Status.Finished() {
		return nil
	}
	var waiting []*jobs.Child
	for i := range o.snapshot.Children {
		child := &o.snapshot.Children[i]
		starting := !child.Ready && !child.Suspended && child.Result == nil
		stopping := child.Deleting || (child.Suspended && child.Active)
		if _, isBatch := child.Object.(*batchv1.Job); isBatch && child.Pod == nil && (starting || stopping) && !child.Gone && child.Waiting == "" {
			waiting = append(waiting, child)
		}
	}
	return waiting
}

// inquire returns the first explanation that it finds.
func (o *observer) inquire(ctx context.Context, waiting []*jobs.Child) (child types.UID, why string) {
	slices.SortFunc(waiting, func(a, b *jobs.Child) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Role, b.Role))
	})
	for _, child := range waiting[:min(len(waiting), inquiriesAtOnce)] {
		job, isJob := child.Object.(*batchv1.Job)
		if !isJob {
			continue
		}
		why, err := o.whyWaiting(ctx, job, child.Deleting || child.Suspended)
		if err != nil {
			// Nothing is decided on the answer, so the job does not stall for want of it.
			o.store.Fault(ctx, status.ReasonUnreadable, fmt.Errorf("finding out why Job %s/%s waits: %w", job.Namespace, job.Name, err))
		}
		if why != "" {
			return job.UID, why
		}
	}
	return "", ""
}

func (o *observer) whyWaiting(ctx context.Context, job *batchv1.Job, stopping bool) (string, error) {
	all, err := o.store.PodsOf(ctx, job, true)
	if err != nil {
		return "", err
	}
	slices.SortFunc(all, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	var slow *corev1.Pod
	for _, pod := range all {
		why := pods.Terminating(pod)
		if !stopping && why == "" && !pods.Terminal(pod) {
			why = pods.Waiting(pod)
		}
		if why != "" {
			return aboutPod(pod, why), nil
		}
		if why, _ := pods.SlowStart(pod, o.snapshot.Now); why != "" {
			slow = cmp.Or(slow, pod)
		}
	}
	switch {
	case stopping:
		return "", nil
	case slow != nil:
		warnings, err := o.store.Warnings(ctx, slow)
		why, _ := pods.SlowStart(slow, o.snapshot.Now, warnings...)
		return aboutPod(slow, why), err
	case job.Status.Active+job.Status.Succeeded >= ptr.Deref(job.Spec.Parallelism, 1):
		return "", nil
	}

	warnings, err := o.store.Warnings(ctx, job)
	warnings = slices.DeleteFunc(warnings, func(event corev1.Event) bool { return event.Reason != "FailedCreate" })
	if len(warnings) == 0 {
		return "", err
	}
	latest := slices.MaxFunc(warnings, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return text.Quote(latest.Reason, latest.Message), nil
}

func aboutPod(pod *corev1.Pod, why string) string {
	if pod.Spec.NodeName == "" {
		return "pod " + pod.Name + ": " + why
	}
	return "pod " + pod.Name + " on node " + pod.Spec.NodeName + ": " + why
}
