//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jax"
	"github.com/jobkit/jobkit/jobs/xgboost"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

func folderOf(framework string) string { return filepath.Join(cache, "frameworks", framework) }

// withFramework returns replicas that have one of the installed frameworks, as its image would.
func withFramework(n int32, framework string, command ...string) jobs.ReplicaSpec {
	role := replicas(n, "trainer:dev", command...)
	folder := folderOf(framework)
	role.Template.Spec.Volumes = []corev1.Volume{{Name: "framework", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: folder}}}}
	main := mainOf(role)
	main.VolumeMounts = []corev1.VolumeMount{{Name: "framework", MountPath: folder, ReadOnly: true}}
	main.Env = []corev1.EnvVar{jobs.Env("PATH", folder+"/bin:/usr/sbin:/usr/bin:/bin")}
	return role
}

func torchSpec(masters, workers int32, launcher, trouble string) *pytorch.Spec {
	role := func(n int32) jobs.ReplicaSpec {
		return withFramework(n, "pytorch-cpu", launcher, "/opt/allreduce.py", trouble)
	}
	return &pytorch.Spec{NprocPerNode: ptr.To(intstr.FromString("1")), ReplicaSpecs: roles{"Master": role(masters), "Worker": role(workers)}}
}

// greet is a script that sends a result to a host and port once something listens there.
// It uses no pipe: nc ends when the listener has nothing to say, even before its own input has come.
func greet(hostAndPort string) string {
	return "until nc " + hostAndPort + " -e echo RESULT greeted; do sleep 1; done"
}

func TestPyTorch(t *testing.T) {
	useFlags(t, "--pytorch-init-container-image=busybox:dev")
	everyRank := results("j", 1, "", "master-0", "worker-0", "worker-1")

	t.Run("python, after waiting for the master", func(t *testing.T) {
		t.Parallel()
		submit(t, "PyTorchJob", torchSpec(1, 2, "python", "none")).wantResults(everyRank...)
	})
	t.Run("torchrun, with a process for each CPU of the limit", func(t *testing.T) {
		t.Parallel()
		spec := torchSpec(0, 2, "torchrun", "none")
		spec.NprocPerNode = nil
		spec.ReplicaSpecs["Worker"] = fixture.Limited(spec.ReplicaSpecs["Worker"], "cpu", "2")
		mainOf(spec.ReplicaSpecs["Worker"]).Resources.Requests = cpus("10m")
		submit(t, "PyTorchJob", spec).wantResults(results("j", 2, "", workers(2)...)...)
	})
	t.Run("a script's own c10d rendezvous at MASTER_ADDR", func(t *testing.T) {
		t.Parallel()
		spec := torchSpec(1, 1, "torchrun", "none")
		for _, role := range spec.ReplicaSpecs {
			mainOf(role).Command = []string{"sh", "-c", "exec torchrun --rdzv_backend=c10d --rdzv_endpoint=$MASTER_ADDR:29400 --rdzv_id=1 /opt/allreduce.py none"}
		}
		submit(t, "PyTorchJob", spec).wantResults(results("j", 1, "", "master-0", "worker-0")...)
	})
	t.Run("another job calls the master by Kubeflow's name", func(t *testing.T) {
		t.Parallel()
		server := submit(t, "PyTorchJob", &pytorch.Spec{ReplicaSpecs: roles{"Master": shell(1, "nc -l -p 5555")}})
		namespace := server.object.GetNamespace()
		caller := shell(1, greet("j-master-0."+namespace+".svc.cluster.local 5555"))
		submit(t, "PyTorchJob", &pytorch.Spec{ReplicaSpecs: roles{"Master": caller}})
		server.wantResults("greeted")
	})
	t.Run("a lost rank restarts the whole job for one retry", func(t *testing.T) {
		t.Parallel()
		spec := torchSpec(1, 1, "python", "rank-dies")
		spec.RunPolicy = jobs.RunPolicy{OnFailure: jobs.RestartJob, BackoffLimit: ptr.To[int32](1)}
		j := submit(t, "PyTorchJob", spec)
		j.wantResults(results("j", 1, "", "master-0", "worker-0")...)
		j.wantCounts(1, 0)
	})
	t.Run("the ranks that crash because one was evicted cost nothing", func(t *testing.T) {
		t.Parallel()
		spec := torchSpec(1, 1, "python", "worker-is-lost")
		spec.RunPolicy.BackoffLimit = ptr.To[int32](0)
		j := submit(t, "PyTorchJob", spec)
		j.untilPrints("WORKING size=2")
		first := j.pod("master-0").UID
		j.evict("worker-0")
		j.until("restart", func(s status.Job) bool { return s.Restarts == 1 && s.Is(status.Running) })
		j.untilPrints("WORKING size=2")
		j.wantCounts(0, 1)
		if j.pod("master-0").UID == first {
			t.Error("the master that crashed was not replaced")
		}
	})
	t.Run("an elastic job takes a replacement back", func(t *testing.T) {
		t.Parallel()
		spec := torchSpec(0, 3, "torchrun", "worker-is-lost")
		spec.RunPolicy.OnFailure = jobs.RestartReplica
		spec.ElasticPolicy = &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](2), MaxReplicas: ptr.To[int32](3), MaxRestarts: ptr.To[int32](3)}
		j := submit(t, "PyTorchJob", spec)
		j.untilPrints("WORKING size=3")
		first := j.pod("worker-0").UID
		j.evict("worker-2")
		j.wantResults(results("j", 1, "", workers(3)...)...)
		j.wantCounts(0, 1)
		if j.pod("worker-0").UID != first {
			t.Error("a sound worker was replaced")
		}
	})
	t.Run("the init container passes Pod Security", func(t *testing.T) {
		t.Parallel()
		spec := &pytorch.Spec{ReplicaSpecs: roles{
			"Master": restricted(shell(1, "nc -l -p $MASTER_PORT")),
			"Worker": restricted(shell(1, greet("$MASTER_ADDR $MASTER_PORT"))),
		}}
		j := newJob(t, restrictedNamespace(t), "PyTorchJob", "j", spec).create()
		j.wantResults("greeted")
		if len(j.pod("worker-0").Spec.InitContainers) != 1 {
			t.Error("the worker has no init container")
		}
	})
}

