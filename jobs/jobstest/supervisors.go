package jobstest

import (
	"context"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// supervisorOptions are those of a job that names no supervisor.
var supervisorOptions = supervisor.Options{Image: "jobkit-supervisor", URL: "http://operator:8082"}

// isAlive reports whether a child has processes that a supervisor could stop.
func (r *record) isAlive() bool {
	return r.process != nil && !r.ended() && r.process.isAlive()
}

// startSupervisor is called when a child's containers start.
func (c *Cluster) startSupervisor(r *record) {
	if !supervisor.IsWrapped(&r.pod.Spec) {
		return
	}
	c.revision++
	p := newProcess(&r.pod.Spec, c.revision)
	if r.process != nil {
		p.order.Attempt = r.process.order.Attempt
	}
	p.rank = r.firstRank() + r.Index
	r.process = p
	r.run.supervised = true
	c.readOrderFile(r)
}

// firstRank is the number of ranks in the roles before a child's.
func (r *record) firstRank() (rank int32) {
	for _, role := range r.run.job.Roles[:min(max(r.position, 0), len(r.run.job.Roles))] {
		rank += role.Replicas - role.Spares
	}
	return rank
}

func (c *Cluster) readOrderFile(r *record) {
	annotations := r.object.GetAnnotations()
	if _, isBatch := r.object.(*batchv1.Job); isBatch {
		annotations = r.pod.Annotations
	}
	if r.process.state != protocol.Waiting {
		return
	}
	if order, found := protocol.OrderIn(annotations); found {
		c.obey(r, order)
	}
}

// superviseAll has each supervisor of a job report and obey once, and reports whether any changed.
func (c *Cluster) superviseAll(run *Run) (changed bool) {
	if !run.supervised {
		return false
	}
	for _, r := range run.children() {
		changed = c.supervise(r) || changed
	}
	return changed
}

func (c *Cluster) supervise(r *record) (changed bool) {
	p := r.process
	if p == nil || p.silent || p.exited || r.ended() || r.pod.Status.Phase != corev1.PodRunning {
		return false
	}
	before := *p
	c.readOrderFile(r)
	if order, answered := c.post(context.Background(), r); answered {
		c.obey(r, order)
	}
	return p.state != before.state || p.order.Attempt != before.order.Attempt || p.stacksAnswer != before.stacksAnswer || r.ended()
}

func (c *Cluster) obey(r *record, order protocol.Order) {
	p := r.process
	if p.stopFor(order) && !r.ended() {
		c.noteObject(r.run, "stopped the processes of", r)
	}
	if p.state == protocol.Running && order.StacksRequest != 0 {
		p.stacksAnswer = order.StacksRequest
	}
	if order.Release && p.state == protocol.Failed {
		c.exitContainer(r, "", p.code, reasonOf(p.code))
	} else if p.startFor(order, c.clock.now) {
		if rank, err := strconv.ParseInt(order.Variables["JOB_RANK"], 10, 32); err == nil {
			p.rank = r.firstRank() + int32(rank)
		}
		c.checkStart(r)
		c.checkRanks(r)
	}
}

// holdFailure has a supervisor keep its container running, if it would, and reports whether it does.
func (c *Cluster) holdFailure(r *record, container string, code int32, reason string) bool {
	p := r.process
	if p == nil || p.exited || !p.config.Hold || p.state != protocol.Running || code == 0 || reason == rebootReason {
		return false
	}
	if r.object.GetDeletionTimestamp() != nil || (container != "" && container != p.container) {
		return false
	}
	p.fail(code, reason, c.clock.now)
	r.suffer()
	return true
}

// sayLast has a supervisor report the exit with which its container ends.
func (c *Cluster) sayLast(r *record, code int32, reason string) {
	p := r.process
	switch {
	case code == 0:
		p.state = protocol.Succeeded
	case r.object.GetDeletionTimestamp() != nil:
		p.state = protocol.Leaving
	default:
		p.fail(code, reason, c.clock.now)
	}
	c.post(context.Background(), r)
	p.exited = true
}

// post sends a report for each of a child's pods, and returns the last answer.
func (c *Cluster) post(ctx context.Context, r *record) (order protocol.Order, answered bool) {
	p := r.process
	key := c.keyOf(r)
	count := int32(1)
	if batch, isBatch := r.object.(*batchv1.Job); isBatch {
		count = ptr.Deref(batch.Spec.Completions, 1)
	}
	p.sequence++
	report := p.report(c.clock.now)
	report.Child = string(r.object.GetUID())
	report.Pod = report.Child
	report.Node = r.pod.Spec.NodeName
	for report.Index = range count {
		order, answered = p.send(ctx, c.hub, key, report)
	}
	if answered {
		r.reported = c.clock.now
	}
	return order, answered
}

// keyOf reads the Secret that a child's pod mounts, once, as its kubelet would.
func (c *Cluster) keyOf(r *record) []byte {
	if r.key != nil {
		return r.key
	}
	for _, volume := range r.pod.Spec.Volumes {
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source.Secret == nil {
				continue
			}
			if stored := c.findOther(r.object.GetNamespace(), "Secret", source.Secret.Name); stored != nil {
				if secret, typed := stored.object.(*corev1.Secret); typed && secret.Data[protocol.KeyFile] != nil {
					r.key = secret.Data[protocol.KeyFile]
				}
			}
		}
	}
	return r.key
}
