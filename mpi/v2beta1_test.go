package mpi_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

var asMPIOperator = mpi.Options{V2beta1: true, MPIOperatorLabels: true}

func TestPodsAreAsMPIOperatorMakesThem(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{SlotsPerWorker: ptr.To[int32](4), RunLauncherAsWorker: true})
	spec.ReplicaSpecs["Worker"] = onHostNetwork(spec.ReplicaSpecs["Worker"])
	run := Play(t, spec.Job(asMPIOperator))
	fixture.WantEnv(t, run.Pod("launcher").Spec.Containers[0], map[string]string{"K_MPI_JOB_ROLE": "launcher", "OMPI_MCA_orte_set_default_slots": "4"})
	worker := run.Pod("worker-0")
	fixture.WantEnv(t, worker.Spec.Containers[0], map[string]string{"K_MPI_JOB_ROLE": "worker"})
	for key, want := range map[string]string{"operator-name": "mpi-operator", "job-role": "worker", "replica-index": "1"} {
		if got := worker.Labels["training.kubeflow.org/"+key]; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if worker.Spec.DNSPolicy != corev1.DNSClusterFirstWithHostNet {
		t.Errorf("the DNS policy is %q", worker.Spec.DNSPolicy)
	}
}

func onHostNetwork(role jobs.ReplicaSpec) jobs.ReplicaSpec {
	role.Template.Spec.HostNetwork = true
	return role
}

func TestALauncherIsRetriedSixTimes(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{})
	spec.ReplicaSpecs["Launcher"] = Replicas(1, jobs.RestartNever)
	var steps []Step
	for range 6 {
		steps = append(steps, Exit("launcher", 1), Wait(10*time.Minute), Start(), Want(status.Running))
	}
	Play(t, spec.Job(asMPIOperator), append(steps, Exit("launcher", 1), Want(status.Failed, status.ReasonBackoffLimitExceeded))...)
}

func TestSettingsThatHarmSomeOpenMPIAreSetOnlyAtNeed(t *testing.T) {
	launcherOf := func(name string, command ...string) corev1.Container {
		spec := withWorkers(1, mpi.Spec{})
		spec.ReplicaSpecs["Launcher"].Template.Spec.Containers[0].Command = command
		job := spec.Job(mpi.Options{})
		job.Owner = Owner()
		job.Owner.Name = name
		return Play(t, job).Pod("launcher").Spec.Containers[0]
	}
	const binding = "PRTE_MCA_hwloc_default_binding_policy"
	fixture.WantEnv(t, launcherOf("j", "mpirun"), map[string]string{"OMPI_MCA_regx": "", binding: "none"})
	fixture.WantEnv(t, launcherOf(strings.Repeat("n", 45), "mpirun", "--map-by", "slot:PE=2"), map[string]string{"OMPI_MCA_regx": "naive", binding: ""})
}

func TestAnExecWorkerWithOnlyArgumentsIdles(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{})
	spec.ReplicaSpecs["Worker"].Template.Spec.Containers[0].Args = []string{"python", "train.py"}
	if got := Play(t, spec.Job(mpi.Options{})).Pod("worker-0").Spec.Containers[0]; got.Args != nil || got.Command == nil {
		t.Errorf("it runs %q %q", got.Command, got.Args)
	}
}

func TestWorkersWithNoNumberAreWarnedOf(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{})
	spec.ReplicaSpecs["Worker"] = jobs.ReplicaSpec{Template: spec.ReplicaSpecs["Worker"].Template}
	if events := fmt.Sprint(Play(t, spec.Job(asMPIOperator), WantChildren("launcher")).Events()); !strings.Contains(events, "the job has no workers") {
		t.Errorf("got %s", events)
	}
}
