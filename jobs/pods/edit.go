package pods

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/text"
)

// Main returns the container of that name, or the first if none has it. It returns nil
// if there is no container. The functions that add to a container do nothing with nil.
func Main(spec *corev1.PodSpec, name string) *corev1.Container {
	if spec == nil || len(spec.Containers) == 0 {
		return nil
	}
	for i := range spec.Containers {
		if spec.Containers[i].Name == name {
			return &spec.Containers[i]
		}
	}
	return &spec.Containers[0]
}

// Env is a variable whose value reaches the process as written: the kubelet
// expands no $(NAME) in it.
func Env(name, value string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, Value: text.Unexpanded(value)}
}

// AddEnv gives a container the variables that it does not set itself. They come
// first, so that the container's own can refer to them.
func AddEnv(container *corev1.Container, vars ...corev1.EnvVar) {
	if container == nil {
		return
	}
	added := make([]corev1.EnvVar, 0, len(vars)+len(container.Env))
	for _, v := range vars {
		sameName := func(other corev1.EnvVar) bool { return other.Name == v.Name }
		if !slices.ContainsFunc(container.Env, sameName) && !slices.ContainsFunc(added, sameName) {
			added = append(added, v)
		}
	}
	if len(added) > 0 {
		container.Env = append(added, container.Env...)
	}
}

// AddVolume adds a volume, unless the pod has one of that name.
func AddVolume(spec *corev1.PodSpec, name string, source corev1.VolumeSource) {
	sameName := func(volume corev1.Volume) bool { return volume.Name == name }
	if spec != nil && !slices.ContainsFunc(spec.Volumes, sameName) {
		spec.Volumes = append(slices.Clip(spec.Volumes), corev1.Volume{Name: name, VolumeSource: source})
	}
}

// AddMount adds a mount, unless the container has one at that path.
func AddMount(container *corev1.Container, mount corev1.VolumeMount) {
	samePath := func(other corev1.VolumeMount) bool { return other.MountPath == mount.MountPath }
	if container != nil && !slices.ContainsFunc(container.VolumeMounts, samePath) {
		container.VolumeMounts = append(slices.Clip(container.VolumeMounts), mount)
	}
}

// AddInitContainer adds a last init container, unless the pod has a container of that name.
func AddInitContainer(spec *corev1.PodSpec, container corev1.Container) {
	sameName := func(other corev1.Container) bool { return other.Name == container.Name }
	if spec != nil && !slices.ContainsFunc(spec.InitContainers, sameName) && !slices.ContainsFunc(spec.Containers, sameName) {
		spec.InitContainers = append(slices.Clip(spec.InitContainers), container)
	}
}

// AddPort adds a port, unless the container has one of that name or number.
func AddPort(container *corev1.Container, name string, number int32) {
	same := func(port corev1.ContainerPort) bool { return port.Name == name || port.ContainerPort == number }
	if container != nil && !slices.ContainsFunc(container.Ports, same) {
		container.Ports = append(slices.Clip(container.Ports), corev1.ContainerPort{Name: name, ContainerPort: number})
	}
}

// CopyEnv makes a container agree with a running peer's on the named variables. It gets
// the peer's value of each, and loses those that the peer lacks. A peer that is nil, or has
// none of them, changes nothing.
//
// Use it on a replacement, after [AddEnv], for addresses, ports and sizes: the spec or the
// operator may have changed since its peers started. It replaces a template's own value too.
// A pod that a scale-up adds gets the old size like any other, so leave the size out for
// such a pod if your program cannot refuse it.
func CopyEnv(container, peer *corev1.Container, names ...string) {
	named := func(v corev1.EnvVar) bool { return slices.Contains(names, v.Name) }
	if container == nil || peer == nil || !slices.ContainsFunc(peer.Env, named) {
		return
	}
	for _, name := range names {
		podspec.SetEnv(container, name, podspec.FindEnv(peer, name))
	}
}

// Halt has the kubelet stop a pod for good, within its grace period. Unlike a deletion, that keeps its log.
// It reports whether it has changed the spec, which is then to be written.
func Halt(spec *corev1.PodSpec) (changed bool) {
	const shortest = 1
	if spec == nil || ptr.Deref(spec.ActiveDeadlineSeconds, 0) == shortest {
		return false
	}
	spec.ActiveDeadlineSeconds = ptr.To[int64](shortest)
	return true
}
