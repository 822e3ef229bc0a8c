package pytorch_test

import (
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
)

func TestAReplacementAgreesWithItsPeersUntilTheNextWholeStart(t *testing.T) {
	fixed := func() *pytorch.Spec {
		return &pytorch.Spec{ReplicaSpecs: Specs{"Master": Replicas(1, jobs.RestartExitCode), "Worker": Replicas(2, jobs.RestartExitCode)}}
	}
	elastic := func() *pytorch.Spec {
		spec := fixed()
		delete(spec.ReplicaSpecs, "Master")
		spec.ElasticPolicy = &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](3)}
		return spec
	}
	for name, c := range map[string]struct {
		spec func() *pytorch.Spec
		edit func(*pytorch.Spec)
	}{
		"the port": {fixed, func(s *pytorch.Spec) {
			s.ReplicaSpecs["Master"].Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "pytorchjob-port", ContainerPort: 29500}}
		}},
		"a port in the templates": {fixed, func(s *pytorch.Spec) {
			for _, role := range s.ReplicaSpecs {
				role.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "MASTER_PORT", Value: "1"}}
			}
		}},
		"the size":            {fixed, func(s *pytorch.Spec) { s.ReplicaSpecs["Worker"] = Replicas(3, jobs.RestartExitCode) }},
		"the processes":       {fixed, func(s *pytorch.Spec) { s.NprocPerNode = ptr.To(intstr.FromString("4")) }},
		"the master":          {fixed, func(s *pytorch.Spec) { delete(s.ReplicaSpecs, "Master") }},
		"becoming elastic":    {fixed, func(s *pytorch.Spec) { s.ElasticPolicy = &pytorch.ElasticPolicy{} }},
		"the rendezvous":      {elastic, func(s *pytorch.Spec) { s.ElasticPolicy.RDZVID, s.ElasticPolicy.RDZVPort = "other", ptr.To[int32](1) }},
		"its host":            {elastic, func(s *pytorch.Spec) { s.ElasticPolicy.RDZVHost = "etcd" }},
		"the bounds":          {elastic, func(s *pytorch.Spec) { s.ElasticPolicy.MaxReplicas = ptr.To[int32](9) }},
		"becoming fixed-size": {elastic, func(s *pytorch.Spec) { s.ElasticPolicy = nil }},
	} {
		t.Run(name, func(t *testing.T) {
			run := Play(t, c.spec().Job(pytorch.Options{}))
			env := func() map[string]string { return fixture.Env(run.Pod("worker-1").Spec.Containers[0]) }
			before, edited := env(), c.spec()
			c.edit(edited)
			if err := run.Do(Redescribe(edited.Job(pytorch.Options{})), Exit("worker-1", 137), WantAttempt("worker-1", 1)); err != nil || !maps.Equal(env(), before) {
				t.Errorf("%v: the replacement has %v, and its predecessor had %v", err, env(), before)
			}
			if err := run.Do(Suspend(), Resume()); err != nil || maps.Equal(env(), before) {
				t.Errorf("%v: after a whole start it still has %v", err, env())
			}
		})
	}
}

func TestRolesThatDifferOnPurposeStillDo(t *testing.T) {
	master := fixture.Limited(Replicas(1, jobs.RestartExitCode), "cpu", "2")
	master.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "MASTER_ADDR", Value: "localhost"}}
	spec := pytorch.Spec{ReplicaSpecs: Specs{"Master": master, "Worker": Replicas(1, jobs.RestartExitCode)}}
	run := Play(t, spec.Job(pytorch.Options{}), Exit("worker-0", 137))
	if env := fixture.Env(run.Pod("worker-0").Spec.Containers[0]); env["MASTER_ADDR"] != "j-master-0" || env["PET_NPROC_PER_NODE"] != "auto" {
		t.Errorf("got %v", env)
	}
}

func TestAReplacementAgreesWithKubeflowsPods(t *testing.T) {
	container := func(pairs ...string) *corev1.Container {
		c := &corev1.Container{}
		for pair := range slices.Chunk(pairs, 2) {
			c.Env = append(c.Env, corev1.EnvVar{Name: pair[0], Value: pair[1]})
		}
		return c
	}
	world := pytorch.World{Host: "j-worker-0", Size: 3}
	for name, c := range map[string]struct {
		replica pytorch.Replica
		own     []string
	}{
		"elastic": {pytorch.Replica{
			World: world, Rank: 1, Address: "j-worker-1", Elastic: &pytorch.ElasticPolicy{RDZVID: "j"},
			Peer: container("PET_NPROC_PER_NODE", "auto", "PET_RDZV_ENDPOINT", "j-worker-0:23456", "PET_RDZV_BACKEND", "c10d", "PET_NNODES", "1:4"),
		}, []string{"PET_LOCAL_ADDR", "j-worker-1"}},
		"a world of processes": {pytorch.Replica{
			World: world, Rank: 1, ProcsPerNode: "4",
			Peer: container("MASTER_PORT", "1", "MASTER_PORT", "23456", "WORLD_SIZE", "12", "RANK", "0", "PET_NPROC_PER_NODE", "4", "PET_NNODES", "3"),
		}, []string{"RANK", "1"}},
	} {
		spec := Replicas(1, "").Template.Spec
		want := fixture.Env(*c.replica.Peer)
		maps.Copy(want, fixture.Env(*container(append(c.own, "PYTHONUNBUFFERED", "1")...)))
		if err := pytorch.Wire(&spec, c.replica); err != nil || !maps.Equal(fixture.Env(spec.Containers[0]), want) {
			t.Errorf("%s: %v: got %v, want %v", name, err, fixture.Env(spec.Containers[0]), want)
		}
	}
}
