//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/jobs"
)

// deliveryScript does what the kubectl-delivery image does.
const deliveryScript = `cp "$0" "$TARGET_DIR/kubectl"
while read -r pod rest; do "$0" ready "$NAMESPACE/$pod" || exit; done </etc/mpi/hostfile`

// envOf is the image's variables, and then the container's as the kubelet expands them.
func (p *pod) envOf(container corev1.Container) map[string]string {
	env := map[string]string{"PATH": "/usr/sbin:/usr/bin", "HOME": "/root", "HOSTNAME": p.hostname()}
	if p.userOf(container) == User {
		env["HOME"] = "/home/mpiuser"
	}
	if prefix := filepath.Join(Frameworks(), container.Image); container.Image != "debian" {
		env["PATH"] = prefix + "/bin:" + env["PATH"]
		if container.Image == "impi_rt" {
			env["I_MPI_ROOT"], env["LD_LIBRARY_PATH"], env["FI_PROVIDER_PATH"] = prefix, prefix+"/lib", prefix+"/lib"
		}
	}
	return labels.Merge(env, p.ownEnv(container))
}

func (p *pod) ownEnv(container corev1.Container) map[string]string {
	env := map[string]string{}
	for _, v := range container.Env {
		if env[v.Name] = expand(v.Value, env); v.ValueFrom != nil {
			env[v.Name] = string(p.data("ConfigMap", v.ValueFrom.ConfigMapKeyRef.Name)[v.ValueFrom.ConfigMapKeyRef.Key])
		}
	}
	return env
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

func expand(text string, env map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		} else if value, known := env[match[2:len(match)-1]]; known {
			return value
		}
		return match
	})
}

func (p *pod) commandOf(container corev1.Container) []string {
	if strings.Contains(container.Image, "kubectl-delivery") {
		return []string{"/bin/sh", "-ec", deliveryScript, filepath.Join(Tools(), "kubectl")}
	}
	words, env := slices.Concat(container.Command, container.Args), p.ownEnv(container)
	for i := range words {
		words[i] = expand(words[i], env)
	}
	return words
}

func (p *pod) data(kind, name string) map[string][]byte {
	switch object := (jobs.Topology{Objects: p.objects}).Object(corev1.SchemeGroupVersion.WithKind(kind), name).(type) {
	case *corev1.Secret:
		return object.Data
	case *corev1.ConfigMap:
		data := map[string][]byte{}
		for key, text := range object.Data {
			data[key] = []byte(text)
		}
		return data
	}
	return nil
}

// writeEtc gives the pod a hosts file with only itself in it, and a cluster's search path.
func (p *pod) writeEtc() error {
	search := []string{p.Namespace + ".svc.cluster.local", "svc.cluster.local", "cluster.local"}
	if p.Spec.DNSConfig != nil {
		search = append(search, p.Spec.DNSConfig.Searches...)
	}
	errs := []error{os.MkdirAll(filepath.Join(p.folder, "etc"), 0o755)}
	for name, text := range map[string]string{
		"hosts":         fmt.Sprintf("127.0.0.1 localhost\n%s %s %s\n", net.IP(p.address[:]), p.fullName(), p.hostname()),
		"hostname":      p.hostname(),
		"resolv.conf":   fmt.Sprintf("nameserver %s\nsearch %s\noptions ndots:5\n", gateway, strings.Join(search, " ")),
		"nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\nhosts: files dns\n",
		"passwd":        fmt.Sprintf("root:*:0:0::/root:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\nmpiuser:*:%d:%[1]d::/home/mpiuser:/bin/sh\n", User),
		"group":         fmt.Sprintf("root:*:0:\nmpiuser:*:%d:\n", User),
	} {
		errs = append(errs, os.WriteFile(filepath.Join(p.folder, "etc", name), []byte(text), 0o644))
	}
	return errors.Join(errs...)
}

func (p *pod) rootMounts() []string {
	args := []string{"--bind", filepath.Join(p.folder, "etc"), "/etc"}
	for _, name := range []string{"bin", "sbin", "lib", "lib64"} {
		args = append(args, "--symlink", "usr/"+name, "/"+name)
	}
	// Made here, folders on the way to a mount are open to every user.
	for _, path := range []string{"/run", "/opt", "/root/.ssh", "/home/mpiuser/.ssh", Frameworks(), Tools()} {
		for i, c := range path + "/" {
			if c == '/' && i > 0 && path[:i] != "/tmp" {
				args = append(args, "--dir", path[:i])
			}
		}
	}
	for _, path := range []string{
		"/etc/alternatives", "/etc/ld.so.cache", "/etc/openmpi", "/etc/pam.d", "/etc/security", "/etc/ssh/ssh_config", "/etc/ssh/sshd_config", Frameworks(), Tools(),
	} {
		args = append(args, "--ro-bind", path, path)
	}
	if p.Spec.ServiceAccountName != "" {
		args = append(args, "--bind", filepath.Join(filepath.Dir(p.folder), socketName), "/run/"+socketName)
	}
	return args
}

// writeVolumes makes each volume a folder that all may write to, as a Secret's is.
func (p *pod) writeVolumes() error {
	var errs []error
	for _, volume := range p.Spec.Volumes {
		folder := filepath.Join(p.folder, "volumes", volume.Name)
		errs = append(errs, os.MkdirAll(folder, 0o755), os.Chmod(folder, os.ModeSticky|0o777))
		write := func(data map[string][]byte, items []corev1.KeyToPath, mode *int32) {
			for _, item := range items {
				if data[item.Key] == nil {
					errs = append(errs, fmt.Errorf("volume %s: no key %s", volume.Name, item.Key))
				}
				errs = append(errs, os.WriteFile(filepath.Join(folder, item.Path), data[item.Key], os.FileMode(*cmp.Or(item.Mode, mode, new(int32(0o644))))))
			}
		}
		if source := volume.ConfigMap; source != nil {
			write(p.data("ConfigMap", source.Name), source.Items, source.DefaultMode)
		} else if source := volume.Secret; source != nil {
			write(p.data("Secret", source.SecretName), source.Items, source.DefaultMode)
		}
	}
	return errors.Join(errs...)
}

func (p *pod) volumeMounts(container corev1.Container) []string {
	var args []string
	for _, mount := range container.VolumeMounts {
		args = append(args, "--bind", filepath.Join(p.folder, "volumes", mount.Name, mount.SubPath), mount.MountPath)
	}
	return args
}
