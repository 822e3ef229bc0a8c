package mpi

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podedit"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs"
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

type plugin struct {
	spec          *Spec
	deliveryImage string
}

// A wirer wires one pass over a job.
type wirer struct {
	plugin
	job              jobs.Job
	launcher, worker jobs.Role
	launcherIsHost   bool
	// files are the ConfigMap's data.
	files map[string]string
}

func (p plugin) Wire(t jobs.Topology) (jobs.Wiring, error) {
	w := wirer{plugin: p, job: t.Job, launcher: t.Job.Role(Launcher), worker: t.Job.Role(Worker), files: map[string]string{}}
	w.launcherIsHost = p.spec.RunLauncherAsWorker || slices.ContainsFunc(w.launcher.Template.Spec.Containers, podedit.UsesGPU)
	if err := w.check(); err != nil {
		return jobs.Wiring{}, err
	}
	var err error
	if w.files[hostfileKey], err = Hostfile(p.spec.Implementation, w.hosts(w.worker.Members())); err != nil {
		return jobs.Wiring{}, err
	}
	if w.files[discoverKey], err = DiscoverHosts(w.hosts(slices.Values(t.Ready(Worker)))); err != nil {
		return jobs.Wiring{}, err
	}

	var wiring jobs.Wiring
	if p.spec.Transport == SSH {
		wiring = w.overSSH()
	} else if wiring, err = w.overExec(); err != nil {
		return jobs.Wiring{}, err
	}
	wiring.Resources = append(wiring.Resources, jobs.NewResource(corev1.SchemeGroupVersion.WithKind("ConfigMap"), w.configName(),
		func(cm *corev1.ConfigMap) {
			cm.Labels = labels.Merge(cm.Labels, w.appLabel())
			cm.Data = labels.Merge(cm.Data, w.files) // a key stays for as long as a pod may mount it
		}))
	return wiring, nil
}

func (w wirer) check() error {
	if name := w.job.Owner.Name; strings.Contains(name, ".") {
		return field.Invalid(field.NewPath("metadata", "name"), name, "must not hold a dot, at which MPI cuts host names")
	}
	// Each worker has a line in the hostfile and the discovery script, and maybe in a second hostfile.
	line := len(w.hostName(Worker, max(w.worker.Span()-1, 0))) + len(" slots=\n") + len(strconv.Itoa(int(*w.spec.SlotsPerWorker)))
	files := 2
	if w.needsWorkersFile() {
		files++
	}
	const scripts = 2048
	if fit := (limits.Object - scripts) / (files * line); int(w.worker.Span()) > fit {
		return field.Invalid(w.worker.Path.Child("replicas"), w.worker.Replicas,
			fmt.Sprintf("a ConfigMap holds %d bytes, so at most %d workers fit: use fewer, or a shorter job name", limits.Object, fit))
	}
	return nil
}

// hosts are the given workers, after the launcher if it is a host.
func (w wirer) hosts(workers iter.Seq[int32]) []Host {
	hosts := make([]Host, 0, w.worker.Size()+1)
	if w.launcherIsHost {
		// Under its bare host name, every MPI knows the launcher for itself.
		hosts = append(hosts, Host{w.job.ChildName(Launcher, 0), *w.spec.SlotsPerWorker})
	}
	for index := range workers {
		hosts = append(hosts, Host{w.hostName(Worker, index), *w.spec.SlotsPerWorker})
	}
	return hosts
}

func (w wirer) hostName(role string, index int32) string {
	if w.spec.Transport == SSH {
		return w.job.Address(role, index)
	}
	return w.job.ChildName(role, index)
}

func (w wirer) configName() string { return w.job.Owner.Name + "-config" }

// appLabel is the label by which Kubeflow's users find an MPI job's objects.
func (w wirer) appLabel() labels.Set { return labels.Set{"app": w.job.Owner.Name} }

