// Package table_test shows a user's test of status logic, which needs no cluster.
package table_test

import (
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

func TestStatus(t *testing.T) {
	spec := pytorch.Spec{
		ReplicaSpecs: Specs{"Master": Replicas(1, jobs.RestartExitCode), "Worker": Replicas(2, jobs.RestartExitCode)},
		RunPolicy:    jobs.RunPolicy{BackoffLimit: ptr.To[int32](1), ActiveDeadlineSeconds: ptr.To[int64](3600), CleanPodPolicy: jobs.CleanRunning},
	}
	for name, steps := range map[string][]Step{
		"all are ready":                 {Want(status.Running)},
		"the master finishes":           {Exit("master-0", 0), Want(status.Succeeded)},
		"a worker finishes":             {Exit("worker-0", 0), Want(status.Running)},
		"worker 1 exits 137":            {Exit("worker-1", 137), Want(status.Restarting)},
		"its replacement starts":        {Exit("worker-1", 137), Start(), Want(status.Running)},
		"worker 1 exits 1":              {Exit("worker-1", 1), Want(status.Failed, "worker-1", "code 1")},
		"out of memory is retried":      {OutOfMemory("worker-0"), Want(status.Restarting, "OOMKilled")},
		"two failures pass the limit":   {Exit("worker-0", 137), Exit("worker-1", 137), Want(status.Failed, "BackoffLimit")},
		"preemption is free":            {Preempt("worker-0"), Preempt("worker-1"), WantCounts(0, 2)},
		"a repeat waits":                {Preempt("worker-0"), Preempt("worker-0"), Want(status.Reconciling, "BackingOff")},
		"a lost pod is replaced":        {Remove("master-0"), WantAttempt("master-0", 1)},
		"a finished worker is not":      {Exit("worker-0", 0), Remove("worker-0"), WantChildren("master-0", "worker-1")},
		"success wins a tie":            {Together(Exit("worker-0", 1), Exit("master-0", 0)), Want(status.Succeeded)},
		"an outcome is final":           {Exit("worker-0", 1), Suspend(), Want(status.Failed)},
		"the deadline passes":           {Wait(time.Hour), Want(status.Failed, "DeadlineExceeded")},
		"not while it is suspended":     {Suspend(), Wait(2 * time.Hour), Want(status.Suspended)},
		"it resumes":                    {Suspend(), Resume(), Start(), Want(status.Running)},
		"running pods are cleaned up":   {Exit("master-0", 0), WantChildren("master-0")},
		"a bad image is quoted":         {Remove("worker-0"), Block("worker-0", "ErrImagePull"), Want(status.Reconciling, "ErrImagePull")},
		"a bad edit stalls and no more": {Scale("Worker", -1), Want(status.Stalled), Want(status.Running)},
	} {
		t.Run(name, func(t *testing.T) { Play(t, spec.Job(pytorch.Options{}), steps...) })
	}
}
