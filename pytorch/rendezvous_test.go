package pytorch_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
)

func TestAnEtcdRendezvousIsNeverUsedTwice(t *testing.T) {
	spec := pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(2, "")}, ElasticPolicy: &pytorch.ElasticPolicy{RDZVBackend: "etcd", RDZVHost: "etcd"}}
	run := Play(t, spec.Job(pytorch.Options{}))
	idAfter := func(steps ...Step) string {
		if err := run.Do(steps...); err != nil {
			t.Fatal(err)
		}
		return fixture.Env(run.Pod("worker-0").Spec.Containers[0])["PET_RDZV_ID"]
	}
	first := idAfter()
	if replaced := idAfter(Preempt("worker-0"), Start()); replaced != first {
		t.Errorf("a replacement has %q, and its peer %q", replaced, first)
	}
	if resumed := idAfter(Suspend(), Resume()); resumed == first {
		t.Errorf("a new start has %q again", first)
	}
}

func TestAPodThatNamesItsRendezvousIsNotToldWhoHostsIt(t *testing.T) {
	master := Replicas(1, "")
	master.Template.Spec.Containers[0].Command = []string{"torchrun", "--rdzv-endpoint=j-master-0:29400"}
	spec := pytorch.Spec{ReplicaSpecs: Specs{"Master": master, "Worker": Replicas(1, "")}, ElasticPolicy: &pytorch.ElasticPolicy{}}
	if conf := fixture.Env(Play(t, spec.Job(pytorch.Options{})).Pod("master-0").Spec.Containers[0])["PET_RDZV_CONF"]; strings.Contains(conf, "is_host") {
		t.Errorf("got %q", conf)
	}
}

func TestEveryContainerGetsItsRank(t *testing.T) {
	pod := corev1.PodSpec{InitContainers: []corev1.Container{{Name: "fetch"}}, Containers: []corev1.Container{{Name: "main"}, {Name: "logs"}}}
	if err := pytorch.Wire(&pod, pytorch.Replica{World: pytorch.World{Host: "first", Size: 2}, Rank: 1}); err != nil {
		t.Fatal(err)
	}
	for _, container := range append(pod.InitContainers, pod.Containers...) {
		fixture.WantEnv(t, container, map[string]string{"RANK": "1", "WORLD_SIZE": "2"})
	}
}
