package mpi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/internal/podedit"
	"github.com/jobkit/jobkit/jobs"
)

const (
	kubectlFolder = "/opt/kube"
	kubectlVolume = "mpi-job-kubectl"
	workersVolume = "mpi-job-workers"

	// idleScript outlasts any job, and unlike a bare sleep it obeys SIGTERM as process 1.
	idleScript = `trap 'exit 143' TERM; sleep 2147483647 & wait`
)

// ExecOptions say how an [ExecAgent] enters a pod.
type ExecOptions struct {
	// Container is the container to enter.
	Container string
	// Containers names another for some pods.
	Containers map[string]string
	// Kubectl is the program to run. The default is "/opt/kube/kubectl".
	Kubectl string
}

// ExecAgent is the script through which MPI runs a command on a host, by way of
// kubectl exec. It refuses a name that a shell could take for more than a word.
func ExecAgent(opts ExecOptions) (string, error) {
	kubectl := cmp.Or(opts.Kubectl, kubectlFolder+"/kubectl")
	if !plainWord(kubectl, "/") {
		return "", fmt.Errorf(`the path of kubectl, %q, must be letters, digits, "/", ".", "_" and "-"`, kubectl)
	}
	agent := `#!/bin/sh
# Hydra puts ssh's options before the host.
while [ "${1#-}" != "$1" ]; do shift; done
pod=${1%%.*}
shift
container=` + opts.Container + "\n"
	words := []string{opts.Container}
	for _, pod := range slices.Sorted(maps.Keys(opts.Containers)) {
		agent += `[ "$pod" != ` + pod + ` ] || container=` + opts.Containers[pod] + "\n"
		words = append(words, pod, opts.Containers[pod])
	}
	for _, word := range words {
		if !plainWord(word, "") {
			return "", fmt.Errorf("%q is not the name of a pod or container", word)
		}
	}
	return agent + `exec ` + kubectl + ` exec "$pod" --container "$container" -- /bin/sh -c "$*"` + "\n", nil
}

// needsWorkersFile reports whether kubectl-delivery cannot use the launcher's hostfile.
func (w wirer) needsWorkersFile() bool {
	return w.spec.Transport == Exec && (w.launcherIsHost || w.spec.Implementation.hydra())
}

func (w wirer) overExec() (wiring jobs.Wiring, err error) {
	hosts := w.hosts(w.worker.Members())
	workers, exec := hosts, ExecOptions{Container: cmp.Or(w.worker.Main().Name, w.launcher.Main().Name)}
	if w.launcherIsHost {
		workers, exec.Containers = hosts[1:], map[string]string{hosts[0].Name: w.launcher.Main().Name}
	}
	if w.files[agentKey], err = ExecAgent(exec); err != nil {
		return wiring, err
	}
	if w.needsWorkersFile() {
		if w.files[workersKey], err = Hostfile(OpenMPI, workers); err != nil {
			return wiring, err
		}
	}

	name := w.job.ChildName(Launcher, 0)
	template := &w.launcher.Template.Spec
	named := cmp.Or(template.ServiceAccountName, template.DeprecatedServiceAccount)
	if named == "" {
		wiring.Resources = append(wiring.Resources, jobs.NewResource(corev1.SchemeGroupVersion.WithKind("ServiceAccount"), name,
			func(account *corev1.ServiceAccount) { account.Labels = labels.Merge(account.Labels, w.appLabel()) }))
	}
	account := cmp.Or(named, name)
	wiring.Resources = append(wiring.Resources, w.role(name, hosts), w.roleBinding(name, account))
	wiring.Edit = func(d jobs.Draft) {
		if d.Role == Launcher {
			d.Pod.Spec.ServiceAccountName = account
			w.editExecLauncher(d)
			return
		}
		w.mountConfig(d, agentKey) // Open MPI's daemons look for the agent, though they never call it
		if hasNoCommand(*d.Main()) {
			d.Main().Command = script(idleScript)
		}
	}
	return wiring, nil
}

func (w wirer) editExecLauncher(d jobs.Draft) {
	kubectl := corev1.VolumeMount{Name: kubectlVolume, MountPath: kubectlFolder}
	podedit.AddVolume(d.Pod, kubectlVolume, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	podedit.AddMount(d.Main(), kubectl)
	w.mountConfig(d, agentKey, hostfileKey, discoverKey)

	hostfile := corev1.VolumeMount{Name: configVolume, MountPath: configFolder}
	if w.needsWorkersFile() {
		hostfile.Name = workersVolume
		podedit.AddVolume(d.Pod, workersVolume, w.configFiles(workersKey))
	}
	size := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("512Mi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("5Gi"),
	}
	podedit.AddInitContainer(d.Pod, corev1.Container{
		Name: "kubectl-delivery", Image: w.deliveryImage, ImagePullPolicy: corev1.PullIfNotPresent,
		Env:          []corev1.EnvVar{jobs.Env("TARGET_DIR", kubectlFolder), jobs.Env("NAMESPACE", w.job.Owner.Namespace)},
		VolumeMounts: []corev1.VolumeMount{kubectl, hostfile},
		Resources:    corev1.ResourceRequirements{Requests: size, Limits: size.DeepCopy()},
	})
	w.editLauncher(d, Launch{Agent: configFolder + "/" + agentKey})
}

func (w wirer) role(name string, hosts []Host) jobs.Resource {
	return jobs.NewResource(rbacv1.SchemeGroupVersion.WithKind("Role"), name, func(role *rbacv1.Role) {
		role.Labels = labels.Merge(role.Labels, w.appLabel())
		// kubectl-delivery lists and watches, which cannot be limited to names.
		role.Rules = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get", "list", "watch"}}}
		if len(hosts) == 0 {
			return // a rule with no names would grant every pod
		}
		exec := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods/exec"}, Verbs: []string{"create"}}
		for _, host := range hosts {
			exec.ResourceNames = append(exec.ResourceNames, host.Name)
		}
		role.Rules = append(role.Rules, exec)
	})
}

func (w wirer) roleBinding(name, account string) jobs.Resource {
	return jobs.NewResource(rbacv1.SchemeGroupVersion.WithKind("RoleBinding"), name, func(binding *rbacv1.RoleBinding) {
		binding.Labels = labels.Merge(binding.Labels, w.appLabel())
		binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name}
		binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: account, Namespace: w.job.Owner.Namespace}}
	})
}
