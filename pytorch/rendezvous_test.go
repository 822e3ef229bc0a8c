package pytorch_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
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

func TestACrashNeverMeetsAgainAtARendezvousThatItHasClosed(t *testing.T) {
	for _, policy := range []pytorch.ElasticPolicy{{RDZVBackend: "etcd-v2", RDZVHost: "etcd"}, {RDZVHost: "store"}} {
		run := Play(t, (&pytorch.Spec{ElasticPolicy: &policy, ReplicaSpecs: Specs{"Worker": Replicas(2, "")}}).Job(pytorch.Options{}))
		idOf := func(child string) string { return fixture.Env(run.Pod(child).Spec.Containers[0])["PET_RDZV_ID"] }
		closed := idOf("worker-1")
		if err := run.Do(Exit("worker-1", 1), Start(), Want(status.Running)); err != nil {
			t.Fatal(err)
		}
		if idOf("worker-1") == closed || idOf("worker-0") != idOf("worker-1") {
			t.Errorf("at %s, %s has been closed, and the workers have %s and %s", policy.RDZVHost, closed, idOf("worker-0"), idOf("worker-1"))
		}
	}
}

func TestTheServiceDeclaresTheRendezvousPort(t *testing.T) {
	spec := pytorch.Spec{ElasticPolicy: &pytorch.ElasticPolicy{RDZVPort: ptr.To[int32](29400)}, ReplicaSpecs: Specs{"Worker": Replicas(2, "")}}
	for _, object := range Play(t, spec.Job(pytorch.Options{})).Objects() {
		if ports := object.(*corev1.Service).Spec.Ports; len(ports) != 2 || ports[1].Port != 29400 {
			t.Errorf("%s has %v", object.GetName(), ports)
		}
	}
}
