//go:build load

package loadtest

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
)

const succeeded = `{"status": {"startTime": "2025-01-01T00:00:00Z", "completionTime": "2025-01-01T01:00:00Z",
  "replicaStatuses": {"Master": {"succeeded": 1}, "Worker": {"succeeded": 9}},
  "conditions": [{"type": "Succeeded", "status": "True", "reason": "Succeeded", "message": "it is done", "lastTransitionTime": "2025-01-01T01:00:00Z"}]}}`

// BenchmarkFinishedJobs measures what 5,000 finished jobs cost an operator that takes the flag --queue: its
// memory, and its CPU for each change to somebody else's pod. A label bears on no decision, and a new pod does.
func BenchmarkFinishedJobs(b *testing.B) {
	const jobs, changes = 5000, 100
	bench := newBench(b)
	job := bench.parse(torchJob(10))
	bench.createCopies(jobs, job)
	bench.forEach(jobs, func(i int) error {
		finished := job.DeepCopy()
		finished.SetName(fmt.Sprint(job.GetName(), i))
		return bench.Status().Patch(b.Context(), finished, client.RawPatch(types.MergePatchType, []byte(succeeded)))
	})
	must(b, bench.Create(b.Context(), fixture.Node("node", "cpu", "64")))
	bench.operate("--queue")
	peak, now := bench.memory()
	b.ReportMetric(peak, "peak-MiB")
	b.ReportMetric(now, "MiB")

	// The changes are far enough apart that none shares a decision with another.
	msForEach := func(change func(pod *corev1.Pod) error) float64 {
		before := bench.cpuSeconds()
		for i := range changes {
			pod := barePod()
			pod.Name = fmt.Sprint(pod.Name, i)
			pod.Spec.NodeName = "node"
			must(b, change(pod))
			time.Sleep(300 * time.Millisecond)
		}
		return (bench.cpuSeconds() - before) * 1000 / changes
	}
	b.ReportMetric(msForEach(func(pod *corev1.Pod) error { return bench.Create(b.Context(), pod) }), "cpu-ms/new-pod")
	b.ReportMetric(msForEach(func(pod *corev1.Pod) error {
		return bench.Patch(b.Context(), pod, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"labels": {"changed": "yes"}}}`)))
	}), "cpu-ms/update")
}
