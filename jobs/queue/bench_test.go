package queue_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
)

// grantedPods are the running pods that a job's grant leads to.
func grantedPods(job jobs.Job) (pods []*corev1.Pod) {
	for _, p := range job.Status.Grant.Placements {
		for index := range p.Indexes.All() {
			pod := jobstest.NewPod(job, p.Role, index).Ready().Pod
			pod.Spec.NodeName = p.Node
			pods = append(pods, pod)
		}
	}
	return pods
}

// BenchmarkDecide has 5,000 nodes of 4 GPUs in 10 pools, and 1,000 jobs of 2 to 64
// workers, a third of them tied to a pool, which ask for a tenth more than there is.
func BenchmarkDecide(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	cold := queue.Snapshot{Now: jobstest.Epoch()}
	for i := range 5000 {
		node := fixture.Node(fmt.Sprint("node-", i), "cpu", "32", "memory", "256Gi", fixture.GPU, "4")
		node.Labels["pool"] = fmt.Sprint(i % 10)
		cold.Nodes = append(cold.Nodes, node)
	}
	for i := range 1000 {
		n := int32(2) << random.IntN(6)
		job := training(fmt.Sprint("job-", i), n/2, n, 2*n)
		if i%3 == 0 {
			job.Roles[1].Template.Spec.NodeSelector = map[string]string{"pool": fmt.Sprint(random.IntN(10))}
		}
		cold.Jobs = append(cold.Jobs, job)
	}

	busy := queue.Snapshot{Now: cold.Now.Add(time.Minute), Nodes: cold.Nodes}
	byName := map[string]jobs.Job{}
	for _, job := range cold.Jobs {
		byName[job.Owner.Name] = job
	}
	for _, decision := range queue.Decide(cold, queue.Options{}).Decisions {
		job := byName[decision.Owner.Name]
		job.Status.Grant = decision.Grant
		busy.Jobs, busy.Pods = append(busy.Jobs, job), append(busy.Pods, grantedPods(job)...)
	}

	for name, snapshot := range map[string]queue.Snapshot{"all-new": cold, "full-and-starving": busy} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				queue.Decide(snapshot, queue.Options{})
			}
			b.ReportMetric(float64(len(snapshot.Pods)), "pods")
		})
	}
}
