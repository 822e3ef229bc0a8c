package containers

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/pods"
)

// Named returns the container of that name, or the first if the name is empty.
func Named(spec *corev1.PodSpec, name string) (*corev1.Container, error) {
	container := pods.Main(spec, name)
	if container == nil {
		return nil, errors.New("its spec needs a container")
	}
	if name != "" && container.Name != name {
		return nil, fmt.Errorf("its spec has no container named %q", name)
	}
	return container, nil
}
