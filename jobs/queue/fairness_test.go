package queue_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// poor puts a job in the namespace that the tests give a quota.
func poor(job jobs.Job) jobs.Job {
	job.Owner.Namespace = "poor"
	return job
}

func withPods(job jobs.Job, edit func(*corev1.PodSpec)) jobs.Job {
	for _, role := range job.Roles {
		edit(&role.Template.Spec)
	}
	return job
}

var unplaceable = map[string]func(*corev1.PodSpec){
	"a mistyped schedulerName": func(pod *corev1.PodSpec) { pod.SchedulerName = "vulcano" },
	"a scheduling gate":        func(pod *corev1.PodSpec) { pod.SchedulingGates = []corev1.PodSchedulingGate{{Name: "never"}} },
}

func TestAJobWhosePodsAreNeverPlacedGivesUpItsRoom(t *testing.T) {
	for name, edit := range unplaceable {
		t.Run(name, func(t *testing.T) {
			underEachPolicy(t, []int{4}, func(t *testing.T, c *Cluster) {
				idle := c.Submit(withPods(rigid("idle", 4), edit))
				do(t, idle, Wait(time.Second))
				other := c.Submit(rigid("other", 4))
				do(t, other, Wait(time.Minute), Start(), Want(status.Running))
				do(t, idle, WantChildren())
			})
		})
	}
}

func TestAJobThatWaitsForEverOnAPluginGivesUpItsRoom(t *testing.T) {
	underEachPolicy(t, []int{4}, func(t *testing.T, c *Cluster) {
		idle := rigid("idle", 4)
		idle.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
			return jobs.Wiring{Waits: []jobs.Wait{{Reason: "GangNotAdmitted"}}}, nil
		})}
		do(t, c.Submit(idle), Wait(time.Second))
		do(t, c.Submit(rigid("other", 4)), Wait(2*time.Minute), Start(), Want(status.Running))
	})
}

func TestNobodyShrinksForAJobThatMayNeverRun(t *testing.T) {
	for name, edit := range unplaceable {
		t.Run(name, func(t *testing.T) {
			underEachPolicy(t, []int{8}, func(t *testing.T, c *Cluster) {
				elastic := submit(t, c, training("elastic", 1, 8, 8))[0]
				c.Submit(withPods(rigid("idle", 7), edit))
				do(t, elastic, Wait(time.Hour), WantAttempt("worker-7", 0))
			})
		})
	}
}

func TestAnInvalidJobKeepsOnlyTheRoomOfItsPods(t *testing.T) {
	spoil := Edit(func(job *jobs.Job) { job.Policy.CleanPodPolicy = "Some" })
	mend := Edit(func(job *jobs.Job) { job.Policy.CleanPodPolicy = jobs.CleanAll })
	underEachPolicy(t, []int{4}, func(t *testing.T, c *Cluster) {
		runs := submit(t, c, rigid("invalid", 4), rigid("half", 2))
		do(t, runs[0], spoil, Wait(time.Minute), Remove("worker-2"), Remove("worker-3"), Wait(time.Minute))
		do(t, runs[1], Start(), Want(status.Running), Finish())
		do(t, runs[0], mend, Wait(time.Second), Start(), Want(status.Running), WantAttempt("worker-0", 0))

		do(t, runs[0], spoil, Remove("ps-0"), Remove("worker-0"), Remove("worker-1"), Remove("worker-2"), Remove("worker-3"), Wait(time.Minute))
		whole := submit(t, c, rigid("whole", 4))[0]
		do(t, whole, Want(status.Running), Finish())
		do(t, runs[0], mend, Wait(time.Minute), Start(), Want(status.Running))
	})
}

// hoursOf plays two days in which an endless job reports as it likes, beside one that reports nothing.
// The cluster holds one of them. It returns how long the first has run.
func hoursOf(report func(minutesRun int64) (step, total int64)) float64 {
	preemptible := func(name string) jobs.Job {
		job := rigid(name, 4)
		job.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{Preemptible: true}
		return job
	}
	snapshot := queue.Snapshot{Nodes: gpuNodes(4), Jobs: []jobs.Job{preemptible("a"), preemptible("b")}}
	reporter := &snapshot.Jobs[0].Status
	var minutesRun int64
	for minute := range 48 * 60 {
		snapshot.Now = Epoch().Add(time.Duration(minute) * time.Minute)
		if reporter.Grant != nil && reporter.Grant.AdmitTime != nil {
			minutesRun++
			step, total := report(minutesRun)
			reporter.Progress = &status.Progress{Step: step, Total: total, Time: metav1.NewTime(snapshot.Now)}
		}
		settle(&snapshot, queue.ShortestFirst)
	}
	return float64(minutesRun) / 60
}

// settle stores the grants of a few decisions in a row.
func settle(snapshot *queue.Snapshot, policy queue.Policy) {
	for range 3 {
		plan := queue.Decide(*snapshot, queue.Options{Policy: policy})
		for i := range snapshot.Jobs {
			snapshot.Jobs[i].Status.Grant = grantOf(plan, snapshot.Jobs[i].Owner.Name)
		}
	}
}

func TestReportsThatDoNotComeTrueNeitherGainNorLose(t *testing.T) {
	// Two silent jobs take ever longer turns, so one has between a quarter and three quarters at any time.
	silent := hoursOf(func(int64) (int64, int64) { return 0, 0 })
	for name, report := range map[string]func(int64) (int64, int64){
		"always nearly done":         func(int64) (int64, int64) { return 999, 1000 },
		"ever nearer to being done":  func(minutes int64) (int64, int64) { return minutes * 100, minutes*100 + 1 },
		"a bar for each hour":        func(minutes int64) (int64, int64) { return minutes%60 + 1, 60 },
		"a bar for each ten minutes": func(minutes int64) (int64, int64) { return minutes%10 + 1, 10 },
	} {
		t.Run(name, func(t *testing.T) {
			hours := hoursOf(report)
			if t.Logf("%.0f hours of 48, against %.0f with no reports", hours, silent); hours < 14 || hours > 34 {
				t.Error("that is no fair share")
			}
		})
	}
}
