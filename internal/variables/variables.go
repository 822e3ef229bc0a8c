// Package variables reads and replaces single variables of a container.
package variables

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Find returns the variable of a name that a container's process gets, which is the last, or nil.
func Find(container *corev1.Container, name string) *corev1.EnvVar {
	for i := len(container.Env) - 1; i >= 0; i-- {
		if container.Env[i].Name == name {
			return &container.Env[i]
		}
	}
	return nil
}

// Value is the literal value of a variable, or empty if the container has none.
func Value(container *corev1.Container, name string) string {
	return ptr.Deref(Find(container, name), corev1.EnvVar{}).Value
}

// Set replaces a variable where it stands, or else puts it first. Nil removes it.
func Set(container *corev1.Container, name string, variable *corev1.EnvVar) {
	named := func(v corev1.EnvVar) bool { return v.Name == name }
	position := max(slices.IndexFunc(container.Env, named), 0)
	env := slices.DeleteFunc(slices.Clone(container.Env), named)
	if variable != nil {
		env = slices.Insert(env, position, *variable.DeepCopy())
	}
	container.Env = env
}

// Names are those of a container's variables.
func Names(container *corev1.Container) []string {
	names := make([]string, len(container.Env))
	for i := range names {
		names[i] = container.Env[i].Name
	}
	return names
}
