//go:build load

package loadtest

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func torchJob(pods int) string {
	return fmt.Sprintf(`{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {name: torch}, spec: {pytorchReplicaSpecs: {
  Master: {replicas: 1, restartPolicy: Never, template: {spec: {containers: [{name: pytorch, image: trainer}]}}},
  Worker: {replicas: %d, restartPolicy: Never, template: {spec: {containers: [{name: pytorch, image: trainer}]}}}}}}`, pods-1)
}

func barePod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "bare"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "trainer"}}},
	}
}

// BenchmarkPods times the creation of pods while kubelets start them. The floor is
// the time for as many bare pods. The writes and the CPU are counted until all run.
func BenchmarkPods(b *testing.B) {
	for _, pods := range []int{1000, 10_000} {
		b.Run(fmt.Sprintf("%d/floor", pods), func(b *testing.B) {
			bench := newBench(b)
			created, _ := bench.runKubelets()
			start := time.Now()
			bench.createCopies(pods, barePod())
			bench.await(created, pods)
			b.ReportMetric(time.Since(start).Seconds(), "s")
		})
		b.Run(fmt.Sprintf("%d/one-job", pods), func(b *testing.B) { newBench(b).createPods(1, pods) })
		b.Run(fmt.Sprintf("%d/jobs-of-ten", pods), func(b *testing.B) { newBench(b).createPods(pods/10, 10) })
	}
}

func (b *bench) createPods(jobs, podsEach int) {
	b.operate()
	created, started := b.runKubelets()
	cpu, writes, start := b.cpuSeconds(), b.writes(""), time.Now()
	b.createCopies(jobs, b.parse(torchJob(podsEach)))
	b.await(created, jobs*podsEach)
	b.ReportMetric(time.Since(start).Seconds(), "s")
	started.Wait()
	b.awaitRest()
	peak, _ := b.memory()
	b.ReportMetric(b.cpuSeconds()-cpu, "cpu-s")
	b.ReportMetric(b.writes("")-writes, "writes")
	b.ReportMetric(peak, "peak-MiB")
}

// BenchmarkSlowStart counts the writes to ConfigMaps and status while 500 MPI workers become ready, ten a second.
func BenchmarkSlowStart(b *testing.B) {
	const workers = 500
	bench := newBench(b)
	bench.operate()
	created := bench.watchPods()
	bench.createCopies(1, bench.parse(fmt.Sprintf(`{apiVersion: kubeflow.org/v1, kind: MPIJob, metadata: {name: mpi}, spec: {mpiReplicaSpecs: {
  Launcher: {replicas: 1, template: {spec: {containers: [{name: mpi, image: trainer, command: [mpirun]}]}}},
  Worker: {replicas: %d, template: {spec: {containers: [{name: mpi, image: trainer}]}}}}}}`, workers)))
	pace := time.NewTicker(100 * time.Millisecond)
	defer pace.Stop()
	for _, pod := range bench.await(created, workers) {
		<-pace.C
		bench.makeReady(b.Context(), pod)
	}
	ready := time.Now()
	bench.await(created, 1)
	b.ReportMetric(time.Since(ready).Seconds(), "s-to-launcher")
	bench.awaitRest()
	b.ReportMetric(bench.writes("configmaps")+bench.writes("mpijobs"), "writes")
}
