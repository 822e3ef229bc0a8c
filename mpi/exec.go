package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

const (
	defaultDeliveryImage = "ghcr.io/kubeflow/training-v1/kubectl-delivery:latest"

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

// ExecRBAC returns a Role and a RoleBinding of the given name. They let the launcher's service
// account read the namespace's pods, and exec into the job's own hosts and no others. Create
// the Role first. Anybody may take the name of a pod that does not exist, so list only the Workers
// that you have made, update the Role when they change, and delete it when the job finishes.
func (s Setup) ExecRBAC(name string) (*rbacv1.Role, *rbacv1.RoleBinding, error) {
	s, err := s.complete()
	if err != nil {
		return nil, nil, err
	}
	if s.Transport != Exec {
		return nil, nil, errors.New("mpi.Setup: only the Transport Exec needs a Role")
	}
	role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: name}}
	role.SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind("Role"))
	// kubectl-delivery lists and watches, which cannot be limited to names.
	role.Rules = []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get", "list", "watch"}}}
	exec := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods/exec"}, Verbs: []string{"create"}}
	for _, host := range s.hosts(s.Workers) {
		exec.ResourceNames = append(exec.ResourceNames, hostName(host.Name))
	}
	// A rule with no names would grant every pod.
	if len(exec.ResourceNames) > 0 {
		role.Rules = append(role.Rules, exec)
	}

	binding := &rbacv1.RoleBinding{ObjectMeta: role.ObjectMeta}
	binding.SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind("RoleBinding"))
	binding.RoleRef = rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name}
	binding.Subjects = []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: s.ServiceAccount, Namespace: s.Namespace}}
	return role, binding, nil
}

// needsWorkersFile reports whether kubectl-delivery cannot use the launcher's hostfile. It
// reads only Open MPI's dialect, and would wait for ever for the launcher to be ready.
func (s Setup) needsWorkersFile() bool {
	return s.Transport == Exec && (s.LauncherIsHost || s.Implementation.hydra())
}

func (s Setup) addExecFiles(files map[string]string) (err error) {
	if s.WorkerContainer == "" || (s.LauncherIsHost && s.LauncherContainer == "") {
		return errors.New("mpi.Setup: exec needs WorkerContainer, and LauncherContainer if the launcher is a host")
	}
	opts := ExecOptions{Container: s.WorkerContainer}
	workers := s.hosts(s.Workers)
	if s.LauncherIsHost {
		opts.Containers = map[string]string{workers[0].Name: s.LauncherContainer}
		workers = workers[1:]
	}
	files[agentKey], err = ExecAgent(opts)
	if err == nil && s.needsWorkersFile() {
		files[workersKey], err = Hostfile(OpenMPI, workers)
	}
	return err
}

// accountOf is the service account that a spec names, if any.
func accountOf(spec *corev1.PodSpec) string {
	return cmp.Or(spec.ServiceAccountName, spec.DeprecatedServiceAccount)
}

func (s Setup) wireExecLauncher(spec *corev1.PodSpec, main *corev1.Container) {
	spec.ServiceAccountName = s.ServiceAccount
	kubectl := corev1.VolumeMount{Name: kubectlVolume, MountPath: kubectlFolder}
	pods.AddVolume(spec, kubectlVolume, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	pods.AddMount(main, kubectl)
	s.mountFiles(spec, main, agentKey, hostfileKey, discoverKey)

	hostfile := corev1.VolumeMount{Name: configVolume, MountPath: configFolder}
	if s.needsWorkersFile() {
		hostfile.Name = workersVolume
		pods.AddVolume(spec, workersVolume, s.filesVolume(workersKey))
	}
	size := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("100m"),
		corev1.ResourceMemory:           resource.MustParse("512Mi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("5Gi"),
	}
	pods.AddInitContainer(spec, corev1.Container{
		Name:            "kubectl-delivery",
		Image:           s.KubectlDeliveryImage,
		ImagePullPolicy: corev1.PullIfNotPresent,
		Env:             []corev1.EnvVar{pods.Env("TARGET_DIR", kubectlFolder), pods.Env("NAMESPACE", s.Namespace)},
		VolumeMounts:    []corev1.VolumeMount{kubectl, hostfile},
		Resources:       corev1.ResourceRequirements{Requests: size, Limits: size.DeepCopy()},
		SecurityContext: podspec.HelperContext(spec, main),
	})
	if !s.WorkersAreReady || s.LauncherIsHost {
		waiter := likeMain("wait-for-workers", main, script(s.readyScript()))
		waiter.VolumeMounts = []corev1.VolumeMount{kubectl, hostfile}
		pods.AddInitContainer(spec, waiter)
	}
}

// readyScript waits until each worker is ready, and the Role allows exec into each host. Kubeflow's
// image only copies kubectl, and the Role names a pod only once that exists.
func (s Setup) readyScript() string {
	own := ""
	if s.LauncherIsHost {
		own = "  may_enter " + hostName(s.Launcher) + " || return 1\n"
	}
	return `may_enter() { ` + kubectlFolder + `/kubectl auth can-i create "pods/$1" --subresource=exec --quiet; }
all_ready() {
` + own + `  while read -r pod rest; do
    ` + kubectlFolder + `/kubectl wait --for=condition=Ready --timeout=10s "pod/${pod%%.*}" && may_enter "${pod%%.*}" || return 1
  done <` + configFolder + "/" + hostfileKey + `
}
until all_ready; do sleep 1; done`
}
