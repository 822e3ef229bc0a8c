package containers

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// UsesGPU reports whether a container asks for a GPU of any maker, a slice of one,
// or a device claim, which may be one.
func UsesGPU(container corev1.Container) bool {
	for name, quantity := range container.Resources.Limits {
		if (strings.Contains(string(name), "gpu") || strings.HasPrefix(string(name), "nvidia.com/")) && !quantity.IsZero() {
			return true
		}
	}
	return len(container.Resources.Claims) > 0
}
