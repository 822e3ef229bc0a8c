package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	configFolder = "/etc/mpi"
	configVolume = "mpi-job-config"

	// The ConfigMap's keys, which are file names too.
	hostfileKey = "hostfile"
	discoverKey = "discover_hosts.sh"
	agentKey    = "kubexec.sh"
	// workersKey is the hostfile that kubectl-delivery reads, where it differs.
	workersKey = "workers"
)

// Setup is one MPI job, under the names that you give its hosts and objects. Its methods
// do the whole wiring of plain pod specs, and keep whatever a spec sets itself.
//
// You make the objects. Every job needs a ConfigMap of [Setup.Files]. Over ssh it needs a
// Secret of [SSHKeys], and over exec a service account and [Setup.ExecRBAC]. Unless it is
// Open MPI over exec, the launcher's and the workers' names must resolve: give each pod a
// hostname and a subdomain, and the job a headless Service that publishes addresses that
// are not ready.
type Setup struct {
	// Transport is Exec if unset, and Implementation OpenMPI.
	Transport      Transport
	Implementation Implementation

	// Launcher is the launcher's address, such as "run-launcher.run". Its first part is the
	// pod's host name.
	Launcher string
	// Workers are the workers in the order of their ranks: their addresses over ssh, and
	// their pods' names over exec. With none, MPI runs every rank on the launcher.
	Workers []string
	// MaxWorkers is the most that Workers may grow to while the launcher runs, if that is more.
	MaxWorkers int32
	// Slots is how many ranks a host takes. It is 1 if unset.
	Slots int32
	// LauncherIsHost gives the launcher ranks too. Over exec, its host name must then be its pod's name.
	LauncherIsHost bool
	// LauncherContainer and WorkerContainer name the containers that run MPI. Each is its
	// pod's first if unset, except that exec needs the name of any that it enters.
	LauncherContainer, WorkerContainer string
	// WorkersAreReady says that you make the launcher only once every worker is ready. Without
	// it, the launcher waits for them itself.
	WorkersAreReady bool
	// ConfigMap is the name of the ConfigMap.
	ConfigMap string

	// Secret is the name of the Secret, for ssh.
	Secret string
	// SSHAuthMountPath is the folder that gets the keys. It is /root/.ssh if unset.
	SSHAuthMountPath string

	// Namespace is the job's, and ServiceAccount the launcher's, for exec.
	Namespace, ServiceAccount string
	// KubectlDeliveryImage copies kubectl to the launcher, for exec. The default is Kubeflow's.
	KubectlDeliveryImage string
}

// Files returns the data of the job's ConfigMap. Ready are those of the workers that elastic
// Horovod may use now; pass nil if you do not run that. When you update the ConfigMap, keep
// any key that is no longer returned, because a pod may still mount it.
func (s Setup) Files(ready []string) (map[string]string, error) {
	s, err := s.complete()
	if err != nil {
		return nil, err
	}
	if listed := sets.New(s.Workers...); listed.Len() < len(s.Workers) || !listed.HasAll(ready...) {
		return nil, errors.New("mpi.Setup: Workers must list each worker once, and all that are ready")
	}
	files := map[string]string{}
	var hostfileErr, discoverErr, execErr error
	files[hostfileKey], hostfileErr = Hostfile(s.Implementation, s.hosts(s.Workers))
	files[discoverKey], discoverErr = DiscoverHosts(s.hosts(ready))
	if s.Transport == Exec {
		execErr = s.addExecFiles(files)
	}
	if err := cmp.Or(hostfileErr, discoverErr, execErr); err != nil {
		return nil, err
	}

	size := 0
	for _, content := range files {
		size += len(content)
	}
	if size > limits.Object {
		return nil, fmt.Errorf("mpi.Setup: the files take %d bytes, and a ConfigMap holds %d: use fewer workers, or shorter names", size, limits.Object)
	}
	return files, nil
}

// WireLauncher gives a launcher's spec its files, variables and init containers, and its
// keys or its kubectl. The worker's spec, which may be nil, is only read: it says which
// port the workers' sshd listens on.
//
// A launcher that is no host and asks for no GPU has its node's GPUs hidden from it.
func (s Setup) WireLauncher(launcher, worker *corev1.PodSpec) error {
	s, err := s.complete()
	if err != nil {
		return err
	}
	main, err := podspec.Container(launcher, s.LauncherContainer)
	if err != nil {
		return fmt.Errorf("wiring an MPI launcher: %w", err)
	}
	if own := accountOf(launcher); s.Transport == Exec && own != "" && own != s.ServiceAccount {
		return fmt.Errorf("wiring an MPI launcher: its spec has the service account %q, so Setup.ServiceAccount must be that too", own)
	}
	launch := Launch{Hostfile: configFolder + "/" + hostfileKey, Hosts: max(s.MaxWorkers, int32(len(s.Workers))) + 1}
	launch.ShortNames = !slices.ContainsFunc(append([]string{s.Launcher}, s.Workers...), isLongName)
	launch.OwnBinding = podspec.Mentions(main, "-map-by", "-bind-to", "-cpus-per", "-rankfile", "-cpu-set", "-cpu-list")
	s.resolveInCluster(launcher)
	if s.Transport == SSH {
		pods.AddEnv(main, s.sshLauncherEnv()...)
		s.mountKeys(launcher, main)
		s.mountFiles(launcher, main, hostfileKey, discoverKey)
		launch.SSHArgs = s.sshArgs(worker)
	} else {
		s.wireExecLauncher(launcher, main)
		launch.Agent = configFolder + "/" + agentKey
	}
	pods.AddEnv(main, LauncherEnv(launch)...)
	if !s.LauncherIsHost {
		hideGPUs(main, s.Implementation)
	}
	if s.needsDNS() {
		pods.AddInitContainer(launcher, s.nameWaiter(main))
	}
	return nil
}

