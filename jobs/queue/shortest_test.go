package queue_test

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

func shortestFirst(gpus ...int) *Cluster {
	return NewCluster(Options{Queue: &queue.Options{Policy: queue.ShortestFirst}, Nodes: gpuNodes(gpus...), Priorities: map[string]int32{"high": 100}})
}

func scheduled(job jobs.Job, policy jobs.SchedulingPolicy) jobs.Job {
	job.Policy.SchedulingPolicy = &policy
	return job
}

func preemptible(job jobs.Job) jobs.Job {
	return scheduled(job, jobs.SchedulingPolicy{Preemptible: true})
}

func important(job jobs.Job) jobs.Job {
	return scheduled(job, jobs.SchedulingPolicy{PriorityClass: "high"})
}

func withDeadline(job jobs.Job, seconds int64) jobs.Job {
	job.Policy.ActiveDeadlineSeconds = &seconds
	return job
}

// reporting is a job whose progress reaches its status.
func reporting(job jobs.Job) jobs.Job {
	job.Policy.ProgressDeadlineSeconds = ptr.To[int64](100_000)
	for _, role := range job.Roles {
		role.Template.Spec.Containers[0].Command = []string{"train"}
	}
	return job
}

func TestPriorityComesFirst(t *testing.T) {
	runs := submit(t, shortestFirst(4), rigid("holder", 4), rigid("early", 1), important(rigid("important", 4)))
	do(t, runs[0], Finish())
	want(t, runs[1:], "", "0-3@a")
}

func TestOnlyAJobThatAllowsItIsPreempted(t *testing.T) {
	c := shortestFirst(2, 2)
	runs := submit(t, c, rigid("firm", 2), preemptible(rigid("yielding", 2)))
	do(t, runs[0], Wait(time.Hour))
	runs = append(runs, submit(t, c, important(rigid("first", 2)), important(rigid("second", 2)))...)
	do(t, runs[1], Wait(time.Minute), Want(status.Reconciling, "preempted"), WantChildren(), WantCounts(0, 0))
	want(t, runs, "0-1@a", "", "0-1@b", "")
}

func TestAJobWithLittleServiceOvertakesOneWithMuch(t *testing.T) {
	c := shortestFirst(2)
	runs := submit(t, c, preemptible(rigid("old", 2)))
	do(t, runs[0], Wait(2*time.Hour))
	runs = append(runs, submit(t, c, rigid("new", 2))...)
	do(t, runs[0], Wait(time.Minute))
	want(t, runs, "", "0-1@a")
	do(t, runs[1], Finish())
	do(t, runs[0], Start(), Want(status.Running), WantCounts(0, 0))
}

func TestAJobWithLittleLeftIsNotPreempted(t *testing.T) {
	c := shortestFirst(2)
	runs := submit(t, c, preemptible(reporting(rigid("old", 2))))
	do(t, runs[0], Wait(2*time.Hour), Progress("worker-0", 98, 100), Wait(time.Second))
	runs = append(runs, submit(t, c, rigid("new", 2))...)
	do(t, runs[0], Wait(time.Minute))
	want(t, runs, "0-1@a", "")
}

func TestDeadlinesStandStillWhileAJobWaitsAgain(t *testing.T) {
	c := shortestFirst(2)
	patient := submit(t, c, withDeadline(preemptible(rigid("patient", 2)), 3600))[0]
	do(t, patient, Wait(50*time.Minute))
	other := submit(t, c, important(rigid("other", 2)))[0]
	do(t, patient, Wait(3*time.Hour), Want(status.Reconciling, queue.ReasonQueued))
	do(t, other, Finish())
	do(t, patient, Start(), Wait(9*time.Minute), Want(status.Running))
	do(t, patient, Wait(2*time.Minute), Want(status.Failed, status.ReasonDeadlineExceeded))
}

func TestBackfillAroundAReservation(t *testing.T) {
	c := shortestFirst(4)
	runs := submit(t, c, withDeadline(rigid("holder", 1), 3600), important(rigid("large", 4)),
		rigid("endless", 1), withDeadline(rigid("long", 1), 4000), withDeadline(rigid("short", 1), 600), preemptible(rigid("yielding", 1)))
	want(t, runs, "0@a", "", "", "", "0@a", "0@a")
	do(t, runs[4], Finish())
	do(t, runs[0], Wait(10*time.Minute), Finish(), Wait(2*time.Second))
	want(t, []*Run{runs[1], runs[5]}, "0-3@a", "")
}

// Small jobs arrive without a pause, so the cluster is never empty by itself.
func TestALargeJobDoesNotStarve(t *testing.T) {
	c := NewCluster(Options{Queue: &queue.Options{Policy: queue.ShortestFirst, StarveAfter: time.Hour}, Nodes: gpuNodes(4)})
	small := submit(t, c, rigid("small", 1))[0]
	large := submit(t, c, rigid("large", 4))[0]
	for i := 0; large.Status().Grant.AdmitTime == nil; i++ {
		if c.Now().Sub(Epoch()) > 80*time.Minute {
			t.Fatalf("the large job still waits\n%s", c.Timeline())
		}
		do(t, small, Wait(10*time.Minute))
		next := submit(t, c, rigid(fmt.Sprint("small-", i), 1))[0]
		do(t, small, Finish())
		small = next
	}
	if waited := c.Now().Sub(Epoch()); waited < time.Hour {
		t.Errorf("it held the small jobs back after only %v", waited)
	}
}

func TestAJobKeepsOnlyTheSizeThatItGainsFrom(t *testing.T) {
	speeds := map[string]func(workers int) int64{
		"scales": func(workers int) int64 { return int64(100 * workers) },
		"peaks":  func(workers int) int64 { return int64(100*min(workers, 4) - 30*max(workers-4, 0)) },
	}
	sizes := map[string]int{}
	for name, stepsPerMinute := range speeds {
		run := submit(t, shortestFirst(16), reporting(training(name, 1, 4, 16)))[0]
		var step int64
		for range 30 {
			sizes[name] = len(run.Children()) - 1
			step += stepsPerMinute(sizes[name])
			do(t, run, Start(), Wait(time.Minute), Progress("worker-0", step, 1_000_000))
		}
	}
	if sizes["scales"] < 12 || sizes["peaks"] > 5 {
		t.Errorf("the sizes are %v", sizes)
	}
}

func TestNoJobIsResizedJustBeforeItsEnd(t *testing.T) {
	for total, placement := range map[int64]string{101: "0-1@a", 1000: "0-3@a"} {
		runs := submit(t, shortestFirst(4), rigid("holder", 2), reporting(training("elastic", 2, 4, 4)))
		do(t, runs[1], Wait(time.Hour), Progress("worker-0", 100, total), Wait(time.Second))
		do(t, runs[0], Finish(), Wait(2*time.Minute))
		want(t, runs[1:], placement)
	}
}

func TestAScatteredJobIsGathered(t *testing.T) {
	runs := submit(t, shortestFirst(4, 4), onNode("a", rigid("x", 2)), onNode("b", rigid("y", 2)), training("elastic", 2, 4, 4))
	want(t, runs[2:], "0-1@a 2-3@b")
	do(t, runs[0], Wait(time.Hour), Finish(), Wait(2*time.Minute))
	want(t, runs[2:], "0-3@a")
}
