//go:build e2e

// Package e2e runs the pods that the library generates as real processes.
//
// Each pod gets a network namespace on a bridge with no uplink, and each container
// its own root, mounts and process tree from bubblewrap. The API server and
// controller are package jobstest's. Cluster DNS, kubectl exec and the
// kubectl-delivery image are stand-ins. It needs root, and is no security boundary.
package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

const (
	gateway = "10.77.0.1"
	// scratch is on a tmpfs that only the test process and its children see.
	scratch = "/run/e2e"
	// toolsVariable names the folder, shown in every container, that has the kubectl
	// stand-in. It is set once the namespaces have been entered.
	toolsVariable = "JOBKIT_E2E_TOOLS"
)

// Frameworks is the folder with a conda environment for each framework.
func Frameworks() string { return os.Getenv("JOBKIT_FRAMEWORKS") }

// Tools is a folder that every container sees, for the programs that tests run.
func Tools() string { return os.Getenv(toolsVariable) }

// Script puts a program from testdata where containers see it.
func Script(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err == nil {
		err = os.WriteFile(filepath.Join(Tools(), name), text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(Tools(), name)
}

// Main is a TestMain. It runs the tests again in namespaces of their own, so that
// the kernel removes every process, link and mount when they end.
func Main(m *testing.M) {
	err := errors.New("these tests need root and JOBKIT_FRAMEWORKS: run make e2e")
	if Tools() != "" {
		if err = makeNetwork(); err == nil {
			os.Exit(m.Run())
		}
	} else if os.Geteuid() == 0 && Frameworks() != "" {
		err = enterNamespaces()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		os.Exit(1)
	}
}

func enterNamespaces() error {
	tools, err := os.MkdirTemp("", "jobkit-e2e-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tools)
	err = errors.Join(os.Chmod(tools, 0o755),
		command("go", "build", "-tags", "e2e", "-o", filepath.Join(tools, "kubectl"), "github.com/jobkit/jobkit/internal/e2e/kubectl"))
	if err != nil {
		return err
	}
	tests := exec.Command("unshare", append([]string{"--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"}, os.Args...)...)
	tests.Env, tests.Stdout, tests.Stderr = append(os.Environ(), toolsVariable+"="+tools), os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return tests.Run()
}

func makeNetwork() error {
	err := command("sh", "-ec", `
		mount -t tmpfs state /run; mkdir `+scratch+`
		ip link set lo up; ip link add br0 type bridge
		ip addr add `+gateway+`/16 dev br0; ip link set br0 up`)
	if err != nil {
		return err
	}
	return serveDNS()
}

func command(name string, args ...string) error {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %q: %w\n%s", name, args, err, out)
	}
	return nil
}
