package jobs_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// settled returns a running job of n pods, listed in no order, as a cache has them.
func settled(tb testing.TB, n int32) (jobs.Job, jobs.Snapshot) {
	tb.Helper()
	job := jobstest.NewJob(jobstest.Specs{"Master": jobstest.Replicas(1, ""), "Worker": jobstest.Replicas(n-1, "")}, jobs.RunPolicy{BackoffLimit: ptr.To[int32](3)})
	snapshot := jobs.Snapshot{Now: jobstest.Epoch(), Objects: []jobs.Object{jobs.NewService(job)}}
	for _, role := range job.Roles {
		for index := range role.Replicas {
			snapshot.Children = append(snapshot.Children, jobs.ReadPod(job, jobstest.NewPod(job, role.Name, index).Ready().Pod))
		}
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(int(n), func(i, j int) {
		snapshot.Children[i], snapshot.Children[j] = snapshot.Children[j], snapshot.Children[i]
	})
	plan, err := jobs.Decide(job, snapshot)
	if job.Status = plan.Status; err != nil || !job.Status.Is(status.Running) || len(plan.Create)+len(plan.Ensure) > 0 {
		tb.Fatalf("not settled: %v, %v", err, plan.Status)
	}
	return job, snapshot
}

func BenchmarkDecideSettled(b *testing.B) {
	for _, n := range []int32{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			job, snapshot := settled(b, n)
			b.ReportAllocs()
			for b.Loop() {
				if _, err := jobs.Decide(job, snapshot); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkReadPod(b *testing.B) {
	job, snapshot := settled(b, 10)
	pod := snapshot.Children[0].Object.(*corev1.Pod)
	b.ReportAllocs()
	for b.Loop() {
		jobs.ReadPod(job, pod)
	}
}

func statusSize(t *testing.T, job jobs.Job, snapshot jobs.Snapshot) int {
	t.Helper()
	plan, err := jobs.Decide(job, snapshot)
	if err != nil || plan.NeedLive || plan.Status.Is(status.Stalled) {
		t.Fatalf("%v, %v", err, plan.Status.Conditions)
	}
	data, err := json.Marshal(plan.Status)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%d bytes", len(data))
	return len(data)
}

func TestStatusOfTheLargestJobIsStorable(t *testing.T) {
	const n = 100_000
	job := jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(n, jobs.RestartExitCode)}, jobs.RunPolicy{})
	job.NoDNS = true
	pod := jobstest.NewPod(job, "Worker", 0).Pod
	children := func(state func(c *jobs.Child)) jobs.Snapshot {
		snapshot := jobs.Snapshot{Now: jobstest.Epoch(), Children: make([]jobs.Child, n)}
		for i := range snapshot.Children {
			snapshot.Children[i] = jobs.Child{Object: pod, Role: "Worker", Index: int32(i), Ready: true, Active: true}
			state(&snapshot.Children[i])
		}
		return snapshot
	}

	random := rand.New(rand.NewPCG(2, 2))
	replaced := children(func(c *jobs.Child) {
		if random.IntN(20) == 0 {
			c.Attempt = 1 + random.Int32N(3)
		}
	})
	if size := statusSize(t, job, replaced); size > 64<<10 {
		t.Errorf("with one pod in twenty replaced, status takes %d bytes", size)
	}
	// No two neighbours share a set, so every index is written out twice.
	worst := children(func(c *jobs.Child) {
		if c.Attempt = 1 + c.Index%1000; c.Index%2 == 0 {
			c.Result = &pods.Result{Outcome: pods.Success}
		}
	})
	if size := statusSize(t, job, worst); size > 1300<<10 {
		t.Errorf("at worst, status takes %d bytes of etcd's 1.5 MiB", size)
	}
}
