package pytorch_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

var cpuMetric = []autoscalingv2.MetricSpec{{Type: "Resource", Resource: &autoscalingv2.ResourceMetricSource{Name: "cpu"}}}

func Example() {
	for _, v := range pytorch.Env(pytorch.World{Host: "j-master-0.j", Port: 23456, Size: 3}, 2)[:4] {
		fmt.Println(v.Name + "=" + v.Value)
	}
	// Output:
	// MASTER_ADDR=j-master-0.j
	// MASTER_PORT=23456
	// WORLD_SIZE=3
	// RANK=2
}

func ExampleElasticEnv() {
	policy := pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](2), MaxReplicas: ptr.To[int32](4)}
	for _, v := range pytorch.ElasticEnv(policy, pytorch.World{Host: "j-worker-0.j", Port: 23456}, "j-worker-1.j") {
		fmt.Println(v.Name + "=" + v.Value)
	}
	// Output:
	// PET_NNODES=2:4
	// TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1
	// PET_RDZV_BACKEND=c10d
	// PET_RDZV_ENDPOINT=j-worker-0.j:23456
	// PET_RDZV_CONF=is_host=0
}

func ExampleProcsPerNode() {
	var container corev1.Container
	container.Resources.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2500m")}
	fmt.Println(pytorch.ProcsPerNode("auto", container), pytorch.ProcsPerNode("8", container))
	// Output: 2 8
}

