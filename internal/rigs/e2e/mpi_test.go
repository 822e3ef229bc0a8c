//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

// mpiUser is the trainer image's user other than root.
const mpiUser = 4321

// An mpiMake is one of the installed MPIs. Debian's is in the image.
type mpiMake struct {
	framework      string
	implementation mpi.Implementation
}

var (
	debian = mpiMake{"debian", mpi.OpenMPI}
	makes  = map[string]mpiMake{
		"Open MPI 4": debian, "Open MPI 5": {"openmpi", mpi.OpenMPI}, "MPICH": {"mpich", mpi.MPICH}, "Intel MPI": {"impi_rt", mpi.Intel},
	}
)

func (m mpiMake) replicas(n int32, command ...string) jobs.ReplicaSpec {
	if m == debian {
		return replicas(n, "trainer:dev", command...)
	}
	role := withFramework(n, m.framework, command...)
	if folder := folderOf(m.framework); m.implementation == mpi.Intel {
		jobs.AddEnv(mainOf(role), jobs.Env("I_MPI_ROOT", folder), jobs.Env("LD_LIBRARY_PATH", folder+"/lib"), jobs.Env("FI_PROVIDER_PATH", folder+"/lib"))
	}
	return role
}

// spec is a job that runs the test program once in each slot.
func (m mpiMake) spec(workers int32, transport mpi.Transport, flags ...string) *mpi.Spec {
	mpirun := folderOf(m.framework) + "/bin/mpirun"
	if m == debian {
		mpirun = "mpirun"
	}
	launcher := m.replicas(1, slices.Concat([]string{mpirun}, flags, []string{"/opt/allreduce-" + m.framework})...)
	worker := m.replicas(workers)
	jobs.AddEnv(mainOf(worker), jobs.Env("NVIDIA_VISIBLE_DEVICES", "GPU-7")) // as a device plugin would
	return &mpi.Spec{
		Implementation: m.implementation, Transport: transport, SlotsPerWorker: ptr.To[int32](2),
		ReplicaSpecs: roles{"Launcher": launcher, "Worker": worker},
	}
}

func TestMPI(t *testing.T) {
	for name, m := range makes {
		t.Run(name+"/exec", func(t *testing.T) {
			t.Parallel()
			j := submit(t, "MPIJob", m.spec(2, mpi.Exec))
			j.wantResults(results("j", 2, " gpus=GPU-7", workers(2)...)...)
			// A condition stays in the list once it has been true.
			if stalled := j.status().Condition(status.Stalled); stalled.Reason != "" {
				t.Errorf("the job was stalled: %+v", stalled)
			}
		})
		// An ssh session has none of its container's variables. They must not come blank either.
		t.Run(name+"/ssh", func(t *testing.T) {
			t.Parallel()
			spec := m.spec(2, mpi.SSH)
			spec.LauncherCreationPolicy = mpi.AtStartup
			submit(t, "MPIJob", spec).wantResults(results("j", 2, " gpus=unset", workers(2)...)...)
		})
		t.Run(name+"/ssh as a user, with the launcher as a host", func(t *testing.T) {
			t.Parallel()
			spec := m.spec(1, mpi.SSH)
			spec.SSHAuthMountPath = "/home/mpiuser/.ssh"
			spec.RunLauncherAsWorker = true
			for _, role := range spec.ReplicaSpecs {
				mainOf(role).SecurityContext = &corev1.SecurityContext{RunAsUser: ptr.To(int64(mpiUser))}
			}
			submit(t, "MPIJob", spec).wantResults(results("j", 2, " gpus=unset", "launcher", "worker-0")...)
		})
	}
}

// Horovod's images carry this generation, which aborts on a setting that it does not know.
func TestOpenMPI3(t *testing.T) {
	t.Parallel()
	spec := mpiMake{"openmpi3", mpi.OpenMPI}.spec(2, mpi.Exec, "--allow-run-as-root")
	submit(t, "MPIJob", spec).wantResults(results("j", 2, " gpus=GPU-7", workers(2)...)...)
}

func TestOpenMPI5BindsAsItsCommandAsks(t *testing.T) {
	t.Parallel()
	spec := makes["Open MPI 5"].spec(1, mpi.Exec)
	mainOf(spec.ReplicaSpecs["Launcher"]).Command = []string{
		folderOf("openmpi") + "/bin/mpirun", "-np", "1", "--map-by", "slot:PE=1:hwtcpus", "sh", "-c", "echo RESULT cpus=$(nproc)",
	}
	submit(t, "MPIJob", spec).wantResults("cpus=1")
}

