package mpi

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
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

const folderRule = `must be an absolute path of letters, digits, ".", "_" and "-"`

// safeFolder reports whether a folder can stand among ssh's options as it is.
func safeFolder(folder string) bool {
	return strings.HasPrefix(folder, "/") && len(folder) <= 1024 && plainWord(folder, "/")
}

// SSHKeys returns the data of a Secret of type kubernetes.io/ssh-auth, with a new key pair.
// Pass crypto/rand.Reader. Make the Secret once: pods that hold different keys cannot reach
// each other.
func SSHKeys(random io.Reader) (map[string][]byte, error) {
	if random == nil {
		return nil, errors.New("making an ssh key: pass a source of randomness, such as crypto/rand.Reader")
	}
	// The key is P-256, whose encoding takes no randomness but the reader's.
	seed := make([]byte, 32)
	if _, err := io.ReadFull(random, seed); err != nil {
		return nil, fmt.Errorf("reading randomness for an ssh key: %w", err)
	}
	// About one seed in four billion is not a key. The caller's next try draws another.
	private, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), seed)
	if err != nil {
		return nil, fmt.Errorf("making an ssh key: %w", err)
	}
	der, err := x509.MarshalECPrivateKey(private)
	if err != nil {
		return nil, fmt.Errorf("encoding an ssh key: %w", err)
	}
	public, err := ssh.NewPublicKey(&private.PublicKey)
	if err != nil {
		return nil, fmt.Errorf("encoding a public ssh key: %w", err)
	}
	return map[string][]byte{
		corev1.SSHAuthPrivateKey: pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}),
		publicKey:                ssh.MarshalAuthorizedKey(public),
	}, nil
}

// roleVariable is what the entry points of images made for mpi-operator choose their mode by.
const roleVariable = "K_MPI_JOB_ROLE"

// sshLauncherEnv is what mpi-operator tells a launcher beside its hosts.
func (s Setup) sshLauncherEnv() []corev1.EnvVar {
	env := []corev1.EnvVar{pods.Env(roleVariable, "launcher")}
	slots := strconv.Itoa(int(s.Slots))
	switch s.Implementation {
	case OpenMPI:
		env = append(env, pods.Env("OMPI_MCA_orte_set_default_slots", slots))
	case Intel:
		env = append(env, pods.Env("I_MPI_PERHOST", slots))
	}
	return env
}

// sshArgs are the options of the launcher's ssh. The attempts cover a server that starts late.
func (s Setup) sshArgs(worker *corev1.PodSpec) string {
	args := "-i " + s.keyPath() + " -o ConnectionAttempts=60 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR"
	main := pods.Main(worker, s.WorkerContainer)
	if main == nil || s.runsAsRoot(worker, main) {
		return args
	}
	// The worker's spec may or may not have been wired yet.
	if hasNoCommand(main) || slices.Equal(main.Command, s.sshd(false)) {
		args += " -p " + userPort
	}
	return args
}

func (s Setup) keyPath() string { return path.Join(s.SSHAuthMountPath, keyFile) }

// runsAsRoot guesses from the key's folder if the spec leaves the user to the image.
func (s Setup) runsAsRoot(spec *corev1.PodSpec, main *corev1.Container) bool {
	pod := ptr.Deref(spec.SecurityContext, corev1.PodSecurityContext{})
	container := ptr.Deref(main.SecurityContext, corev1.SecurityContext{})
	if user := cmp.Or(container.RunAsUser, pod.RunAsUser); user != nil {
		return *user == 0
	}
	return !ptr.Deref(cmp.Or(container.RunAsNonRoot, pod.RunAsNonRoot), false) && path.Clean(s.SSHAuthMountPath) == rootSSH
}

// mountKeys mounts each file alone. A Secret's folder is writable by all, which a
// stock sshd refuses, and would hide the image's own ssh configuration.
func (s Setup) mountKeys(spec *corev1.PodSpec, main *corev1.Container) {
	// The files belong to root. ssh insists that a user's own key is private, and does not check another's.
	mode := int32(0o644)
	if s.runsAsRoot(spec, main) {
		mode = 0o600
	}
	items := []corev1.KeyToPath{
		{Key: corev1.SSHAuthPrivateKey, Path: keyFile},
		{Key: publicKey, Path: keyFile + ".pub"},
		{Key: publicKey, Path: "authorized_keys"},
	}
	pods.AddVolume(spec, sshVolume, corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: s.Secret, Items: items, DefaultMode: &mode}})
	for _, item := range items {
		pods.AddMount(main, corev1.VolumeMount{Name: sshVolume, SubPath: item.Path, MountPath: path.Join(s.SSHAuthMountPath, item.Path), ReadOnly: true})
	}
}

// sshd is a worker's default command. Root keeps the image's configuration, whose
// port the image's client agrees with.
func (s Setup) sshd(asRoot bool) []string {
	args := []string{"-De", "-h", s.keyPath(), "-o", "PidFile=none", "-o", "StrictModes=no",
		"-o", "AuthorizedKeysFile=" + path.Join(s.SSHAuthMountPath, "authorized_keys")}
	if asRoot {
		return script(`mkdir -p /run/sshd; exec /usr/sbin/sshd "$@"`, args...)
	}
	return append([]string{"/usr/sbin/sshd", "-f", "/dev/null", "-p", userPort}, args...)
}

// portOption finds the port in a command that runs sshd.
var portOption = regexp.MustCompile(`sshd\b[^;&|\n]* (?:-[a-zA-Z]*p ?|-o ?Port[= ])(\d+)`)

// sshPorts are the ports on which a worker's sshd may listen. Unless its command says, the image's
// configuration does: that is ssh's own port, or the one of the images that are made for mpi-operator.
func sshPorts(worker corev1.Container) []int32 {
	if found := portOption.FindStringSubmatch(strings.Join(slices.Concat(worker.Command, worker.Args), " ")); found != nil {
		if port, err := strconv.ParseUint(found[1], 10, 16); err == nil && port > 0 {
			return []int32{int32(port)}
		}
	}
	return []int32{22, 2222}
}
