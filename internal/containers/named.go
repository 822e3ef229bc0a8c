package containers

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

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

// All yields a pod's init containers, and then its others.
func All(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [...][]corev1.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// Mentions reports whether a container's command or arguments have any of some words in them.
func Mentions(container *corev1.Container, words ...string) bool {
	line := strings.Join(slices.Concat(container.Command, container.Args), " ")
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) })
}
