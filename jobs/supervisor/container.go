package supervisor

import (
	"path"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/protocol"
)

// This file says what the kubelet does for a container, so that a restart in place can do the
// same, or else leave it to a new pod.

// stopSignals are Linux's numbers for the stop signals that a restart in place can send.
var stopSignals = map[corev1.Signal]int{
	corev1.SIGHUP: 1, corev1.SIGINT: 2, corev1.SIGQUIT: 3, corev1.SIGABRT: 6, corev1.SIGKILL: 9,
	corev1.SIGUSR1: 10, corev1.SIGUSR2: 12, corev1.SIGTERM: 15, corev1.SIGWINCH: 28, corev1.SIGPWR: 30,
}

// NeedsNewPod names what a pod's main container has that only a new pod can apply again, such as
// "a startupProbe". It is empty if the command can restart in place.
func NeedsNewPod(main *corev1.Container) string {
	if main == nil {
		return ""
	}
	lifecycle := ptr.Deref(main.Lifecycle, corev1.Lifecycle{})
	switch {
	case main.StartupProbe != nil:
		return "a startupProbe"
	case main.LivenessProbe != nil:
		return "a livenessProbe" // it would kill the container between two attempts
	case lifecycle.PostStart != nil:
		return "a postStart hook"
	case lifecycle.PreStop != nil && preStopOf(main) == nil:
		return "a preStop hook that is neither exec nor sleep"
	case stopSignalOf(main) == 0:
		return "the stop signal " + string(*lifecycle.StopSignal)
	}
	return ""
}

func graceOf(spec *corev1.PodSpec) time.Duration {
	return limits.Seconds(max(ptr.Deref(spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds), 0))
}

// stopSignalOf is zero for a signal that the supervisor does not know.
func stopSignalOf(main *corev1.Container) int {
	return stopSignals[ptr.Deref(ptr.Deref(main.Lifecycle, corev1.Lifecycle{}).StopSignal, corev1.SIGTERM)]
}

// preStopOf is nil if there is no hook that the supervisor can run.
func preStopOf(main *corev1.Container) *protocol.Hook {
	switch hook := ptr.Deref(main.Lifecycle, corev1.Lifecycle{}).PreStop; {
	case hook == nil:
	case hook.Exec != nil:
		return &protocol.Hook{Command: hook.Exec.Command}
	case hook.Sleep != nil:
		return &protocol.Hook{Sleep: limits.Seconds(hook.Sleep.Seconds)}
	}
	return nil
}

func showsOutput(main *corev1.Container) bool {
	return main.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError
}

// memoryOf lists the folders of shared memory that a new pod would get afresh, and reports whether
// the main container is the only one that runs and could use them.
func memoryOf(spec *corev1.PodSpec, main *corev1.Container) (folders []string, owned bool) {
	for _, folder := range [...]string{"/dev/shm", "/dev/mqueue"} {
		if !spec.HostIPC && !outlastsPod(spec, main, folder) {
			folders = append(folders, folder)
		}
	}
	hasSidecar := slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return c.RestartPolicy != nil })
	return folders, len(spec.Containers) == 1 && !hasSidecar
}

// outlastsPod reports whether a folder is in a volume other than an emptyDir, such as the node's own /dev.
func outlastsPod(spec *corev1.PodSpec, main *corev1.Container, folder string) bool {
	return slices.ContainsFunc(main.VolumeMounts, func(mount corev1.VolumeMount) bool {
		isScratch := func(volume corev1.Volume) bool { return volume.Name == mount.Name && volume.EmptyDir != nil }
		covers := strings.HasPrefix(folder+"/", path.Join("/", mount.MountPath)+"/")
		return covers && !slices.ContainsFunc(spec.Volumes, isScratch)
	})
}