func TestVariables(t *testing.T) {
	master := Replicas(1, "")
	master.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "pytorchjob-port", ContainerPort: 1234}}
	workers := Specs{"worker": Replicas(2, "")}
	const always = "PYTHONUNBUFFERED=1 "
	for name, c := range map[string]struct {
		spec      pytorch.Spec
		pod, want string
	}{
		"the world counts pods, at the master's port": {
			pytorch.Spec{ReplicaSpecs: Specs{"Master": master, "Worker": Replicas(2, "")}, NprocPerNode: ptr.To(intstr.FromInt32(4))}, "worker-1",
			"PET_NPROC_PER_NODE=4 MASTER_ADDR=j-master-0 MASTER_PORT=1234 WORLD_SIZE=3 RANK=2 PET_MASTER_ADDR=j-master-0 PET_MASTER_PORT=1234 PET_NNODES=3 PET_NODE_RANK=2",
		},
		"worker 0 stands in for a master": {pytorch.Spec{ReplicaSpecs: workers}, "worker-1",
			"PET_NPROC_PER_NODE=auto MASTER_ADDR=j-worker-0 MASTER_PORT=23456 WORLD_SIZE=2 RANK=1 PET_MASTER_ADDR=j-worker-0 PET_MASTER_PORT=23456 PET_NNODES=2 PET_NODE_RANK=1"},
		"worker 0 is told that it hosts": {
			pytorch.Spec{ReplicaSpecs: workers, ElasticPolicy: &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](3), MaxRestarts: ptr.To[int32](0)}}, "worker-0",
			"PET_NPROC_PER_NODE=auto PET_NNODES=1:3 TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1 PET_MAX_RESTARTS=0 PET_RDZV_BACKEND=c10d PET_RDZV_ENDPOINT=j-worker-0:23456 PET_RDZV_ID=j PET_RDZV_CONF=is_host=1",
		},
		"a rendezvous elsewhere, with text kept as text": {
			pytorch.Spec{ReplicaSpecs: workers, ElasticPolicy: &pytorch.ElasticPolicy{
				RDZVBackend: "etcd", RDZVHost: "fd00::1", RDZVPort: ptr.To[int32](2379), RDZVID: "$(HOME)", RDZVConf: []pytorch.RDZVConf{{Key: "a", Value: "b=c"}}, NProcPerNode: ptr.To[int32](2),
			}}, "worker-1",
			"PET_NPROC_PER_NODE=2 PET_NNODES=2:2 TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1 PET_RDZV_BACKEND=etcd PET_RDZV_ENDPOINT=[fd00::1]:2379 PET_RDZV_ID=$$(HOME) PET_RDZV_CONF=a=b=c",
		},
		"standalone": {pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(1, "")}, ElasticPolicy: &pytorch.ElasticPolicy{Standalone: true}}, "worker-0",
			"PET_NPROC_PER_NODE=auto PET_NNODES=1:1 TORCH_DISABLE_SHARE_RDZV_TCP_STORE=1 PET_STANDALONE=1"},
	} {
		var got []string
		for _, v := range Play(t, c.spec.Job(pytorch.Options{})).Pod(c.pod).Spec.Containers[0].Env {
			got = append(got, v.Name+"="+v.Value)
		}
		if diff := cmp.Diff(strings.Fields(always+c.want), got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestProcsPerNode(t *testing.T) {
	for _, c := range []struct {
		requested string
		limits    []string
		want      string
	}{
		{"", nil, "auto"}, {"auto", []string{"cpu", "3500m"}, "3"}, {"", []string{"cpu", "100m"}, "1"}, {"8", []string{"cpu", "2"}, "8"},
		{"auto", []string{"cpu", "8", "amd.com/gpu", "2"}, "auto"}, {"cpu", []string{"cpu", "8", fixture.GPU, "2"}, "8"}, {"auto", []string{"cpu", "2", fixture.GPU, "0"}, "2"},
	} {
		if got := pytorch.ProcsPerNode(c.requested, corev1.Container{Resources: corev1.ResourceRequirements{Limits: fixture.Resources(c.limits...)}}); got != c.want {
			t.Errorf("%q with %v: got %s, want %s", c.requested, c.limits, got, c.want)
		}
	}
}

func TestWhoDecidesSuccess(t *testing.T) {
	workers := Specs{"Master": Replicas(0, ""), "Worker": Replicas(2, "")}
	Play(t, (&pytorch.Spec{ReplicaSpecs: workers}).Job(pytorch.Options{}), Exit("worker-0", 0), Want(status.Running), Exit("worker-1", 0), Want(status.Succeeded))
	Play(t, (&pytorch.Spec{ReplicaSpecs: workers, ElasticPolicy: &pytorch.ElasticPolicy{}}).Job(pytorch.Options{}), Exit("worker-1", 0), Want(status.Succeeded))
}

func TestTheAutoscalerLastsWhileTheJobRuns(t *testing.T) {
	spec := pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(2, "")}, ElasticPolicy: &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](4), Metrics: cpuMetric}}
	var got []string
	look := func(run *Run) error {
		if hpa := fixture.Find[*autoscalingv2.HorizontalPodAutoscaler](run.Objects()); hpa != nil {
			got = append(got, fmt.Sprint(hpa.Spec.ScaleTargetRef.Name, " ", *hpa.Spec.MinReplicas, hpa.Spec.MaxReplicas))
		} else {
			got = append(got, "none")
		}
		return nil
	}
	Play(t, spec.Job(pytorch.Options{}), look, Suspend(), look, Resume(), look, Finish(), look)
	if diff := cmp.Diff([]string{"j 1 4", "none", "j 1 4", "none"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheWaitForTheMasterIsBounded(t *testing.T) {
	spec := pytorch.Spec{ReplicaSpecs: Specs{"Master": Replicas(1, ""), "Worker": Replicas(1, "")}}
	run := Play(t, spec.Job(pytorch.Options{WaitImage: "busybox", WaitTimeout: 3 * time.Second}))
	command := run.Pod("worker-0").Spec.InitContainers[0].Command
	for resolves, want := range map[string]string{"true": "nap\n", "false": "nap\nnap\nnap\nj-master-0 does not resolve\n"} {
		// Shell functions stand in for the resolver and the clock. The first nap spares a DNS cache.
		script := "getent() { " + resolves + "; }; nslookup() { false; }; sleep() { echo nap; }\n" + strings.ReplaceAll(command[2], "$$", "$")
		out, err := exec.CommandContext(t.Context(), "sh", append([]string{"-c", script}, command[3:]...)...).CombinedOutput()
		if string(out) != want || (err == nil) != (resolves == "true") {
			t.Errorf("got %q, %v", out, err)
		}
	}
	if len(run.Pod("master-0").Spec.InitContainers) > 0 {
		t.Error("the master waits for itself")
	}
}

func TestValidation(t *testing.T) {
	for want, edit := range map[string]func(*pytorch.Spec){
		"[Master].replicas": func(s *pytorch.Spec) { s.ReplicaSpecs["Master"] = Replicas(2, "") },
		"spec.nprocPerNode": func(s *pytorch.Spec) { s.NprocPerNode = ptr.To(intstr.FromString("1.5")) },
		"contradicts": func(s *pytorch.Spec) {
			s.NprocPerNode, s.ElasticPolicy.NProcPerNode = ptr.To(intstr.FromInt32(2)), ptr.To[int32](3)
		},
		"elasticPolicy.minReplicas":    func(s *pytorch.Spec) { s.ElasticPolicy.MinReplicas = ptr.To[int32](0) },
		"between the elastic policy's": func(s *pytorch.Spec) { s.ElasticPolicy.MaxReplicas = ptr.To[int32](1) },
		"rdzvConf[0].value":            func(s *pytorch.Spec) { s.ElasticPolicy.RDZVConf = []pytorch.RDZVConf{{Key: "a", Value: "b,is_host=1"}} },
		"rdzvHost":                     func(s *pytorch.Spec) { s.ElasticPolicy.RDZVHost = "etcd:2379" },
		`under the exact key "Worker"`: func(s *pytorch.Spec) { s.ElasticPolicy.Metrics = cpuMetric },
		"at most 100000 replicas in all": func(s *pytorch.Spec) {
			s.ElasticPolicy.MinReplicas, s.ElasticPolicy.MaxReplicas = ptr.To[int32](1), ptr.To(int32(2e9))
		},
	} {
		spec := pytorch.Spec{ReplicaSpecs: Specs{"worker": Replicas(2, "")}, ElasticPolicy: &pytorch.ElasticPolicy{}}
		edit(&spec)
		job := spec.Job(pytorch.Options{})
		if job.Owner = Owner(); !strings.Contains(fmt.Sprint(jobs.Validate(job)), want) {
			t.Errorf("want %q, got %v", want, jobs.Validate(job))
		}
	}
}

func TestScalingPastTheMaximumStalls(t *testing.T) {
	describe := func(workers int32) jobs.Job {
		spec := pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(workers, "")}, ElasticPolicy: &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](3)}}
		return spec.Job(pytorch.Options{})
	}
	Play(t, describe(1), Redescribe(describe(2)), WantChildren("worker-0", "worker-1"),
		Redescribe(describe(4)), Want(status.Stalled, "maxReplicas of 3"), WantChildren("worker-0", "worker-1"))
}

func TestResizingAFixedWorldWarns(t *testing.T) {
	warnings := func(want int) Step {
		return func(run *Run) error {
			if got := run.Status().Warnings; len(got) != want {
				return fmt.Errorf("got the warnings %q, want %d", got, want)
			}
			return nil
		}
	}
	spec := pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(2, "")}}
	Play(t, spec.Job(pytorch.Options{}), warnings(0), Scale("Worker", 3), warnings(1), Suspend(), Resume(), Start(), warnings(0))
	spec.ElasticPolicy = &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](3)}
	Play(t, spec.Job(pytorch.Options{}), Scale("Worker", 3), warnings(0))
}
