//go:build e2e

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

var restartsInPlace = jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}

func (s shared) until(name string) {
	s.Helper()
	for end := time.Now().Add(patience); !s.has(name); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) {
			s.Fatalf("the file %s never came", name)
		}
	}
}

func (s shared) has(name string) bool {
	_, err := os.Stat(filepath.Join(s.path, name))
	return err == nil
}

func testAPatternInThePod(t *testing.T) {
	t.Parallel()
	master := shell(1, `[ "$JOB_ATTEMPT" != 0 ] || { echo "NCCL error with TOKEN=$((6 * 7))secret"; exit 1; }`)
	rule := jobs.FailureRule{MessagePatterns: []string{"NCCL error"}, Action: jobs.RestartReplica}
	j := submitMaster(t, master, jobs.RunPolicy{FailureRules: []jobs.FailureRule{rule}})
	s := j.untilIs(status.Succeeded)
	if shown := asJSON(s) + run(t, "kubectl", "-n", j.object.GetNamespace(), "get", "events"); s.Failures != 1 || strings.Contains(shown, "42secret") {
		t.Errorf("got %s", shown)
	}
}

// saveSlowly takes longer than the 30 s after which torchrun would kill it.
const saveSlowly = `
import os, pathlib, signal, sys, time
def save(*_):
    with open("/shared/signals", "a") as signals:
        print(1, file=signals)
    time.sleep(35)
    pathlib.Path("/shared/saved").touch()
    sys.exit(1)
signal.signal(signal.SIGTERM, save)
pathlib.Path("/shared/started-" + os.environ["JOB_RESTARTS"]).touch()
time.sleep(3600)
`

// withCrasher is a job of a master, and a worker that crashes once when the file crash appears.
func withCrasher(t *testing.T, master jobs.ReplicaSpec) (job, shared) {
	all := roles{"Master": master, "Worker": shell(1, "until rm /shared/crash 2>/dev/null; do sleep 1; done; exit 1")}
	folder := share(t, all)
	return submit(t, "PyTorchJob", &pytorch.Spec{RunPolicy: restartsInPlace, ReplicaSpecs: all}), folder
}

func testALongCheckpoint(t *testing.T) {
	t.Parallel()
	master := withFramework(1, "pytorch-cpu", "torchrun", "--standalone", "--nnodes=1", "--nproc-per-node=1", "--no-python", "python", "-c", saveSlowly)
	master.Template.Spec.TerminationGracePeriodSeconds = ptr.To[int64](90)
	j, folder := withCrasher(t, master)
	folder.until("started-0")
	first := j.uids()
	folder.touch("crash")
	folder.until("started-1")
	if signals := folder.numbers("signals"); !folder.has("saved") || len(signals) != 1 {
		t.Errorf("it got %d signals, and saved: %v", len(signals), folder.has("saved"))
	}
	j.wantNewPods(first, 0)
	run(t, "kubectl", "-n", j.object.GetNamespace(), "delete", "pytorchjob", "j", "--cascade=orphan")
	run(t, "kubectl", "-n", j.object.GetNamespace(), "delete", "pods", "--all", "--grace-period=1")
}

func testAPreStopHook(t *testing.T) {
	t.Parallel()
	master := shell(1, "touch /shared/started-$JOB_RESTARTS; exec sleep 3600")
	hook := &corev1.ExecAction{Command: []string{"touch", "/shared/hooked"}}
	mainOf(master).Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Exec: hook}}
	j, folder := withCrasher(t, master)
	folder.until("started-0")
	j.untilIs(status.Running)
	first := j.uids()
	folder.touch("crash")
	folder.until("started-1")
	if j.wantNewPods(first, 0); !folder.has("hooked") {
		t.Error("the hook has not run")
	}
}

func testAShellsGracePeriod(t *testing.T) {
	t.Parallel()
	const work = "touch /shared/started; until [ -e /shared/deleted ]; do sleep 1; done; sleep 5; touch /shared/finished"
	all := roles{"Master": replicas(1, "trainer:dev", "bash", "-c", `bash -c "$0"; echo`, work)}
	folder := share(t, all)
	master := all["Master"]
	*master.Template.Spec.TerminationGracePeriodSeconds = 30
	j := submit(t, "PyTorchJob", &pytorch.Spec{RunPolicy: restartsInPlace, ReplicaSpecs: all})
	folder.until("started")
	run(t, "kubectl", "-n", j.object.GetNamespace(), "delete", "pytorchjob", "j")
	eventually(t, func() error {
		if j.pod("master-0").DeletionTimestamp == nil {
			return errors.New("the pod is not being deleted")
		}
		return nil
	})
	folder.touch("deleted")
	j.untilPodsGo()
	if !folder.has("finished") {
		t.Error("the program was killed with its shell")
	}
}

func (j job) untilPodsGo() {
	j.t.Helper()
	run(j.t, "kubectl", "-n", j.object.GetNamespace(), "wait", "--for=delete", "--timeout=2m", "pods", "--all")
}
