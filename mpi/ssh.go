package mpi

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"path"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podedit"
	"github.com/jobkit/jobkit/jobs"
)

const (
	rootSSH   = "/root/.ssh"
	sshVolume = "ssh-auth"
	publicKey = "ssh-publickey"
	// keyFile is the name that images made for Kubeflow expect, whatever the key's type.
	keyFile = "id_rsa"
	// userPort is for a server that is not root, which cannot bind port 22.
	userPort = "2222"
)

func (w wirer) overSSH() jobs.Wiring {
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: w.job.Owner.Name + "-ssh", Labels: w.appLabel()},
		Type:       corev1.SecretTypeSSHAuth,
	}
	key := path.Join(w.spec.SSHAuthMountPath, keyFile)
	wiring := jobs.Wiring{Resources: []jobs.Resource{{Object: secret, Generate: generateKeys}}}
	for _, role := range w.job.Roles {
		if pod := role.Template.Spec.SecurityContext; pod != nil && pod.FSGroup != nil && w.runsAsRoot(role) {
			wiring.Warnings = append(wiring.Warnings, fmt.Sprintf(
				"%s: fsGroup makes the ssh key readable by its group, and ssh then refuses it for root: remove fsGroup, or set runAsUser", role.Path))
		}
	}

	wiring.Edit = func(d jobs.Draft) {
		w.mountKeys(d, secret.Name)
		if d.Role == Worker {
			if hasNoCommand(*d.Main()) {
				d.Main().Command = w.sshd(key)
			}
			return
		}
		// The attempts cover a server that starts late.
		args := "-i " + key + " -o ConnectionAttempts=60 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR"
		if w.worker.Replicas > 0 && hasNoCommand(w.worker.Main()) && !w.runsAsRoot(w.worker) {
			args += " -p " + userPort
		}
		w.mountConfig(d, hostfileKey, discoverKey)
		w.editLauncher(d, Launch{SSHArgs: args})
	}
	return wiring
}

// runsAsRoot guesses from the key's folder if the template leaves the user to the image.
func (w wirer) runsAsRoot(role jobs.Role) bool {
	pod := ptr.Deref(role.Template.Spec.SecurityContext, corev1.PodSecurityContext{})
	container := ptr.Deref(role.Main().SecurityContext, corev1.SecurityContext{})
	if user := cmp.Or(container.RunAsUser, pod.RunAsUser); user != nil {
		return *user == 0
	}
	return !ptr.Deref(cmp.Or(container.RunAsNonRoot, pod.RunAsNonRoot), false) && path.Clean(w.spec.SSHAuthMountPath) == rootSSH
}

// mountKeys mounts each file alone. A Secret's folder is writable by all, which a
// stock sshd refuses, and would hide the image's own ssh configuration.
func (w wirer) mountKeys(d jobs.Draft, secret string) {
	// The files belong to root. ssh wants its own key private, and lets another's be.
	mode := int32(0o644)
	if w.runsAsRoot(w.job.Role(d.Role)) {
		mode = 0o600
	}
	items := []corev1.KeyToPath{
		{Key: corev1.SSHAuthPrivateKey, Path: keyFile}, {Key: publicKey, Path: keyFile + ".pub"}, {Key: publicKey, Path: "authorized_keys"},
	}
	podedit.AddVolume(d.Pod, sshVolume, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret, Items: items, DefaultMode: &mode}})
	for _, item := range items {
		podedit.AddMount(d.Main(), corev1.VolumeMount{Name: sshVolume, SubPath: item.Path, MountPath: path.Join(w.spec.SSHAuthMountPath, item.Path), ReadOnly: true})
	}
}

// sshd is a worker's default command. Root keeps the image's configuration, whose
// port the image's client agrees with.
func (w wirer) sshd(key string) []string {
	args := []string{"-De", "-h", key, "-o", "PidFile=none", "-o", "StrictModes=no",
		"-o", "AuthorizedKeysFile=" + path.Join(w.spec.SSHAuthMountPath, "authorized_keys")}
	if w.runsAsRoot(w.worker) {
		return script(`mkdir -p /run/sshd; exec /usr/sbin/sshd "$@"`, args...)
	}
	return append([]string{"/usr/sbin/sshd", "-f", "/dev/null", "-p", userPort}, args...)
}

// generateKeys makes a P-256 key, whose encoding takes no randomness but the reader's.
func generateKeys(object jobs.Object, random io.Reader) error {
	seed := make([]byte, 32)
	if _, err := io.ReadFull(random, seed); err != nil {
		return fmt.Errorf("reading randomness for an ssh key: %w", err)
	}
	// About one seed in four billion is not a key. The next pass draws another.
	private, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), seed)
	if err != nil {
		return fmt.Errorf("making an ssh key: %w", err)
	}
	der, err := x509.MarshalECPrivateKey(private)
	if err != nil {
		return fmt.Errorf("encoding an ssh key: %w", err)
	}
	public, err := ssh.NewPublicKey(&private.PublicKey)
	if err != nil {
		return fmt.Errorf("encoding a public ssh key: %w", err)
	}
	object.(*corev1.Secret).Data = map[string][]byte{
		corev1.SSHAuthPrivateKey: pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}),
		publicKey:                ssh.MarshalAuthorizedKey(public),
	}
	return nil
}
