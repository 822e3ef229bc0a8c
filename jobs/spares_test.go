package jobs_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jax"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/jobs/xgboost"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

// twoAndASpare is the workers of a world of two.
func twoAndASpare() Specs {
	workers := commanded(3)
	workers.Spares = 1
	return Specs{"Worker": workers}
}

func torchWithSpare(runPolicy jobs.RunPolicy) jobs.Job {
	return (&pytorch.Spec{RunPolicy: runPolicy, ReplicaSpecs: twoAndASpare()}).Job(pytorch.Options{})
}

func wantOrdered(child, variable, value string) Step {
	return holds(child+" to have "+variable+"="+value, func(r *Run) bool {
		order, _ := protocol.OrderIn(r.Pod(child).Annotations)
		return order.Variables[variable] == value
	})
}

func TestSpares(t *testing.T) {
	running := Want(status.Running)
	swapped := steps{running, WantRanks("worker-2", "worker-1"), wantOrdered("worker-1", "MASTER_ADDR", "j-worker-2"), wantOrdered("worker-2", "RANK", "0")}
	isLeader := func(child string, want bool) Step {
		return holds("the right leader", func(r *Run) bool { return (r.Pod(child).Labels["training.kubeflow.org/job-role"] != "") == want })
	}
	for name, scenario := range map[string]steps{
		"the world is without them":       {WantRanks("worker-0", "worker-1"), wantOrdered("worker-1", "WORLD_SIZE", "2"), Finish(), Want(status.Succeeded), WantChildren("worker-0", "worker-1")},
		"one takes rank 0":                append(steps{Preempt("worker-0"), WantCounts(0, 1), isLeader("worker-2", true), isLeader("worker-0", false)}, swapped...),
		"the replacement is the next one": {Preempt("worker-0"), Start(), Wait(time.Hour), Preempt("worker-1"), running, WantRanks("worker-2", "worker-0"), Finish(), Want(status.Succeeded)},
		"a crash moves no rank":           {Exit("worker-0", 1), running, WantRanks("worker-0", "worker-1"), WantKept("worker-0", "worker-1", "worker-2")},
		"its own loss is no incident":     {Preempt("worker-2"), running, WantCounts(0, 0), WantKept(), WantAttempt("worker-2", 1)},
		"with none left the job waits":    {Preempt("worker-2"), Preempt("worker-0"), Want(status.Restarting), Start(), running, WantRanks("worker-0", "worker-1")},
		"a silent one is passed over":     {Silence("worker-2"), Preempt("worker-0"), Wait(3 * time.Second), Start(), running, WantRanks("worker-0", "worker-1")},
		"a dead one holds nothing up":     {PowerOff("worker-2"), Exit("worker-0", 1), Wait(time.Second), running, WantRanks("worker-0", "worker-1")},
		"an unhealthy device":             append(steps{BreakDevice("worker-0"), WantCounts(0, 1), wantIncident("DeviceUnhealthy", `"blamesNode":true`)}, swapped...),
		"a suspension begins anew":        {Preempt("worker-0"), Suspend(), Resume(), Start(), running, WantRanks("worker-0", "worker-1")},
		"a new size restarts the world":   {Scale("Worker", 4), Start(), running, WantCounts(0, 0), wantOrdered("worker-0", "WORLD_SIZE", "3"), WantRanks("worker-0", "worker-1", "worker-2")},
	} {
		t.Run(name, func(t *testing.T) {
			Play(t, torchWithSpare(inPlace), append(steps{Wait(time.Minute), running}, scenario...)...)
		})
	}
}

func TestASpareNeitherHangsNorHidesAHang(t *testing.T) {
	runPolicy := inPlace
	runPolicy.ProgressDeadlineSeconds = ptr.To[int64](60)
	Play(t, torchWithSpare(runPolicy), Wait(time.Hour), WantCounts(0, 0), Stuck("worker-1"), Wait(61*time.Second), WantCounts(1, 0), WantCulprit("worker-1"))
}