// configFiles is a volume with some of the ConfigMap's files.
func (w wirer) configFiles(keys ...string) corev1.VolumeSource {
	source := &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: w.configName()}}
	for _, key := range keys {
		item := corev1.KeyToPath{Key: key, Path: key, Mode: new(int32(0o444))}
		if strings.HasSuffix(key, ".sh") {
			item.Mode = new(int32(0o555))
		} else if key == workersKey {
			item.Path = hostfileKey
		}
		source.Items = append(source.Items, item)
	}
	return corev1.VolumeSource{ConfigMap: source}
}

func (w wirer) mountConfig(d jobs.Draft, keys ...string) {
	podedit.AddVolume(d.Pod, configVolume, w.configFiles(keys...))
	podedit.AddMount(d.Main(), corev1.VolumeMount{Name: configVolume, MountPath: configFolder})
}

// editLauncher does what both transports need.
func (w wirer) editLauncher(d jobs.Draft, launch Launch) {
	launch.Hostfile, launch.Hosts = configFolder+"/"+hostfileKey, w.worker.Span()+1
	jobs.AddEnv(d.Main(), LauncherEnv(launch)...)
	if !w.launcherIsHost {
		hideGPUs(d.Main(), w.spec.Implementation)
	}
	if w.spec.Transport == SSH || w.spec.Implementation.hydra() {
		podedit.AddInitContainer(d.Pod, w.nameWaiter(*d.Main()))
	}
}

// hideGPUs keeps NVIDIA's runtime from giving a launcher every GPU of its node.
// Hydra would copy the blank variables to the ranks, so there they are unset again
// before the command runs. That takes a command; without one, nothing is hidden.
func hideGPUs(main *corev1.Container, implementation Implementation) {
	const devices, capabilities = "NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES"
	if implementation.hydra() {
		chosen := slices.ContainsFunc(main.Env, func(e corev1.EnvVar) bool { return e.Name == devices || e.Name == capabilities })
		if chosen || len(main.Command) == 0 {
			return
		}
		main.Command = script("unset "+devices+" "+capabilities+`; exec "$@"`, main.Command...)
	}
	jobs.AddEnv(main, jobs.Env(devices, ""), jobs.Env(capabilities, ""))
}

// waitScript waits for the name in its first argument, and for those in the hostfile
// in its second, if any. It reads the file anew each round, in case the job shrinks.
const waitScript = `resolves() { getent hosts "$1" || nslookup "$1"; } >/dev/null 2>&1
all_resolve() {
  resolves "$1" || { echo "waiting for $1"; return 1; }
  while IFS=' :' read -r host rest; do
    resolves "$host" || { echo "waiting for $host"; return 1; }
  done <"${2:-/dev/null}"
}
if ! command -v getent >/dev/null && ! command -v nslookup >/dev/null; then
  echo "not waiting for names: the image has neither getent nor nslookup"; exit 0
fi
until all_resolve "$@"; do sleep 1; done`

// nameWaiter holds the launcher back until DNS has caught up. ssh gives up at once
// on an unknown worker, and Hydra's workers on an unknown launcher.
func (w wirer) nameWaiter(main corev1.Container) corev1.Container {
	waiter := corev1.Container{
		Name: "wait-for-hosts", Image: main.Image, ImagePullPolicy: main.ImagePullPolicy,
		Command:   script(waitScript, w.job.Address(Launcher, 0)),
		Resources: *main.Resources.DeepCopy(), SecurityContext: main.SecurityContext.DeepCopy(),
	}
	if w.spec.Transport == SSH {
		waiter.Command = append(waiter.Command, configFolder+"/"+hostfileKey)
		waiter.VolumeMounts = []corev1.VolumeMount{{Name: configVolume, MountPath: configFolder}}
	}
	return waiter
}

// script is a command that runs a shell script. Its arguments stay arguments.
func script(body string, args ...string) []string {
	return append([]string{"/bin/sh", "-c", text.Unexpanded(body), "sh"}, args...)
}

func hasNoCommand(container corev1.Container) bool {
	return len(container.Command)+len(container.Args) == 0
}
