package testcluster

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Run starts a process, and returns a function that kills it. The end of the test
// kills it too, and shows the end of its output if the test has failed.
func Run(tb testing.TB, env []string, command ...string) (kill func()) {
	tb.Helper()
	_, kill = RunProcess(tb, env, command...)
	return kill
}

// RunProcess is Run, and returns the id of the process too.
func RunProcess(tb testing.TB, env []string, command ...string) (id int, kill func()) {
	tb.Helper()
	var output bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), command[0], command[1:]...) //nolint:gosec // tests choose the command
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), &output, &output
	Must(tb, cmd.Start())
	kill = sync.OnceFunc(func() {
		_ = cmd.Process.Kill() // it may have ended
		_ = cmd.Wait()         // it was killed
	})
	tb.Cleanup(func() {
		if kill(); bytes.Contains(output.Bytes(), []byte("DATA RACE")) || bytes.Contains(output.Bytes(), []byte("panic")) {
			tb.Errorf("%s:\n%.8000s", filepath.Base(command[0]), output.Bytes())
		} else if tb.Failed() {
			tb.Logf("%s:\n%s", filepath.Base(command[0]), output.Bytes()[max(output.Len()-3000, 0):])
		}
	})
	return cmd.Process.Pid, kill
}

// RunGarbageCollector starts the garbage collector alone, with no rate limit to speak of.
func (c *Cluster) RunGarbageCollector(tb testing.TB) {
	tb.Helper()
	c.runComponent(tb, "kube-controller-manager", "--controllers=garbagecollector", "--kube-api-qps=100000", "--kube-api-burst=100000")
}

// RunControllers starts the Job controller, the garbage collector, and those of device and volume claims.
func (c *Cluster) RunControllers(tb testing.TB) {
	tb.Helper()
	c.runComponent(tb, "kube-controller-manager", "--controllers=job,garbagecollector,resource-claim-controller,persistentvolume-binder-controller")
}

// RunScheduler starts kube-scheduler.
func (c *Cluster) RunScheduler(tb testing.TB) {
	tb.Helper()
	c.runComponent(tb, "kube-scheduler")
}

func (c *Cluster) runComponent(tb testing.TB, name string, flags ...string) {
	tb.Helper()
	binary := filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name)
	if _, err := os.Stat(binary); err != nil && os.Getenv("JOBKIT_API_SERVER_ONLY") != "" { //nolint:gosec // the developer's own setting
		tb.Skipf("this test needs %s, which setup-envtest does not have: install micromamba", name)
	}
	Run(tb, nil, append([]string{binary, "--kubeconfig=" + c.Kubeconfig(tb, name, "system:masters"),
		"--leader-elect=false", "--bind-address=127.0.0.1", "--secure-port=0"}, flags...)...)
}