func TestSparesUnderJAXAndMPI(t *testing.T) {
	Play(t, (&jax.Spec{RunPolicy: inPlace, ReplicaSpecs: twoAndASpare()}).Job(), Preempt("worker-0"), Want(status.Running),
		wantOrdered("worker-1", "COORDINATOR_ADDRESS", "j-worker-2.j"), wantOrdered("worker-2", "PROCESS_ID", "0"), wantOrdered("worker-2", "NUM_PROCESSES", "2"))

	specs := twoAndASpare()
	specs["Launcher"] = commanded(1)
	run := Play(t, (&mpi.Spec{RunPolicy: inPlace, ReplicaSpecs: specs}).Job(mpi.Options{}), Preempt("worker-0"), Want(status.Running))
	var hostfile string
	for _, object := range run.Objects() {
		if files, is := object.(*corev1.ConfigMap); is {
			hostfile = files.Data["hostfile"]
		}
	}
	if hostfile != "j-worker-2 slots=1\nj-worker-1 slots=1\n" {
		t.Errorf("the hostfile is %q", hostfile)
	}
	if err := run.Do(wantOrdered("launcher", protocol.AwaitedVariable, protocol.Digest(hostfile)+" /etc/mpi/hostfile")); err != nil {
		t.Error(err)
	}
}

func TestAFailedStartCheckIsTheNodesDisruption(t *testing.T) {
	runPolicy := inPlace
	runPolicy.StartCheck = &jobs.StartCheck{Command: []string{"check-gpus"}}
	badNodes := func(n int) Step {
		return holds("bad nodes", func(r *Run) bool { return len(r.Status().BadNodes) == n })
	}
	Play(t, torchWithSpare(runPolicy), FailStartCheck("worker-2"), WantCounts(0, 0), badNodes(1), Start(),
		FailStartCheck("worker-1"), WantCounts(0, 1), wantIncident("StartCheckFailed"), badNodes(2), WantRanks("worker-0", "worker-2"))
}

func TestMistakesInSparesAndStarts(t *testing.T) {
	all := torchWithSpare(inPlace)
	all.Roles[0].Spares = 3
	fixed := twoAndASpare()
	fixed["Worker"].Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "MASTER_ADDR", Value: "j-worker-0"}}
	master := twoAndASpare()
	master["Master"] = commanded(1)
	for want, job := range map[string]jobs.Job{
		"tfReplicaSpecs[Worker].spares: Forbidden":      (&tensorflow.Spec{RunPolicy: inPlace, ReplicaSpecs: twoAndASpare()}).Job(),
		"xgbReplicaSpecs[Worker].spares: Forbidden":     (&xgboost.Spec{RunPolicy: inPlace, ReplicaSpecs: master}).Job(),
		"pytorchReplicaSpecs[Worker].spares: Forbidden": (&pytorch.Spec{RunPolicy: inPlace, ReplicaSpecs: twoAndASpare(), ElasticPolicy: &pytorch.ElasticPolicy{}}).Job(pytorch.Options{}),
		"needs spec.runPolicy.restartInPlace":           torchWithSpare(jobs.RunPolicy{}),
		"sets MASTER_ADDR":                              (&pytorch.Spec{RunPolicy: inPlace, ReplicaSpecs: fixed}).Job(pytorch.Options{}),
		"must be between 0 and 2":                       all,
		"warmStart: Forbidden":                          supervised(jobs.RunPolicy{WarmStart: true}),
		"startCheck.command: Invalid":                   supervised(jobs.RunPolicy{StartCheck: &jobs.StartCheck{}}),
	} {
		job.Owner = Owner()
		if errs := jobs.Validate(job); len(errs) == 0 || !strings.Contains(errs.ToAggregate().Error(), want) {
			t.Errorf("want %q, got %v", want, errs)
		}
	}
}

func TestTheQueuePlacesASpareOffABadNode(t *testing.T) {
	runPolicy := inPlace
	runPolicy.StartCheck = &jobs.StartCheck{Command: []string{"check-gpus"}}
	failCheck := steps{FailStartCheck("worker-2"), Wait(10 * time.Minute), Start()}
	for name, trouble := range map[string]steps{
		"that has died":              {PowerOff("worker-2"), Wait(time.Hour), Start()},
		"that fails its check twice": append(failCheck, failCheck...),
	} {
		t.Run(name, func(t *testing.T) {
			specs := Specs{"Worker": fixture.Limited(twoAndASpare()["Worker"], fixture.GPU, "1")}
			options := Options{Queue: &queue.Options{}}
			for _, node := range []string{"a", "b", "c", "d"} {
				options.Nodes = append(options.Nodes, fixture.Node(node, fixture.GPU, "1"))
			}
			run := NewCluster(options).Submit((&pytorch.Spec{RunPolicy: runPolicy, ReplicaSpecs: specs}).Job(pytorch.Options{}))
			moved := holds("the spare on the free node", func(r *Run) bool { return r.Pod("worker-2") != nil && r.Pod("worker-2").Spec.NodeName == "d" })
			if err := run.Do(slices.Concat(steps{Start()}, trouble, steps{moved, WantCounts(0, 0)})...); err != nil {
				t.Error(err)
			}
		})
	}
}
