//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/jobkit/jobkit/internal/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/tensorflow"
)

func TestMain(m *testing.M) { Main(m) }

func replicas(n int32, image string, command ...string) jobs.ReplicaSpec {
	spec := jobstest.Replicas(n, jobs.RestartNever)
	spec.Template.Spec.Containers[0].Image, spec.Template.Spec.Containers[0].Command = image, command
	return spec
}

// results are the lines of a collective with the given number of ranks on each host.
func results(job string, ranks int, suffix string, hosts ...string) []string {
	size := ranks * len(hosts)
	lines := make([]string, size)
	for rank := range lines {
		lines[rank] = fmt.Sprintf("rank=%d size=%d sum=%d host=%s-%s%s", rank, size, size*(size+1)/2, job, hosts[rank/ranks], suffix)
	}
	return lines
}

func workers(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("worker-", i)
	}
	return names
}

type mpiMake struct {
	image          string
	implementation mpi.Implementation
}

var makes = map[string]mpiMake{
	"Open MPI 4": {"debian", mpi.OpenMPI}, "Open MPI 5": {"openmpi", mpi.OpenMPI}, "MPICH": {"mpich", mpi.MPICH}, "Intel MPI": {"impi_rt", mpi.Intel},
}

// spec compiles the program, and returns a job that runs it once in each slot.
func (m mpiMake) spec(t *testing.T, n int32, transport mpi.Transport, flags ...string) *mpi.Spec {
	t.Helper()
	program, prefix := filepath.Join(Tools(), "allreduce-"+m.image), filepath.Join(Frameworks(), m.image)
	build := []string{"gcc", "-I" + prefix + "/include", "-L" + prefix + "/lib", "-Wl,-rpath," + prefix + "/lib", "-Wl,--allow-shlib-undefined", "-Wl,--no-as-needed", "-lmpi"}
	switch m.image {
	case "debian":
		build, prefix = []string{"/usr/bin/mpicc.openmpi"}, "/usr"
	case "impi_rt": // it has no header, and shares MPICH's binary interface
		build[1], build[len(build)-1] = "-I"+Frameworks()+"/mpich/include", "-l:libmpi.so.12"
	}
	if err := command(build[0], append(build[1:], "-o", program, "testdata/allreduce.c")...); err != nil {
		t.Fatal(err)
	}
	worker := replicas(n, m.image)
	worker.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "NVIDIA_VISIBLE_DEVICES", Value: "GPU-7"}} // as a device plugin would
	return &mpi.Spec{Implementation: m.implementation, Transport: transport, SlotsPerWorker: new(int32(2)), ReplicaSpecs: jobstest.Specs{
		"Launcher": replicas(1, m.image, slices.Concat([]string{prefix + "/bin/mpirun"}, flags, []string{program})...), "Worker": worker,
	}}
}

func TestMPI(t *testing.T) {
	for name, m := range makes {
		t.Run(name+"/exec", func(t *testing.T) {
			Submit(t, m.spec(t, 2, mpi.Exec).Job(mpi.Options{})).WantResults(results("j", 2, " gpus=GPU-7", workers(2)...)...)
		})
		// An ssh session has none of its container's variables. They must not come blank either.
		t.Run(name+"/ssh", func(t *testing.T) {
			spec := m.spec(t, 2, mpi.SSH)
			spec.LauncherCreationPolicy = mpi.AtStartup
			Submit(t, spec.Job(mpi.Options{})).WantResults(results("j", 2, " gpus=unset", workers(2)...)...)
		})
		t.Run(name+"/ssh as a user, with the launcher as a host", func(t *testing.T) {
			spec := m.spec(t, 1, mpi.SSH)
			spec.SSHAuthMountPath, spec.RunLauncherAsWorker = "/home/mpiuser/.ssh", true
			for _, role := range spec.ReplicaSpecs {
				role.Template.Spec.Containers[0].SecurityContext = &corev1.SecurityContext{RunAsUser: new(int64(User))}
			}
			Submit(t, spec.Job(mpi.Options{})).WantResults(results("j", 2, " gpus=unset", "launcher", "worker-0")...)
		})
	}
}

// Past 64 hosts Open MPI would have workers start workers, and version 4 would crash on this name.
func TestOpenMPIWithManyWorkersAndALongName(t *testing.T) {
	for _, name := range []string{"Open MPI 4", "Open MPI 5"} {
		t.Run(name, func(t *testing.T) {
			spec := makes[name].spec(t, 66, mpi.Exec, "--mca", "mpi_yield_when_idle", "1")
			spec.SlotsPerWorker = nil
			job := spec.Job(mpi.Options{})
			job.Owner.Name = strings.Repeat("long-", 10) + "job"
			Submit(t, job).WantResults(results(job.Owner.Name, 1, " gpus=GPU-7", workers(66)...)...)
		})
	}
}

