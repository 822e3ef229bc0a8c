package main

import (
	"fmt"
	"math"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

const (
	// steps is the total that every job reports.
	steps = 100_000
	// reportSeconds is how often a job's status gets its progress.
	reportSeconds = 60
)

var epoch = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

func timeOf(seconds float64) time.Time { return epoch.Add(time.Duration(math.Round(seconds * 1e9))) }

// queued is package queue with its default settings. A job is one role of pods with a GPU each.
// Pods come and go at once, so the queue's grants say it all.
type queued struct {
	options
	policy   queue.Policy
	cluster  []*corev1.Node
	numbers  map[string]int
	template *corev1.PodTemplateSpec
	// described has each job that is present, with its status.
	described map[int]*jobs.Job
}

func gpus(n int) corev1.ResourceList {
	return corev1.ResourceList{"nvidia.com/gpu": *resource.NewQuantity(int64(n), resource.DecimalSI)}
}

func newQueued(o options, policy queue.Policy) *queued {
	q := &queued{options: o, policy: policy, numbers: map[string]int{}, described: map[int]*jobs.Job{}}
	for i := range o.nodes {
		name := fmt.Sprintf("node-%04d", i)
		q.numbers[name] = i
		q.cluster = append(q.cluster, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Allocatable: gpus(o.gpusPerNode)}})
	}
	q.template = &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Limits: gpus(1)}}}}}
	return q
}

func (q *queued) describe(j *job) *jobs.Job {
	name := strconv.Itoa(j.number)
	workers := jobs.Role{Name: "Worker", Replicas: int32(j.gpus), Template: q.template}
	if q.mode != rigid {
		workers.MinReplicas = int32(j.model.fewestGPUs)
		workers.MaxReplicas = int32(min(j.model.mostGPUs, q.nodes*q.gpusPerNode))
	}
	policy := jobs.RunPolicy{SchedulingPolicy: &jobs.SchedulingPolicy{Preemptible: q.preemptible}}
	if q.mode == progress {
		policy.ProgressDeadlineSeconds = ptr.To[int64](3600) // this is what has a job report
	}
	return &jobs.Job{
		Owner:  jobs.Owner{Name: name, UID: types.UID(name), Created: timeOf(j.time).Add(time.Duration(j.number))},
		Roles:  []jobs.Role{workers},
		Policy: policy,
	}
}

func (q *queued) place(now float64, present []*job) (placed [][]int, again float64) {
	again = math.Inf(1)
	byUID := map[types.UID]*jobs.Job{}
	// A pod is as its template has it.
	samples := map[types.UID]map[string]*corev1.Pod{}
	described := map[int]*jobs.Job{}
	for _, j := range present {
		d := q.described[j.number]
		if d == nil {
			d = q.describe(j)
		}
		described[j.number] = d
		byUID[d.Owner.UID] = d
		samples[d.Owner.UID] = nil
		if q.mode == progress {
			report(j, &d.Status, now)
			again = (math.Floor(now/reportSeconds) + 1) * reportSeconds
		}
	}
	q.described = described

	// Room that one decision takes from a job is granted by the next.
	var plan queue.Plan
	for round, changed := 0, true; changed && round < 10; round++ {
		snapshot := queue.Snapshot{Now: timeOf(now), Nodes: q.cluster, Samples: samples}
		for _, j := range present {
			snapshot.Jobs = append(snapshot.Jobs, *described[j.number])
		}
		plan = queue.Decide(snapshot, queue.Options{Policy: q.policy})
		changed = false
		for _, decision := range plan.Decisions {
			if decision.Changed {
				byUID[decision.Owner.UID].Status.Grant = decision.Grant
				changed = true
			}
		}
	}
	if plan.RequeueAfter > 0 {
		again = min(again, now+max(plan.RequeueAfter.Seconds(), 0.001))
	}
	for _, j := range present {
		placed = append(placed, q.nodesOf(described[j.number].Status.Grant))
	}
	return placed, again
}

// report puts a running job's progress in its status if that is due.
// So that they share decisions, all jobs report on the full minute.
func report(j *job, s *status.Job, now float64) {
	if step := int64(j.done * steps); math.Mod(now, reportSeconds) == 0 && step > 0 && (s.Progress == nil || s.Progress.Step != step) {
		s.Progress = &status.Progress{Step: step, Total: steps, Time: metav1.NewTime(timeOf(now))}
	}
}

func (q *queued) nodesOf(grant *status.Grant) []int {
	var nodes []int
	for _, placement := range grant.Placements {
		for range placement.Indexes.All() {
			nodes = append(nodes, q.numbers[placement.Node])
		}
	}
	return nodes
}