// Past 64 hosts Open MPI would have workers start workers, and version 4 would crash on this name.
func TestOpenMPIWithManyWorkersAndALongName(t *testing.T) {
	for _, version := range []string{"Open MPI 4", "Open MPI 5"} {
		t.Run(version, func(t *testing.T) {
			spec := makes[version].spec(66, mpi.Exec, "--mca", "mpi_yield_when_idle", "1")
			spec.SlotsPerWorker = nil
			name := strings.Repeat("long-", 10) + "job"
			newJob(t, newNamespace(t), "MPIJob", name, spec).create().wantResults(results(name, 1, " gpus=GPU-7", workers(66)...)...)
		})
	}
}

func restrictedNamespace(t *testing.T) string {
	t.Helper()
	namespace := newNamespace(t)
	run(t, "kubectl", "label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
	return namespace
}

// restricted has the main container, and nothing else, meet Pod Security's strictest level.
func restricted(role jobs.ReplicaSpec) jobs.ReplicaSpec {
	mainOf(role).SecurityContext = &corev1.SecurityContext{
		RunAsUser: ptr.To(int64(mpiUser)), RunAsNonRoot: ptr.To(true), AllowPrivilegeEscalation: ptr.To(false),
		Capabilities:   &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
	return role
}

func TestMPIPassesPodSecurity(t *testing.T) {
	t.Parallel()
	spec := debian.spec(1, mpi.Exec)
	spec.LauncherCreationPolicy = mpi.AtStartup
	for _, role := range spec.ReplicaSpecs {
		restricted(role)
	}
	newJob(t, restrictedNamespace(t), "MPIJob", "j", spec).create().wantResults(results("j", 2, " gpus=GPU-7", "worker-0")...)
}

func TestADrainedMPIWorkerCostsNoFailure(t *testing.T) {
	t.Parallel()
	spec := debian.spec(2, mpi.Exec)
	mainOf(spec.ReplicaSpecs["Launcher"]).Command = []string{"mpirun", "sh", "-c", "echo WORKING; sleep 600"}
	spec.RunPolicy.BackoffLimit = ptr.To[int32](0)
	j := submit(t, "MPIJob", spec)
	j.untilPrints("WORKING")
	j.evict("worker-1")
	j.until("restart", func(s status.Job) bool { return s.Restarts == 1 && s.Is(status.Running) })
	j.untilPrints("WORKING")
	j.wantCounts(0, 1)
}

// A name that is asked for too early stays unknown to a DNS cache for up to 30 s.
func TestALauncherAsksForNoNameTooEarly(t *testing.T) {
	const namespace = "cached-dns"
	run(t, "kubectl", "create", "namespace", namespace)
	prepare(t, namespace)
	for i, name := range []string{"Open MPI 4", "MPICH"} {
		j := newJob(t, namespace, "MPIJob", fmt.Sprint("j", i), makes[name].spec(2, mpi.SSH)).create()
		j.untilIs(status.Succeeded)
		if logs := strings.Join(j.logs(), "\n"); strings.Contains(logs, "waiting for") {
			t.Errorf("%s waited for a name:\n%s", name, logs)
		}
	}
}

// The Role names a pod only once that exists, so this launcher must wait for its rights too.
func TestALauncherThatIsAHostStartsWithItsWorkers(t *testing.T) {
	t.Parallel()
	spec := debian.spec(2, mpi.Exec)
	spec.LauncherCreationPolicy = mpi.AtStartup
	spec.RunLauncherAsWorker = true
	j := submit(t, "MPIJob", spec)
	j.untilIs(status.Succeeded)
	eventually(t, func() error {
		if roles := run(t, "kubectl", "-n", j.object.GetNamespace(), "get", "roles", "-o", "name"); roles != "" {
			return fmt.Errorf("the finished job still has %s", roles)
		}
		return nil
	})
}

// These are the commands of the vendors' guides to mpi-operator.
func TestAV2beta1LauncherIsAJob(t *testing.T) {
	t.Parallel()
	spec := debian.spec(2, "")
	mainOf(spec.ReplicaSpecs["Launcher"]).Command = []string{"sh", "-c", "[ -e /shared/tried ] || { touch /shared/tried; exit 1; }; mpirun /opt/allreduce-debian"}
	launcher := spec.ReplicaSpecs["Launcher"]
	launcher.RestartPolicy = jobs.RestartOnFailure
	spec.ReplicaSpecs["Launcher"] = launcher
	share(t, spec.ReplicaSpecs)
	j := newJob(t, newNamespace(t), "MPIJob", "j", spec)
	j.object.SetAPIVersion("kubeflow.org/v2beta1")
	j.create().untilIs(status.Succeeded)

	namespace := j.object.GetNamespace()
	run(t, "kubectl", "-n", namespace, "wait", "--for=condition=Complete", "job/j-launcher")
	for _, which := range []string{"job/j-launcher", "-ljob-name=j-launcher"} {
		if logs := run(t, "kubectl", "-n", namespace, "logs", which); strings.Count(logs, "size=4 sum=10") != 4 {
			t.Errorf("kubectl logs %s gives:\n%s", which, logs)
		}
	}
}
