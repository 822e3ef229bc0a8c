package mpi

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs"
)

// likeRunning returns the spec with the transport and the keys' folder that the running pods have.
func (s *Spec) likeRunning(t jobs.Topology) *Spec {
	peer, main := t.Peer(Launcher, Worker)
	if main == nil {
		return s
	}
	spec := *s
	keys := slices.IndexFunc(main.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == sshVolume })
	hasFiles := slices.ContainsFunc(peer.Pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == configVolume })
	switch {
	case keys >= 0 && main.VolumeMounts[keys].SubPath != "":
		spec.Transport = SSH
		spec.SSHAuthMountPath = path.Dir(main.VolumeMounts[keys].MountPath)
	case keys < 0 && hasFiles:
		spec.Transport = Exec
	}
	return &spec
}
