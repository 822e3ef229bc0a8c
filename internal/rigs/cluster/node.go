//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// power boots a node, or ends everything on it at once.
func (l layout) power(state, name string) error {
	n, err := nodeNamed(name)
	if err != nil {
		return err
	}
	// The file is on the hub's own /run, so a process id is never read in another namespace.
	text, err := os.ReadFile(n.pidFile())
	if err != nil {
		return fmt.Errorf("power works only inside a running cluster: %w", err)
	}
	pid, _ := strconv.Atoi(string(text))
	switch isOn := pid > 0; {
	case state == "on" && !isOn:
		return l.boot(n)
	case state == "off" && isOn:
		gone := func() error {
			if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
				return nil
			}
			return fmt.Errorf("%s is still running", name)
		}
		return inOrder(func() error { return syscall.Kill(pid, syscall.SIGKILL) }, patiently(gone), writeFile(n.pidFile(), nil))
	case state == "on" || state == "off":
		return nil
	}
	return fmt.Errorf("the power is on or off, not %q", state)
}

func (n node) pidFile() string { return "/run/" + n.name() + ".pid" }

func (l layout) boot(n node) error {
	// A machine boots with no pod cgroups. The kubelet would spend 3 s on each old one.
	if err := removeCgroups(filepath.Join(cgroupRoot, n.name(), "kubepods")); err != nil {
		return err
	}
	first, err := inNamespaces("node", n.name())
	if err != nil {
		return err
	}
	if err := l.start(n.name(), first); err != nil {
		return err
	}
	go func() {
		_ = first.Wait() // it ends only by losing power, or with its error in its log
	}()
	return errors.Join(n.plugIn(first.Process.Pid), writeFile(n.pidFile(), []byte(strconv.Itoa(first.Process.Pid)))())
}

// runNode starts containerd, and then keeps a kubelet running.
func (l layout) runNode(name string) error {
	n, err := nodeNamed(name)
	if err != nil {
		return err
	}
	values := map[string]string{
		"Name": name, "State": l.state(), "Cgroup": "/" + cgroupRoot + "/" + name, "DNS": hubAddress,
		"PodRange": n.podRange().String(), "Plugins": l.path("debian/node/usr/lib/cni"),
	}
	err = inOrder(
		func() error { return syscall.Sethostname([]byte(name)) },
		n.makeNetwork,
		func() error { return l.mountNodeFolders(name) },
		render("cni.json", "/run/cni/10-pods.conflist", values),
		render("containerd.toml", "/run/containerd.toml", values),
		render("kubelet.yaml", "/run/kubelet.yaml", values),
		l.daemon(name+"-containerd", "containerd", "--config=/run/containerd.toml"),
		patiently(step("ctr", "version")),
		l.importImages,
	)
	for err == nil {
		kubelet := exec.Command("kubelet", featureGates, "--config=/run/kubelet.yaml", "--kubeconfig="+l.state(name+".kubeconfig"), "--node-ip="+n.address().String())
		if err = l.start(name+"-kubelet", kubelet); err == nil {
			fmt.Println("the kubelet has ended, and is started again:", kubelet.Wait())
			time.Sleep(time.Second)
		}
	}
	return err
}

// mountNodeFolders gives a node a disk that outlasts a reboot, and kernel settings of its own.
func (l layout) mountNodeFolders(name string) error {
	var steps []func() error
	// The kubelet and containerd have fixed paths in these.
	for _, folder := range []string{"lib", "log"} {
		steps = append(steps, makeFolder(l.state(name, folder)), bind(l.state(name, folder), "/var/"+folder))
	}
	// A kubelet writes these machine-wide settings, unless it reads the values that it wants.
	for setting, value := range map[string]string{
		"vm/overcommit_memory":      "1",
		"vm/panic_on_oom":           "0",
		"kernel/panic":              "10",
		"kernel/panic_on_oops":      "1",
		"kernel/keys/root_maxkeys":  "1000000",
		"kernel/keys/root_maxbytes": "25000000",
	} {
		steps = append(steps, writeFile("/run/sysctl/"+setting, []byte(value)), bind("/run/sysctl/"+setting, "/proc/sys/"+setting))
	}
	// The kubelet needs shared mounts. They were made private first, so none reaches the machine.
	return inOrder(append(steps, mount("", "/", "", syscall.MS_REC|syscall.MS_SHARED, ""))...)
}

// importImages loads the images on a node's first boot.
func (l layout) importImages() error {
	const done = "/var/lib/images-imported"
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	archives, err := filepath.Glob(l.images("*.tar"))
	if err != nil {
		return err
	}
	var steps []func() error
	for _, archive := range archives {
		steps = append(steps, step("ctr", "-n", "k8s.io", "images", "import", archive))
	}
	return inOrder(append(steps, writeFile(done, nil))...)
}