// WireWorker gives a worker's spec its keys or its files. Over ssh, a container with neither
// command nor arguments runs sshd. Over exec, one with no command idles, whatever its arguments.
func (s Setup) WireWorker(worker *corev1.PodSpec) error {
	s, err := s.complete()
	if err != nil {
		return err
	}
	main, err := podspec.Container(worker, s.WorkerContainer)
	if err != nil {
		return fmt.Errorf("wiring an MPI worker: %w", err)
	}
	command := script(idleScript)
	if s.Transport == SSH {
		pods.AddEnv(main, pods.Env(roleVariable, "worker"))
		s.mountKeys(worker, main)
		command = s.sshd(s.runsAsRoot(worker, main))
	} else {
		// Open MPI's daemons look for the agent, though they never call it.
		s.mountFiles(worker, main, agentKey)
	}
	if s.Transport == Exec && len(main.Command) == 0 {
		main.Args = nil // as in Kubeflow, where they are often a copy of the launcher's
	}
	if hasNoCommand(main) {
		main.Command = command
	}
	s.resolveInCluster(worker)
	return nil
}

// complete returns the setup with its defaults, or says what it lacks.
func (s Setup) complete() (Setup, error) {
	s.Transport = cmp.Or(s.Transport, Exec)
	s.Implementation = cmp.Or(s.Implementation, OpenMPI)
	s.Slots = cmp.Or(s.Slots, 1)
	s.SSHAuthMountPath = cmp.Or(s.SSHAuthMountPath, rootSSH)
	s.KubectlDeliveryImage = cmp.Or(s.KubectlDeliveryImage, defaultDeliveryImage)

	notAName := func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 }
	var problem string
	switch {
	case s.Transport != Exec && s.Transport != SSH:
		problem = fmt.Sprintf("the Transport %q must be %s or %s", s.Transport, Exec, SSH)
	case s.Implementation != OpenMPI && !s.Implementation.hydra():
		problem = fmt.Sprintf("the Implementation %q must be %s, %s or %s", s.Implementation, OpenMPI, MPICH, Intel)
	case s.Transport == Exec && s.Secret != "":
		problem = "a Secret has no use without ssh: set Transport to SSH"
	case notAName(s.ConfigMap):
		problem = fmt.Sprintf("ConfigMap must name the ConfigMap that holds the Files, not %q", s.ConfigMap)
	case s.Transport == SSH && notAName(s.Secret):
		problem = fmt.Sprintf("Secret must name the Secret that holds the SSHKeys, not %q", s.Secret)
	case s.Transport == SSH && !safeFolder(s.SSHAuthMountPath):
		problem = fmt.Sprintf("SSHAuthMountPath, %q, %s", s.SSHAuthMountPath, folderRule)
	case s.Transport == Exec && (notAName(s.ServiceAccount) || notAName(s.Namespace)):
		problem = fmt.Sprintf("exec needs the launcher's ServiceAccount and Namespace, not %q and %q", s.ServiceAccount, s.Namespace)
	case (s.needsDNS() || s.LauncherIsHost) && !plainWord(s.Launcher, ""):
		problem = fmt.Sprintf("Launcher must be the launcher's address, not %q", s.Launcher)
	default:
		return s, nil
	}
	return s, errors.New("mpi.Setup: " + problem)
}

// resolveInCluster mends a DNS policy that on the host's network would mean the node's resolver.
func (s Setup) resolveInCluster(spec *corev1.PodSpec) {
	if s.needsDNS() && spec.HostNetwork && cmp.Or(spec.DNSPolicy, corev1.DNSClusterFirst) == corev1.DNSClusterFirst {
		spec.DNSPolicy = corev1.DNSClusterFirstWithHostNet
	}
}

// isLongName reports whether Open MPI 4.1 would overrun its buffer on a host's name.
func isLongName(address string) bool {
	const longestPrefix = 49
	return strings.IndexAny(address+"0", "0123456789") > longestPrefix
}

// needsDNS is false only for Open MPI over exec, whose workers call the launcher back by its IP address.
func (s Setup) needsDNS() bool { return s.Transport == SSH || s.Implementation.hydra() }

// hosts are the given workers, after the launcher if it is a host.
func (s Setup) hosts(workers []string) []Host {
	hosts := make([]Host, 0, len(workers)+1)
	if s.LauncherIsHost {
		// Under its bare host name, every MPI knows the launcher for itself.
		hosts = append(hosts, Host{Name: hostName(s.Launcher), Slots: s.Slots})
	}
	for _, name := range workers {
		hosts = append(hosts, Host{Name: name, Slots: s.Slots})
	}
	return hosts
}

func hostName(address string) string {
	name, _, _ := strings.Cut(address, ".")
	return name
}

// filesVolume is a volume with some of the ConfigMap's files.
func (s Setup) filesVolume(keys ...string) corev1.VolumeSource {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: s.ConfigMap}}
	for _, key := range keys {
		item := corev1.KeyToPath{Key: key, Path: key, Mode: ptr.To(int32(0o444))}
		if strings.HasSuffix(key, ".sh") {
			item.Mode = ptr.To(int32(0o555))
		} else if key == workersKey {
			item.Path = hostfileKey
		}
		source.Items = append(source.Items, item)
	}
	return corev1.VolumeSource{ConfigMap: source}
}

func (s Setup) mountFiles(spec *corev1.PodSpec, main *corev1.Container, keys ...string) {
	pods.AddVolume(spec, configVolume, s.filesVolume(keys...))
	pods.AddMount(main, corev1.VolumeMount{Name: configVolume, MountPath: configFolder})
}
