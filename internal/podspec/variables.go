package podspec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// FindEnv returns the variable of a name that a container's process gets, which is the last, or nil.
func FindEnv(container *corev1.Container, name string) *corev1.EnvVar {
	for i := len(container.Env) - 1; i >= 0; i-- {
		if container.Env[i].Name == name {
			return &container.Env[i]
		}
	}
	return nil
}

// EnvValue is the literal value of a variable, or empty if the container has none.
func EnvValue(container *corev1.Container, name string) string {
	return ptr.Deref(FindEnv(container, name), corev1.EnvVar{}).Value
}

// SetEnv replaces a variable where it stands, or else puts it first. Nil removes it.
func SetEnv(container *corev1.Container, name string, variable *corev1.EnvVar) {
	named := func(v corev1.EnvVar) bool { return v.Name == name }
	position := slices.IndexFunc(container.Env, named)
	isAbsentAsAsked := position < 0 && variable == nil
	isSetAsAsked := position >= 0 && variable != nil && container.Env[position] == *variable && !slices.ContainsFunc(container.Env[position+1:], named)
	if isAbsentAsAsked || (isSetAsAsked && variable.ValueFrom == nil) {
		return
	}
	env := slices.DeleteFunc(slices.Clone(container.Env), named)
	if variable != nil {
		env = slices.Insert(env, max(position, 0), *variable.DeepCopy())
	}
	container.Env = env
}

// EnvNames are those of a container's variables.
func EnvNames(container *corev1.Container) []string {
	names := make([]string, len(container.Env))
	for i := range names {
		names[i] = container.Env[i].Name
	}
	return names
}
