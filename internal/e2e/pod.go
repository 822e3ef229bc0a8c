//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs"
)

// User is the one user of every image besides root. Its home is /home/mpiuser.
const User = 4321

// A pod runs its init containers and then its first container.
type pod struct {
	*corev1.Pod
	objects       []jobs.Object
	folder, netns string
	address       [4]byte
	started       time.Time

	// current and main are the first process of the running and of the main container.
	current, main atomic.Int64
	exit          atomic.Pointer[int32]
	stopped       atomic.Bool
	done          chan struct{}
}

var podsMade atomic.Int32

func startPod(folder string, spec *corev1.Pod, objects []jobs.Object) (*pod, error) {
	n := podsMade.Add(1)
	p := &pod{
		Pod: spec, objects: objects, folder: filepath.Join(folder, fmt.Sprint(spec.Name, ".", n)), netns: fmt.Sprint("p", n),
		address: [4]byte{10, 77, byte(1 + n/250), byte(1 + n%250)}, started: time.Now(), done: make(chan struct{}),
	}
	err := command("sh", "-ec", `
		ip netns add $1; ip link add $1 type veth peer name eth0 netns $1; ip link set $1 master br0 up
		printf 'link set lo up\naddr add %s/16 dev eth0\nlink set eth0 up\nroute add default via %s\n' $2 $3 | ip -n $1 -batch -`,
		"sh", p.netns, net.IP(p.address[:]).String(), gateway)
	if err = errors.Join(err, p.writeEtc(), p.writeVolumes()); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(p.folder, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	go func() {
		defer close(p.done)
		defer log.Close()
		var code int32
		for i, container := range slices.Concat(spec.Spec.InitContainers, spec.Spec.Containers[:1]) {
			if code == 0 && !p.stopped.Load() {
				code = p.run(container, i == len(spec.Spec.InitContainers), log)
			}
		}
		p.exit.Store(&code)
	}()
	return p, nil
}

func (p *pod) stop() {
	p.stopped.Store(true)
	for ended := false; !ended; {
		if pid := p.current.Load(); pid != 0 {
			_ = syscall.Kill(int(pid), syscall.SIGKILL) // it may have just ended
		}
		select {
		case <-p.done:
			ended = true
		case <-time.After(tick):
		}
	}
	_ = command("ip", "netns", "delete", p.netns) // it goes with the test process anyway
}

func (p *pod) hostname() string { return cmp.Or(p.Spec.Hostname, p.Name) }

func (p *pod) fullName() string {
	if p.Spec.Subdomain == "" {
		return p.hostname()
	}
	return p.hostname() + "." + p.Spec.Subdomain + "." + p.Namespace + ".svc.cluster.local"
}

// run runs a container and returns its exit code.
func (p *pod) run(container corev1.Container, isMain bool, log *os.File) int32 {
	args := []string{
		"netns", "exec", p.netns, "bwrap", "--unshare-pid", "--as-pid-1", "--unshare-ipc", "--unshare-uts", "--hostname", p.hostname(),
		"--new-session", "--cap-add", "ALL", "--info-fd", "3", "--proc", "/proc", "--dev", "/dev", "--ro-bind", "/sys", "/sys", "--ro-bind", "/usr", "/usr",
		"--perms", "1777", "--tmpfs", "/tmp", "--perms", "1777", "--tmpfs", "/dev/shm", "--chdir", "/tmp",
	}
	args = slices.Concat(args, p.rootMounts(), p.volumeMounts(container), p.launch(container, p.commandOf(container)...))
	reader, writer, err := os.Pipe()
	if err != nil {
		fmt.Fprintln(log, err)
		return 128
	}
	defer reader.Close()
	cmd := exec.Command("ip", args...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = log, log, []*os.File{writer}
	if err := errors.Join(cmd.Start(), writer.Close()); err != nil {
		fmt.Fprintln(log, err)
		return 128
	}
	var info struct {
		PID int64 `json:"child-pid"`
	}
	if json.NewDecoder(reader).Decode(&info) == nil {
		p.current.Store(info.PID)
		defer p.current.Store(0)
		if isMain {
			p.awaitRoot(info.PID)
			p.main.Store(info.PID)
		}
	}
	_ = cmd.Wait() // the exit code says it
	return int32(cmd.ProcessState.ExitCode())
}

// awaitRoot waits until bubblewrap has set the container up and become its command.
func (p *pod) awaitRoot(pid int64) {
	for {
		if name, err := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid)); err != nil || strings.TrimSpace(string(name)) != "bwrap" {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (p *pod) userOf(container corev1.Container) int64 {
	if context := container.SecurityContext; context != nil && context.RunAsUser != nil {
		return *context.RunAsUser
	}
	return 0
}

// launch is the command line that runs a command as a container's user, with only its variables.
func (p *pod) launch(container corev1.Container, command ...string) []string {
	user := fmt.Sprint(p.userOf(container))
	line := []string{"/usr/bin/setpriv", "--reuid", user, "--regid", user, "--clear-groups", "/usr/bin/env", "-i"}
	for name, value := range p.envOf(container) {
		line = append(line, name+"="+value)
	}
	return append(line, command...)
}
