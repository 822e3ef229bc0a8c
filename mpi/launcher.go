package mpi

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
)

// hideGPUs keeps NVIDIA's runtime from giving a launcher every GPU of its node.
// Hydra would copy the blank variables to the ranks, so there they are unset again
// before the command runs. That takes a command; without one, nothing is hidden.
func hideGPUs(main *corev1.Container, implementation Implementation) {
	const devices, capabilities = "NVIDIA_VISIBLE_DEVICES", "NVIDIA_DRIVER_CAPABILITIES"
	if podspec.UsesGPU(*main) {
		return
	}
	if implementation.hydra() {
		chosen := slices.ContainsFunc(main.Env, func(e corev1.EnvVar) bool { return e.Name == devices || e.Name == capabilities })
		if chosen || len(main.Command) == 0 {
			return
		}
		main.Command = script("unset "+devices+" "+capabilities+`; exec "$@"`, main.Command...)
	}
	pods.AddEnv(main, pods.Env(devices, ""), pods.Env(capabilities, ""))
}

// waitScript sleeps for the seconds in its first argument. It then waits for the name in its
// second, if any, and for those in the hostfile in its third, if any. It reads the file anew
// each round, in case the job shrinks.
const waitScript = podspec.Resolves + `all_resolve() {
  [ -z "$2" ] || resolves "$2" || { echo "waiting for $2"; return 1; }
  while IFS=' :' read -r host rest; do
    resolves "$host" || { echo "waiting for $host"; return 1; }
  done <"${3:-/dev/null}"
}
if ! command -v getent >/dev/null && ! command -v nslookup >/dev/null; then
  echo "not waiting for names: the image has neither getent nor nslookup"; exit 0
fi
sleep "$1"
until all_resolve "$@"; do sleep 1; done`

// nameWaiter holds the launcher back until DNS has caught up. ssh gives up at once
// on an unknown worker, and Hydra's workers on an unknown launcher.
//
// A DNS cache remembers for up to 30 s that a name did not exist. So the waiter asks for
// no name that is not needed, and for one that is new only after a pause.
func (s Setup) nameWaiter(main *corev1.Container) corev1.Container {
	pause, launcher := "0", ""
	if s.Implementation.hydra() {
		launcher = s.Launcher
	}
	if launcher != "" || !s.WorkersAreReady {
		pause = podspec.DNSPause
	}
	waiter := likeMain("wait-for-hosts", main, script(waitScript, pause, launcher))
	if s.Transport == SSH {
		waiter.Command = append(waiter.Command, configFolder+"/"+hostfileKey)
		waiter.VolumeMounts = []corev1.VolumeMount{{Name: configVolume, MountPath: configFolder}}
	}
	return waiter
}

// likeMain is an init container with the main container's image, user and resources, so
// that it passes the same policies and adds nothing to the pod's requests.
func likeMain(name string, main *corev1.Container, command []string) corev1.Container {
	return corev1.Container{
		Name:            name,
		Image:           main.Image,
		ImagePullPolicy: main.ImagePullPolicy,
		Command:         command,
		Resources:       *main.Resources.DeepCopy(),
		SecurityContext: main.SecurityContext.DeepCopy(),
	}
}

// script is a command that runs a shell script. Its arguments stay arguments.
func script(body string, args ...string) []string {
	return append([]string{"/bin/sh", "-c", text.Unexpanded(body), "sh"}, args...)
}

func hasNoCommand(container *corev1.Container) bool {
	return len(container.Command)+len(container.Args) == 0
}
