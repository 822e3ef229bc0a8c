package podspec

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// nobody is the user of a helper that must not be root, in a pod that names no other.
const nobody = 65534

// HelperContext is the security context of an init container that we add, whose image runs
// as root and needs no privilege. It passes Pod Security "restricted" if the main container does.
func HelperContext(spec *corev1.PodSpec, main *corev1.Container) *corev1.SecurityContext {
	pod := ptr.Deref(spec.SecurityContext, corev1.PodSecurityContext{})
	own := ptr.Deref(main.SecurityContext.DeepCopy(), corev1.SecurityContext{})
	helper := &corev1.SecurityContext{
		RunAsUser:                own.RunAsUser,
		RunAsGroup:               own.RunAsGroup,
		RunAsNonRoot:             own.RunAsNonRoot,
		SeccompProfile:           own.SeccompProfile,
		AllowPrivilegeEscalation: ptr.To(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
	// The main container may leave its user to its image. The kubelet would refuse ours for being root.
	if ptr.Deref(cmp.Or(own.RunAsNonRoot, pod.RunAsNonRoot), false) && cmp.Or(own.RunAsUser, pod.RunAsUser) == nil {
		helper.RunAsUser = ptr.To(int64(nobody))
	}
	return helper
}

// DNSPause is the seconds that a pod's record usually takes to appear once its first
// container has started. A helper that asks sooner may have the miss cached.
const DNSPause = "3"

// Resolves defines the shell function resolves NAME. BusyBox has no getent, and its nslookup
// tries no search domain for a name with a dot in it, so the function does that itself.
const Resolves = `resolves() {
  getent hosts "$1" || nslookup "$1" && return
  for domain in $(sed -n 's/^search //p' /etc/resolv.conf); do
    nslookup "$1.$domain" && return
  done
  return 1
} >/dev/null 2>&1
`
