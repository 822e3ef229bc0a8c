package tensorflow_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

func Example() {
	encoder := tensorflow.NewEncoder(tensorflow.Cluster{"ps": {"p0:2222"}, "worker": {"w0:2222", "w1:2222"}})
	fmt.Println(encoder.Config(tensorflow.Task{Type: "worker", Index: 1}))
	fmt.Println(encoder.SparseConfig(tensorflow.Task{Type: "worker", Index: 1}))
	// Output:
	// {"cluster":{"ps":["p0:2222"],"worker":["w0:2222","w1:2222"]},"task":{"type":"worker","index":1},"environment":"cloud"}
	// {"cluster":{"ps":["p0:2222"],"worker":{"1":"w1:2222"}},"task":{"type":"worker","index":1},"environment":"cloud"}
}

func roles(counts map[string]int32) Specs {
	specs := Specs{}
	for name, n := range counts {
		specs[name] = Replicas(n, "")
	}
	return specs
}

// config is a pod's TF_CONFIG as the kubelet would expand it.
func config(run *Run, pod string) string {
	env := run.Pod(pod).Spec.Containers[0].Env
	value := fixture.Env(run.Pod(pod).Spec.Containers[0])["TF_CONFIG"]
	if len(env) > 0 && env[0].ValueFrom != nil {
		value = strings.ReplaceAll(value, "$("+env[0].Name+")", fixture.Find[*corev1.ConfigMap](run.Objects()).Data[env[0].ValueFrom.ConfigMapKeyRef.Key])
	}
	return value
}

func TestWhoIsListed(t *testing.T) {
	small := roles(map[string]int32{"Chief": 1, "PS": 1, "Worker": 2, "Evaluator": 1})
	large := roles(map[string]int32{"Chief": 1, "PS": 300, "Worker": 300, "Evaluator": 1})
	for name, c := range map[string]struct {
		spec tensorflow.Spec
		want map[string]string
	}{
		"dense":        {tensorflow.Spec{ReplicaSpecs: small}, map[string]string{"worker-1": "map[chief:1 ps:1 worker:2]", "evaluator-0": "map[chief:1 evaluator:1 ps:1 worker:2]"}},
		"sparse":       {tensorflow.Spec{ReplicaSpecs: small, EnableDynamicWorker: true}, map[string]string{"worker-1": "map[chief:1 ps:1 worker:1]", "ps-0": "map[chief:1 ps:1]", "chief-0": "map[chief:1 ps:1 worker:2]"}},
		"large":        {tensorflow.Spec{ReplicaSpecs: large}, map[string]string{"ps-9": "map[chief:1 ps:300 worker:300]", "evaluator-0": "map[chief:1 evaluator:1 ps:300 worker:300]"}},
		"large sparse": {tensorflow.Spec{ReplicaSpecs: large, EnableDynamicWorker: true}, map[string]string{"worker-7": "map[chief:1 ps:300 worker:1]", "chief-0": "map[chief:1 ps:300 worker:300]"}},
	} {
		run := Play(t, c.spec.Job())
		for pod, want := range c.want {
			var parsed struct {
				Cluster map[string]json.RawMessage
				Task    tensorflow.Task
			}
			if err := json.Unmarshal([]byte(config(run, pod)), &parsed); err != nil {
				t.Fatalf("%s %s: %v", name, pod, err)
			}
			got := map[string]int{}
			for kind, addresses := range parsed.Cluster {
				got[kind] = strings.Count(string(addresses), ".j:2222")
			}
			if fmt.Sprint(got) != want || fmt.Sprint(parsed.Task.Type, "-", parsed.Task.Index) != pod || run.Pod(pod).Size() > 1000 {
				t.Errorf("%s %s: got %v as %v, in a pod of %d bytes", name, pod, got, parsed.Task, run.Pod(pod).Size())
			}
		}
	}
}

func TestALoneReplicaHasNoClusterAndNoService(t *testing.T) {
	run := Play(t, (&tensorflow.Spec{ReplicaSpecs: roles(map[string]int32{"Worker": 1, "PS": 0})}).Job())
	if got := config(run, "worker-0"); got != "" || len(run.Objects()) > 0 {
		t.Errorf("got %q and %v", got, run.Objects())
	}
}

func TestChosenIndexesAreListedUpToTheMaximum(t *testing.T) {
	job := (&tensorflow.Spec{ReplicaSpecs: roles(map[string]int32{"Worker": 2}), MinInstances: ptr.To[int32](1), MaxInstances: ptr.To[int32](4)}).Job()
	job.Roles[0].Indexes = []int32{0}
	if got := config(Play(t, job), "worker-0"); strings.Count(got, ":2222") != 4 {
		t.Errorf("got %s", got)
	}
}

