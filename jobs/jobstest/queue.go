package jobstest

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
)

// runQueue makes one pass of the queue. Like the driver's, it reads jobs live and pods from a cache.
func (c *Cluster) runQueue() error {
	c.queueDue, c.queueWakesAt = false, time.Time{}
	snapshot := queue.Snapshot{Now: c.clock.now, Priorities: c.opts.Priorities}
	for _, node := range c.opts.Nodes {
		snapshot.Nodes = append(snapshot.Nodes, c.asReported(node))
	}
	for _, r := range c.objects {
		if quota, isQuota := r.object.(*corev1.ResourceQuota); isQuota {
			snapshot.Quotas = append(snapshot.Quotas, quota)
		}
	}
	stores := map[jobs.Owner]*store{}
	for _, run := range c.runs {
		if run.gone {
			continue
		}
		s := &store{Cluster: c, run: run, seen: run.version}
		snapshot.Jobs, stores[run.job.Owner] = append(snapshot.Jobs, run.job), s
		children, err := s.List(context.Background(), run.job.ChildKind().Kind, false)
		if err != nil {
			return err
		}
		for _, child := range children {
			switch child := child.(type) {
			case *corev1.Pod:
				snapshot.Pods = append(snapshot.Pods, child)
			case *unstructured.Unstructured:
				snapshot.SharePods = append(snapshot.SharePods, child)
			}
		}
	}

	plan := queue.Decide(snapshot, *c.opts.Queue)
	if plan.RequeueAfter > 0 {
		c.queueWakesAt = c.clock.now.Add(plan.RequeueAfter)
	}
	for _, decision := range plan.Decisions {
		if !decision.Changed {
			continue
		}
		s := stores[decision.Owner]
		next := s.seen.job.Status
		next.Grant = decision.Grant
		if _, err := s.WriteStatus(context.Background(), next); err != nil {
			return err
		}
	}
	return nil
}
