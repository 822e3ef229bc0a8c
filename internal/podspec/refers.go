package podspec

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Refers reports whether a pod mounts a Secret or a ConfigMap, or takes variables from it.
func Refers(spec *corev1.PodSpec, kind, name string) bool {
	var secrets, configMaps []string
	for _, volume := range spec.Volumes {
		secrets = append(secrets, ptr.Deref(volume.Secret, corev1.SecretVolumeSource{}).SecretName)
		configMaps = append(configMaps, ptr.Deref(volume.ConfigMap, corev1.ConfigMapVolumeSource{}).Name)
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			secrets = append(secrets, ptr.Deref(source.Secret, corev1.SecretProjection{}).Name)
			configMaps = append(configMaps, ptr.Deref(source.ConfigMap, corev1.ConfigMapProjection{}).Name)
		}
	}
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, source := range container.EnvFrom {
			secrets = append(secrets, ptr.Deref(source.SecretRef, corev1.SecretEnvSource{}).Name)
			configMaps = append(configMaps, ptr.Deref(source.ConfigMapRef, corev1.ConfigMapEnvSource{}).Name)
		}
		for _, variable := range container.Env {
			source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
			secrets = append(secrets, ptr.Deref(source.SecretKeyRef, corev1.SecretKeySelector{}).Name)
			configMaps = append(configMaps, ptr.Deref(source.ConfigMapKeyRef, corev1.ConfigMapKeySelector{}).Name)
		}
	}
	return (kind == "Secret" && slices.Contains(secrets, name)) || (kind == "ConfigMap" && slices.Contains(configMaps, name))
}
