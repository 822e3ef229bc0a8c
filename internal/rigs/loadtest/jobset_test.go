//go:build load

package loadtest

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// jobSet spells out what JobSet's webhook would default, since none runs here.
const jobSet = `{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, metadata: {name: set}, spec: {
  network: {enableDNSHostnames: true, publishNotReadyAddresses: true}, successPolicy: {operator: All},
  startupPolicy: {startupPolicyOrder: AnyOrder}, failurePolicy: {maxRestarts: 1},
  replicatedJobs: [{name: workers, replicas: 1000, template: {spec: {completionMode: Indexed, parallelism: 1, completions: 1, backoffLimit: 0,
    template: {spec: {restartPolicy: Never, containers: [{name: main, image: trainer}]}}}}}]}}`

// BenchmarkJobSet times the creation of 1,000 batch Jobs, and then their replacement after one fails.
// No Job controller runs, so there are no pods.
func BenchmarkJobSet(b *testing.B) {
	const jobs = 1000
	b.Run("floor", func(b *testing.B) {
		bench := newBench(b)
		created := bench.watchJobs()
		job := &batchv1.Job{ObjectMeta: barePod().ObjectMeta, Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: barePod().Spec}}}
		job.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
		start := time.Now()
		bench.createCopies(jobs, job)
		bench.await(created, jobs)
		b.ReportMetric(time.Since(start).Seconds(), "s-create")
	})
	b.Run("operator", func(b *testing.B) {
		bench := newBench(b)
		bench.RunGarbageCollector(b)
		bench.operate()
		created := bench.watchJobs()
		cpu, start := bench.cpuSeconds(), time.Now()
		bench.createCopies(1, bench.parse(jobSet))
		first := bench.await(created, jobs)[0]
		b.ReportMetric(time.Since(start).Seconds(), "s-create")
		bench.awaitRest()
		writes := bench.writes("")
		b.ReportMetric(writes, "writes-create")

		start = time.Now()
		bench.failJob(first.(*batchv1.Job).DeepCopy())
		bench.await(created, jobs)
		b.ReportMetric(time.Since(start).Seconds(), "s-restart")
		bench.awaitRest()
		peak, _ := bench.memory()
		b.ReportMetric(bench.writes("")-writes, "writes-restart")
		b.ReportMetric(bench.cpuSeconds()-cpu, "cpu-s")
		b.ReportMetric(peak, "peak-MiB")
	})
}

func (b *bench) failJob(job *batchv1.Job) {
	now := metav1.Now()
	job.ResourceVersion = ""
	job.Status = batchv1.JobStatus{StartTime: &now, Failed: 1}
	for _, kind := range []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed} {
		condition := batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue, Reason: batchv1.JobReasonBackoffLimitExceeded, LastTransitionTime: now}
		job.Status.Conditions = append(job.Status.Conditions, condition)
	}
	must(b, b.Status().Update(b.Context(), job))
}