func torchSpec(t *testing.T, masters, workers int32, launcher, trouble string) *pytorch.Spec {
	t.Helper()
	role := func(n int32) jobs.ReplicaSpec {
		return replicas(n, "pytorch-cpu", launcher, Script(t, "allreduce.py"), trouble)
	}
	return &pytorch.Spec{NprocPerNode: new(intstr.FromInt32(1)), ReplicaSpecs: jobstest.Specs{"Master": role(masters), "Worker": role(workers)}}
}

func TestPyTorch(t *testing.T) {
	t.Run("python, after waiting for the master", func(t *testing.T) {
		job := torchSpec(t, 1, 2, "python", "none").Job(pytorch.Options{WaitImage: "debian"})
		Submit(t, job).WantResults(results("j", 1, "", "master-0", "worker-0", "worker-1")...)
	})
	t.Run("torchrun, with a process for each CPU of the limit", func(t *testing.T) {
		spec := torchSpec(t, 0, 2, "torchrun", "none")
		spec.NprocPerNode, spec.ReplicaSpecs["Worker"] = nil, fixture.Limited(spec.ReplicaSpecs["Worker"], "cpu", "3")
		Submit(t, spec.Job(pytorch.Options{})).WantResults(results("j", 3, "", workers(2)...)...)
	})
	t.Run("a lost rank restarts the whole job for one retry", func(t *testing.T) {
		spec := torchSpec(t, 1, 2, "python", "rank-dies")
		spec.RunPolicy = jobs.RunPolicy{OnFailure: jobs.RestartJob, BackoffLimit: new(int32(1))}
		job := Submit(t, spec.Job(pytorch.Options{}))
		if job.WantResults(results("j", 1, "", "master-0", "worker-0", "worker-1")...); job.Status().Failures != 1 || job.Status().Restarts != 1 {
			t.Errorf("got %+v", job.Status())
		}
	})
	t.Run("an elastic job takes a replacement back", func(t *testing.T) {
		spec := torchSpec(t, 0, 3, "torchrun", "worker-is-lost")
		spec.RunPolicy.OnFailure = jobs.RestartReplica
		spec.ElasticPolicy = &pytorch.ElasticPolicy{MinReplicas: new(int32(2)), MaxReplicas: new(int32(3)), MaxRestarts: new(int32(3))}
		job := Submit(t, spec.Job(pytorch.Options{}))
		job.Until(func() bool { return slices.Contains(job.Lines("WORKING"), "size=3") })
		if err := job.Do(jobstest.Preempt("worker-2")); err != nil {
			t.Fatal(err)
		}
		job.WantResults(results("j", 1, "", workers(3)...)...)
		if err := job.Do(jobstest.WantCounts(0, 1), jobstest.WantAttempt("worker-0", 0), jobstest.WantAttempt("worker-2", 1)); err != nil {
			t.Error(err)
		}
	})
}

func TestTensorFlow(t *testing.T) {
	role := func(n int32, program string) jobs.ReplicaSpec {
		return replicas(n, "tensorflow-cpu", "python", Script(t, program))
	}
	t.Run("multi-worker", func(t *testing.T) {
		spec := tensorflow.Spec{ReplicaSpecs: jobstest.Specs{"Chief": role(1, "multiworker.py"), "Worker": role(2, "multiworker.py")}}
		Submit(t, spec.Job()).WantResults(results("j", 1, "", "chief-0", "worker-0", "worker-1")...)
	})
	// With the longest names there are, this is the fewest workers whose cluster passes 4 KiB.
	t.Run("multi-worker from a ConfigMap", func(t *testing.T) {
		spec := tensorflow.Spec{SuccessPolicy: tensorflow.AllWorkers, ReplicaSpecs: jobstest.Specs{"Worker": role(31, "multiworker.py")}}
		spec.RunPolicy.Subdomain = strings.Repeat("s", 63)
		described := spec.Job()
		described.Owner.Name = strings.Repeat("j", 53)
		job := Submit(t, described)
		if job.WantResults(results(described.Owner.Name, 1, "", workers(31)...)...); fixture.Find[*corev1.ConfigMap](job.Objects()) == nil {
			t.Error("there was no ConfigMap")
		}
	})
	for _, sparse := range []bool{false, true} {
		t.Run(fmt.Sprint("parameter server with an evaluator, sparse ", sparse), func(t *testing.T) {
			one := role(1, "parameter_server.py")
			spec := tensorflow.Spec{EnableDynamicWorker: sparse, ReplicaSpecs: jobstest.Specs{"Chief": one, "PS": one, "Evaluator": one, "Worker": role(2, "parameter_server.py")}}
			spec.RunPolicy.SuccessRules = []jobs.SuccessRule{{Roles: []string{"Chief", "Evaluator"}}}
			Submit(t, spec.Job()).WantResults("chief sum=10 on=job:ps tasks=['chief', 'ps', 'worker']", "ps 0 host=j-ps-0", "worker 0 host=j-worker-0", "worker 1 host=j-worker-1",
				"evaluator host=j-evaluator-0 tasks=['chief', 'evaluator', 'ps', 'worker']")
		})
	}
}