func TestWhoDecidesSuccess(t *testing.T) {
	workers := roles(map[string]int32{"PS": 1, "Worker": 2})
	Play(t, (&tensorflow.Spec{ReplicaSpecs: workers}).Job(), Exit("worker-1", 0), Want(status.Running), Exit("worker-0", 0), Want(status.Succeeded))
	Play(t, (&tensorflow.Spec{ReplicaSpecs: workers, SuccessPolicy: tensorflow.AllWorkers}).Job(), Exit("worker-0", 0), Want(status.Running), Exit("worker-1", 0), Want(status.Succeeded))
	Play(t, (&tensorflow.Spec{ReplicaSpecs: roles(map[string]int32{"Master": 1, "Worker": 1})}).Job(), Exit("worker-0", 0), Want(status.Running), Exit("master-0", 0), Want(status.Succeeded))
}

func validate(spec tensorflow.Spec) string {
	job := spec.Job()
	job.Owner = Owner()
	return fmt.Sprint(jobs.Validate(job))
}

func TestTheRefusalSaysHowManyWorkersFit(t *testing.T) {
	workers := func(n int32) tensorflow.Spec {
		return tensorflow.Spec{ReplicaSpecs: roles(map[string]int32{"PS": 2, "Worker": n})}
	}
	said := regexp.MustCompile(`Linux allows 131061, so at most (\d+) workers`).FindStringSubmatch(validate(workers(90_000)))
	if said == nil {
		t.Fatalf("got %s", validate(workers(90_000)))
	}
	n, _ := strconv.ParseInt(said[1], 10, 32)
	if fits, more := validate(workers(int32(n))), validate(workers(int32(n+1))); fits != "[]" || more == "[]" {
		t.Errorf("%d gives %s, and one more %s", n, fits, more)
	}
}

func TestValidation(t *testing.T) {
	two := roles(map[string]int32{"Worker": 2})
	for want, spec := range map[string]tensorflow.Spec{
		"one replica between them": {ReplicaSpecs: roles(map[string]int32{"Chief": 1, "Master": 1})},
		"spec.successPolicy":       {ReplicaSpecs: two, SuccessPolicy: "Any"},
		"spec.min-instances":       {ReplicaSpecs: two, MinInstances: ptr.To[int32](3)},
		"spec.max-instances":       {ReplicaSpecs: two, MaxInstances: ptr.To[int32](1)},
		"spec.cleanPodPolicy":      {ReplicaSpecs: two, CleanPodPolicy: "all"},
		"contradicts":              {ReplicaSpecs: two, BackoffLimit: ptr.To[int32](1), RunPolicy: jobs.RunPolicy{BackoffLimit: ptr.To[int32](2)}},
	} {
		if got := validate(spec); !strings.Contains(got, want) {
			t.Errorf("want %q, got %s", want, got)
		}
	}
}

func TestOlderPolicyFieldsApply(t *testing.T) {
	Play(t, (&tensorflow.Spec{ReplicaSpecs: roles(map[string]int32{"Worker": 2}), CleanPodPolicy: jobs.CleanAll}).Job(), Finish(), WantChildren())
}

// BenchmarkConfigForAll wires a job and gives every worker its variables. A dense
// cluster of 10,000 is past Linux's limit, so that size is sparse only.
func BenchmarkConfigForAll(b *testing.B) {
	for _, c := range []struct {
		workers int32
		sparse  bool
	}{{100, false}, {1000, false}, {100, true}, {1000, true}, {10_000, true}} {
		b.Run(fmt.Sprintf("%d/sparse=%t", c.workers, c.sparse), func(b *testing.B) {
			job := (&tensorflow.Spec{ReplicaSpecs: roles(map[string]int32{"Worker": c.workers}), EnableDynamicWorker: c.sparse}).Job()
			job.Owner = Owner()
			pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: make([]corev1.Container, 1)}}
			b.ReportAllocs()
			for b.Loop() {
				wiring, err := job.Plugins[0].Wire(jobs.Topology{Job: job})
				if err != nil {
					b.Fatal(err)
				}
				for index := range c.workers {
					pod.Spec.Containers[0] = corev1.Container{}
					wiring.Edit(jobs.Draft{Replica: jobs.Replica{Role: "Worker", Index: index}, Pod: pod})
				}
			}
		})
	}
}

func TestRolesServeAsTaskTypes(t *testing.T) {
	encoder := tensorflow.NewEncoder(tensorflow.Cluster{tensorflow.PS: {"p:1"}, tensorflow.Worker: {"a:1", "b:1"}})
	const want = `{"cluster":{"ps":["p:1"],"worker":{"1":"b:1"}},"task":{"type":"worker","index":1},"environment":"cloud"}`
	if got := encoder.SparseConfig(tensorflow.Task{Type: tensorflow.Worker, Index: 1}); got != want {
		t.Errorf("got %s", got)
	}
}
