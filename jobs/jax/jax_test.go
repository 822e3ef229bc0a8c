package jax_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jax"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestEveryContainerKnowsItsProcess(t *testing.T) {
	workers := Replicas(3, "")
	workers.Template.Spec.InitContainers = []corev1.Container{{Name: "fetch", Image: "fetch"}}
	spec := jax.Spec{ReplicaSpecs: Specs{"Worker": workers}}
	pod := Play(t, spec.Job()).Pod("worker-2").Spec
	for _, container := range []corev1.Container{pod.InitContainers[0], pod.Containers[0]} {
		fixture.WantEnv(t, container, map[string]string{"COORDINATOR_ADDRESS": "j-worker-0.j", "COORDINATOR_PORT": "6666", "NUM_PROCESSES": "3", "PROCESS_ID": "2"})
	}
}

func TestAJobNeedsAllOfItsWorkers(t *testing.T) {
	spec := jax.Spec{ReplicaSpecs: Specs{"Worker": Replicas(2, "")}}
	Play(t, spec.Job(), Exit("worker-0", 0), Want(status.Running), Exit("worker-1", 0), Want(status.Succeeded))
	Play(t, spec.Job(), Exit("worker-1", 1), Want(status.Failed))
}

func TestAReplacementKeepsItsPeersWorld(t *testing.T) {
	spec := jax.Spec{ReplicaSpecs: Specs{"Worker": Replicas(2, "")}}
	newPort := Edit(func(job *jobs.Job) {
		job.Roles[0].Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "jaxjob-port", ContainerPort: 7000}}
	})
	run := Play(t, spec.Job(), newPort, Scale("Worker", 3), Preempt("worker-1"))
	fixture.WantEnv(t, run.Pod("worker-1").Spec.Containers[0], map[string]string{"COORDINATOR_PORT": "6666", "NUM_PROCESSES": "2"})
	if !strings.Contains(fmt.Sprint(run.Events()), "the job was resized") {
		t.Error("no warning of the two sizes")
	}
}

func TestAReplacementDeclaresItsPeersPort(t *testing.T) {
	peer := corev1.Container{Env: jax.Env(jax.World{Host: "a", Port: 7000, Size: 2}, 0)}
	pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}
	err := jax.Wire(&pod, jax.Replica{World: jax.World{Host: "a", Size: 2}, Rank: 1, Peer: &peer})
	if ports := pod.Containers[0].Ports; err != nil || ports[0].ContainerPort != 7000 {
		t.Errorf("got %v, %v", ports, err)
	}
}

func TestWireNamesWhatIsWrong(t *testing.T) {
	for says, replica := range map[string]jax.Replica{
		"address of rank 0":   {World: jax.World{Size: 1}},
		"with no port":        {World: jax.World{Host: "a:1", Size: 1}},
		"between 1 and 65535": {World: jax.World{Host: "a", Port: -1, Size: 1}},
		"below the 2 pods":    {World: jax.World{Host: "a", Size: 2}, Rank: 2},
		"absent":              {World: jax.World{Host: "a", Size: 1}, MainContainer: "absent"},
	} {
		err := jax.Wire(&corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}, replica)
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
