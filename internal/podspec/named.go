package podspec

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Container returns the container of that name, or the first if the name is empty.
func Container(spec *corev1.PodSpec, name string) (*corev1.Container, error) {
	if spec == nil || len(spec.Containers) == 0 {
		return nil, errors.New("its spec needs a container")
	}
	for i := range spec.Containers {
		if name == "" || spec.Containers[i].Name == name {
			return &spec.Containers[i], nil
		}
	}
	return nil, fmt.Errorf("its spec has no container named %q", name)
}

// AllContainers yields a pod's init containers, and then its others.
func AllContainers(spec *corev1.PodSpec) iter.Seq[*corev1.Container] {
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
