package xgboost_test

import (
	"testing"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/xgboost"
	"github.com/jobkit/jobkit/status"
)

func sized(masters, workers int32) *xgboost.Spec {
	return &xgboost.Spec{ReplicaSpecs: Specs{"Master": Replicas(masters, ""), "Worker": Replicas(workers, "")}}
}

func TestWorkersRankAfterTheMasterWhichDecidesTheJob(t *testing.T) {
	run := Play(t, sized(1, 2).Job())
	for pod, rank := range map[string]string{"master-0": "0", "worker-1": "2"} {
		fixture.WantEnv(t, run.Pod(pod).Spec.Containers[0], map[string]string{
			"MASTER_ADDR": "j-master-0.j", "MASTER_PORT": "9999", "WORLD_SIZE": "3", "RANK": rank,
			"WORKER_PORT": "9999", "WORKER_ADDRS": "j-worker-0.j,j-worker-1.j",
		})
	}
	if err := run.Do(Exit("master-0", 0), Want(status.Succeeded)); err != nil {
		t.Fatal(err)
	}
	if got := run.Status().ReplicaStatuses["Worker"].Succeeded; got != 2 {
		t.Errorf("%d of the workers that were stopped count as succeeded", got)
	}
}

func TestALoneMasterHasNoWorkersListed(t *testing.T) {
	fixture.WantEnv(t, Play(t, sized(1, 0).Job()).Pod("master-0").Spec.Containers[0], map[string]string{"WORLD_SIZE": "1", "WORKER_PORT": ""})
}

func TestSizesThatCannotWork(t *testing.T) {
	Play(t, sized(0, 1).Job(), Want(status.Stalled, "exactly one master"))
	Play(t, sized(2, 1).Job(), Want(status.Stalled, "exactly one master"))
	Play(t, sized(1, 20000).Job(), Want(status.Stalled, "WORKER_ADDRS may take 128 KiB"))
}
