package paddle_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/paddle"
	"github.com/jobkit/jobkit/status"
)

func TestACollectiveJobMeetsOnItsFirstWorker(t *testing.T) {
	spec := paddle.Spec{ReplicaSpecs: Specs{"Worker": Replicas(2, "")}}
	run := Play(t, spec.Job())
	for pod, master := range map[string]string{"worker-0": "$(POD_IP_DUMMY):36543", "worker-1": "j-worker-0.j:36543"} {
		fixture.WantEnv(t, run.Pod(pod).Spec.Containers[0], map[string]string{
			"PADDLE_MASTER": master, "PADDLE_JOB_ID": "j", "PADDLE_NNODES": "2", "PADDLE_TRAINER_NUM": "",
		})
	}
	if err := run.Do(Exit("worker-0", 0), Want(status.Running), Exit("worker-1", 0), Want(status.Succeeded)); err != nil {
		t.Error(err)
	}
}

func TestMastersAreParameterServers(t *testing.T) {
	spec := paddle.Spec{ReplicaSpecs: Specs{"Master": Replicas(2, ""), "Worker": Replicas(1, "")}}
	run := Play(t, spec.Job())
	fixture.WantEnv(t, run.Pod("master-1").Spec.Containers[0], map[string]string{"PADDLE_SERVER_NUM": "1", "PADDLE_MASTER": "j-master-0.j:36543"})
	fixture.WantEnv(t, run.Pod("worker-0").Spec.Containers[0], map[string]string{"PADDLE_TRAINER_NUM": "1", "PADDLE_NNODES": "3"})
}

func TestWireTakesAPeersMasterAndRefusesABadWorld(t *testing.T) {
	peer := corev1.Container{Env: paddle.Env(paddle.World{ID: "j", Host: "old", Port: 7000, Size: 3}, 2)}
	pod := corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}}}
	if err := paddle.Wire(&pod, paddle.Replica{World: paddle.World{ID: "j", Host: "new", Size: 3}, Rank: 1, Peer: &peer}); err != nil {
		t.Fatal(err)
	}
	fixture.WantEnv(t, pod.Containers[0], map[string]string{"PADDLE_MASTER": "old:7000"})
	for _, world := range []paddle.World{{Host: "a", Size: 1}, {ID: "j", Host: "a", Size: 1, Servers: 2}} {
		if paddle.Wire(&pod, paddle.Replica{World: world}) == nil {
			t.Errorf("%+v is accepted", world)
		}
	}
}
