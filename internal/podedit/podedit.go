// Package podedit adds to a pod without touching what its template already has.
package podedit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// AddVolume adds a volume, unless the pod has one of that name.
func AddVolume(pod *corev1.Pod, name string, source corev1.VolumeSource) {
	if !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == name }) {
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	}
}

// AddMount adds a mount, unless the container has one at that path.
func AddMount(container *corev1.Container, mount corev1.VolumeMount) {
	if !slices.ContainsFunc(container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == mount.MountPath }) {
		container.VolumeMounts = append(container.VolumeMounts, mount)
	}
}

// AddInitContainer adds a last init container, unless the pod has a container of that name.
func AddInitContainer(pod *corev1.Pod, container corev1.Container) {
	same := func(c corev1.Container) bool { return c.Name == container.Name }
	if !slices.ContainsFunc(pod.Spec.InitContainers, same) && !slices.ContainsFunc(pod.Spec.Containers, same) {
		pod.Spec.InitContainers = append(pod.Spec.InitContainers, container)
	}
}

// Port is the number of a container's named port, or fallback if it has none.
func Port(container corev1.Container, name string, fallback int32) int32 {
	for _, port := range container.Ports {
		if port.Name == name {
			return port.ContainerPort
		}
	}
	return fallback
}

// AddPort adds a port, unless the container has one of that name or number.
func AddPort(container *corev1.Container, name string, number int32) {
	if !slices.ContainsFunc(container.Ports, func(p corev1.ContainerPort) bool { return p.Name == name || p.ContainerPort == number }) {
		container.Ports = append(container.Ports, corev1.ContainerPort{Name: name, ContainerPort: number})
	}
}
