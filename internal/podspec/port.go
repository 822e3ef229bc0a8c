package podspec

import corev1 "k8s.io/api/core/v1"

// Port is the number of a container's named port, or fallback if it has none.
func Port(container corev1.Container, name string, fallback int32) int32 {
	for _, port := range container.Ports {
		if port.Name == name {
			return port.ContainerPort
		}
	}
	return fallback
}
