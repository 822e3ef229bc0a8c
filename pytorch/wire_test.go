package pytorch_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
)

func ExampleWire() {
	spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "trainer"}}}
	_ = pytorch.Wire(&spec, pytorch.Replica{World: pytorch.World{Host: "boss.run", Size: 4}, Rank: 2, ProcsPerNode: "8"})
	for _, v := range spec.Containers[0].Env[1:6] {
		fmt.Println(v.Name + "=" + v.Value)
	}
	// Output:
	// PET_NPROC_PER_NODE=8
	// MASTER_ADDR=boss.run
	// MASTER_PORT=23456
	// WORLD_SIZE=4
	// RANK=2
}

func TestWireSaysWhatIsWrong(t *testing.T) {
	world := pytorch.World{Host: "boss", Size: 2}
	for want, replica := range map[string]pytorch.Replica{
		"World.Host":       {},
		"World.Port":       {World: pytorch.World{Host: "boss", Size: 2, Port: -1}},
		"World.Size must":  {World: pytorch.World{Host: "boss"}},
		"not be negative":  {World: world, Rank: -1},
		"below World.Size": {World: world, Rank: 2},
		"ProcsPerNode":     {World: world, ProcsPerNode: "many"},
		"Address":          {World: world, Elastic: &pytorch.ElasticPolicy{}},
		"with no port":     {World: pytorch.World{Host: "boss:1234", Size: 2}},
		"named \"typo\"":   {World: world, MainContainer: "typo"},
		"written as":       {World: world, Address: "chief.team.svc", Elastic: &pytorch.ElasticPolicy{}},
		"MinReplicas":      {World: world, Address: "boss", Elastic: &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](3), MaxReplicas: ptr.To[int32](2)}},
		"rdzvConf":         {World: world, Address: "boss", Elastic: &pytorch.ElasticPolicy{RDZVConf: []pytorch.RDZVConf{{Key: "a", Value: "b,c"}}}},
	} {
		spec := corev1.PodSpec{Containers: []corev1.Container{{}}}
		if err := pytorch.Wire(&spec, replica); !strings.Contains(fmt.Sprint(err), want) || spec.Containers[0].Env != nil {
			t.Errorf("want %q and no change, got %v", want, err)
		}
	}
	if pytorch.Wire(nil, pytorch.Replica{World: world}) == nil {
		t.Error("no spec was wired")
	}
}

func TestRanksHaveNoGapsWhereIndexesDo(t *testing.T) {
	job := (&pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(3, "")}}).Job(pytorch.Options{})
	job.Overrides.ScaleDown = func(a, b jobs.Child) int { return cmp.Compare(a.Index, b.Index) }
	run := Play(t, job, Scale("Worker", 2), Suspend(), Resume(), WantChildren("worker-0", "worker-2"))
	if env := fixture.Env(run.Pod("worker-2").Spec.Containers[0]); env["RANK"] != "1" || env["WORLD_SIZE"] != "2" {
		t.Errorf("got %v", env)
	}
}

func TestTorchrunIsToldALongGracePeriod(t *testing.T) {
	for grace, want := range map[int64]string{30: "", 600: "600"} {
		spec := &corev1.PodSpec{TerminationGracePeriodSeconds: &grace, Containers: []corev1.Container{{Name: "main"}}}
		if err := pytorch.Wire(spec, pytorch.Replica{World: pytorch.World{Host: "h", Size: 1}}); err != nil {
			t.Fatal(err)
		}
		fixture.WantEnv(t, spec.Containers[0], map[string]string{"TORCH_ELASTIC_SHUTDOWN_TIMEOUT": want})
	}
}
