package supervisor

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// Supervise is [Hub.Direct] for a job that [jobs.Decide] runs. It gives the orders that the job's stored
// status calls for, and returns the snapshot's children with their Process. Call it on each snapshot; package
// driver does. The Hub calls changed when the job needs a pass. For a job that has been deleted, call it
// once with an empty snapshot.
func (h *Hub) Supervise(job jobs.Job, snapshot jobs.Snapshot, changed func()) []jobs.Child {
	directed := Job{Secret: secretOf(job), Changed: changed}
	if secret, found := (jobs.Topology{Objects: snapshot.Objects}).Object(secretKind, directed.Secret.Name).(*corev1.Secret); found {
		directed.Key = secret.Data
	}
	positions := supervisable(job, snapshot.Children)
	replicas := make([]lifecycle.Replica, len(positions))
	for i, position := range positions {
		child := &snapshot.Children[position]
		replicas[i] = lifecycle.Replica{Role: child.Role, Index: child.Index, Attempt: child.Attempt, Reading: pods.Reading{Deleting: child.Deleting}}
	}
	// A restart shows as Restarting until the job runs again, and a suspension clears that time.
	hasRun := job.Status.RunningTime != nil && !job.Status.Is(status.Restarting)
	for i, order := range lifecycle.Orders(stored.State(job.Status), replicas) {
		child := &snapshot.Children[positions[i]]
		next := Child{Object: child.Object, Pods: child.Pods, Order: order, HasRun: hasRun}
		if _, isBatch := child.Object.(*batchv1.Job); isBatch && !job.KindOf(child.Role).RunsSeveralPods() {
			next.Object = nil
			if child.Pod != nil {
				next.Object = child.Pod
			}
		}
		directed.Children = append(directed.Children, next)
	}

	processes := h.Direct(directed)
	if !slices.ContainsFunc(processes, func(process *Process) bool { return process != nil }) {
		return snapshot.Children
	}
	children := slices.Clone(snapshot.Children)
	fill := func(processes []*Process) {
		for i, process := range processes {
			children[positions[i]].Process = process
		}
	}
	fill(processes)
	if since, hung := hangsSince(job, children, snapshot.Now); hung {
		h.AskForStacks(directed.Secret, since)
		fill(h.Direct(directed))
	}
	return children
}

// supervisable lists the positions of the children that may have a supervisor to hear an order.
func supervisable(job jobs.Job, children []jobs.Child) []int {
	// Only a job that has made the Secret has supervisors. Its policy may since have been edited.
	if !slices.Contains(job.Status.ResourceKinds, "v1/Secret") {
		return nil
	}
	var positions []int
	finished := job.Status.Finished()
	for i := range children {
		child := &children[i]
		over := child.Gone || (child.Ended && finished)
		if child.Object != nil && child.Damage == "" && !child.Suspended && !over {
			positions = append(positions, i)
		}
	}
	return positions
}

// DirectPods is [Hub.Direct] for a job that [lifecycle.Step] runs. It gives the orders that the stored state
// calls for, and returns the replicas with their Process. Each pod has its replica at the same position.
// The job's Children are not read.
func (h *Hub) DirectPods(job Job, stored lifecycle.State, all []corev1.Pod, replicas []lifecycle.Replica) []lifecycle.Replica {
	job.Children = make([]Child, min(len(all), len(replicas)))
	for i, order := range lifecycle.Orders(stored, replicas[:len(job.Children)]) {
		job.Children[i] = Child{Object: &all[i], Order: order}
	}
	replicas = slices.Clone(replicas)
	for i, process := range h.Direct(job) {
		replicas[i].Process = process
	}
	return replicas
}