func TestTensorFlow(t *testing.T) {
	role := func(n int32, program string) jobs.ReplicaSpec {
		return withFramework(n, "tensorflow-cpu", "python", "/opt/"+program)
	}
	// With the longest names there are, this is the fewest workers whose cluster passes 4 KiB.
	t.Run("multi-worker from a ConfigMap", func(t *testing.T) {
		spec := &tensorflow.Spec{SuccessPolicy: tensorflow.AllWorkers, ReplicaSpecs: roles{"Worker": role(31, "multiworker.py")}}
		spec.RunPolicy.Subdomain = strings.Repeat("s", 63)
		name := strings.Repeat("j", 53)
		j := newJob(t, newNamespace(t), "TFJob", name, spec).create()
		j.wantResults(results(name, 1, "", workers(31)...)...)
		if !strings.Contains(asJSON(j.pod("worker-0").Spec), "configMapKeyRef") {
			t.Error("TF_CONFIG did not come from a ConfigMap")
		}
	})
	t.Run("multi-worker", func(t *testing.T) {
		t.Parallel()
		spec := &tensorflow.Spec{ReplicaSpecs: roles{"Chief": role(1, "multiworker.py"), "Worker": role(2, "multiworker.py")}}
		submit(t, "TFJob", spec).wantResults(results("j", 1, "", "chief-0", "worker-0", "worker-1")...)
	})
	for _, sparse := range []bool{false, true} {
		t.Run(fmt.Sprint("parameter server with an evaluator, sparse ", sparse), func(t *testing.T) {
			t.Parallel()
			one := role(1, "parameter_server.py")
			spec := &tensorflow.Spec{EnableDynamicWorker: sparse, ReplicaSpecs: roles{"Chief": one, "PS": one, "Evaluator": one, "Worker": role(2, "parameter_server.py")}}
			spec.RunPolicy.SuccessRules = []jobs.SuccessRule{{Roles: []string{"Chief", "Evaluator"}}}
			submit(t, "TFJob", spec).wantResults(
				"chief sum=10 on=job:ps tasks=['chief', 'ps', 'worker']",
				"ps 0 host=j-ps-0", "worker 0 host=j-worker-0", "worker 1 host=j-worker-1",
				"evaluator host=j-evaluator-0 tasks=['chief', 'evaluator', 'ps', 'worker']")
		})
	}
}

// runExample installs an example's CRD, and runs its operator until the test ends.
func runExample(t *testing.T, folder string, command ...string) {
	t.Helper()
	crds := filepath.Join("..", "..", "..", "examples", folder, "crd")
	run(t, "kubectl", "apply", "--server-side", "-f", crds)
	files, err := os.ReadDir(crds)
	must(t, err)
	// Discovery lists a kind some time after its CRD is established.
	for _, file := range files {
		group, resource, _ := strings.Cut(strings.TrimSuffix(file.Name(), ".yaml"), "_")
		eventually(t, func() error {
			_, err := cluster.RESTMapper().KindFor(schema.GroupVersionResource{Group: group, Version: "v1", Resource: resource})
			return err
		})
	}
	testcluster.Run(t, nil, command...)
}

func TestJAXJob(t *testing.T) {
	t.Parallel()
	spec := &jax.Spec{ReplicaSpecs: roles{"Worker": withFramework(2, "jax", "python", "/opt/gather.py")}}
	submit(t, "JAXJob", spec).wantResults(results("j", 1, "", workers(2)...)...)
}

func TestXGBoostJob(t *testing.T) {
	t.Parallel()
	role := func(n int32) jobs.ReplicaSpec { return withFramework(n, "xgboost", "python", "/opt/boost.py") }
	spec := &xgboost.Spec{ReplicaSpecs: roles{"Master": role(1), "Worker": role(2)}}
	submit(t, "XGBoostJob", spec).wantResults(results("j", 1, "", "master-0", "worker-0", "worker-1")...)
}

func TestJAXUnderACustomOperator(t *testing.T) {
	t.Parallel()
	runExample(t, "custom", "custom")
	spec := &struct {
		Workers   jobs.ReplicaSpec `json:"workers"`
		RunPolicy jobs.RunPolicy   `json:"runPolicy"`
	}{withFramework(2, "jax", "python", "/opt/gather.py"), jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)}}
	j := newJob(t, newNamespace(t), "TrainRun", "j", spec)
	j.object.SetAPIVersion("ml.example.com/v1")
	j.create().wantResults(results("j", 1, "", workers(2)...)...)
}
