//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/rigs/testcluster"
)

var (
	cluster *testcluster.Cluster
	// cache is the folder in which the frameworks are installed.
	cache = os.Getenv("JOBKIT_CACHE")

	must       = testcluster.Must
	eventually = testcluster.Eventually
)

func TestMain(m *testing.M) {
	// These tests cut a node's power, so they must never meet somebody's own cluster.
	kubeconfig := filepath.Join(cache, "cluster", "state", "admin.kubeconfig")
	if cache == "" || os.Getenv("KUBECONFIG") != kubeconfig {
		fmt.Fprintln(os.Stderr, "run these tests with make e2e")
		os.Exit(1)
	}
	var err error
	if cluster, err = testcluster.Connect(kubeconfig); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

// run runs a command, and returns what it prints.
func run(t testing.TB, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, out)
	}
	return string(out)
}

// try runs a command that may fail.
func try(name string, args ...string) error {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", name, strings.Join(args, " "), err, out)
	}
	return nil
}

// newNamespace makes a namespace in which pods can be made, and removes it after the test.
func newNamespace(t testing.TB) string {
	t.Helper()
	return prepare(t, cluster.Namespace(t))
}

func prepare(t testing.TB, namespace string) string {
	t.Helper()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(run(t, "kubectl", "-n", namespace, "get", "pods,events"))
		}
		run(t, "kubectl", "delete", "namespace", namespace, "--wait=false")
	})
	eventually(t, func() error {
		return cluster.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "default"}, &corev1.ServiceAccount{})
	})
	return namespace
}

const supervisorFlag = "--supervisor-image=jobkit-supervisor:dev"

// useFlags restarts the operator with further flags until the test ends. That test must not be parallel.
func useFlags(t testing.TB, flags ...string) {
	t.Helper()
	restart := func(flags ...string) {
		args, err := json.Marshal(append(flags, "--leader-elect", supervisorFlag))
		must(t, err)
		patch := fmt.Sprintf(`[{"op": "replace", "path": "/spec/template/spec/containers/0/args", "value": %s}]`, args)
		stopOperator(t)
		run(t, "kubectl", "-n", "jobkit", "patch", "deployment/jobkit-operator", "--type=json", "-p", patch)
		startOperator(t)
	}
	restart(flags...)
	t.Cleanup(func() { restart() })
}

func stopOperator(t testing.TB) {
	t.Helper()
	run(t, "kubectl", "-n", "jobkit", "scale", "deployment/jobkit-operator", "--replicas=0")
	run(t, "kubectl", "-n", "jobkit", "delete", "pods", "--all")
}

func startOperator(t testing.TB) {
	t.Helper()
	run(t, "kubectl", "-n", "jobkit", "scale", "deployment/jobkit-operator", "--replicas=1")
	run(t, "kubectl", "-n", "jobkit", "rollout", "status", "--timeout=3m", "deployment/jobkit-operator")
}
