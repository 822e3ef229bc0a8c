//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jax"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

// A learner is a job of two ranks that runs weights.py under torchrun.
type learner struct {
	job
	shared shared
}

func submitLearner(tb testing.TB, runPolicy jobs.RunPolicy, spares int32, steps int) learner {
	tb.Helper()
	runPolicy.OnFailure = jobs.RestartJob
	runPolicy.ProgressPattern = `^step (?P<step>\d+)`
	workers := withFramework(2+spares, "pytorch-cpu", "torchrun", "/opt/weights.py", fmt.Sprint(steps))
	workers.Spares = spares
	spec := &pytorch.Spec{NprocPerNode: ptr.To(intstr.FromString("1")), RunPolicy: runPolicy, ReplicaSpecs: roles{"Worker": workers}}
	folder := share(tb, spec.ReplicaSpecs)
	return learner{submit(tb, "PyTorchJob", spec), folder}
}

// untilStarts returns as soon as the job has taken its first step so often.
func (l learner) untilStarts(count int) {
	l.t.Helper()
	for end := time.Now().Add(3 * time.Minute); len(l.shared.numbers("starts")) < count; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			l.t.Fatalf("start %d does not come: %s\n%s", count, asJSON(l.status()), strings.Join(l.logsButSteps(), "\n"))
		}
	}
}

func (j job) logsButSteps() []string {
	return slices.DeleteFunc(j.logs(), func(line string) bool { return strings.HasPrefix(line, "step ") })
}

// untilWarm waits until each pod has an interpreter waiting for torchrun, and one for its rank.
func (l learner) untilWarm() {
	l.t.Helper()
	l.until("be warm", func(s status.Job) bool {
		for _, pod := range l.pods() {
			if ranks := s.ReplicaStatuses["Worker"].Ranks; ranks != nil && ranks.ReadySpares == "" {
				return false
			}
			if strings.Count(l.exec(pod.Name, "cat /jobkit/supervisor/python/warm/*.recipe 2>/dev/null | tr '\\0' '\\n'; true"), "\nmtorch\n") < 2 {
				return false
			}
		}
		return true
	})
}

func (j job) exec(pod, script string) string {
	return run(j.t, "kubectl", "-n", j.object.GetNamespace(), "exec", pod, "--", "sh", "-c", script)
}

func (l learner) crash() { l.shared.touch("crash") }

func (l learner) loseLeader() {
	leader, err := os.ReadFile(filepath.Join(l.shared.path, "leader"))
	must(l.t, err)
	pod := l.pod(strings.TrimPrefix(string(leader), "j-"))
	must(l.t, cluster.Delete(l.t.Context(), pod))
}

func (l learner) result() string {
	l.untilIs(status.Succeeded)
	logs := l.logs()
	return logs[max(slices.IndexFunc(logs, func(line string) bool { return strings.HasPrefix(line, "RESULT") }), 0)]
}

func TestWarmStartsAndASpareReachTheSameWeights(t *testing.T) {
	const steps = 300
	cold := submitLearner(t, jobs.RunPolicy{}, 0, steps)
	warm := submitLearner(t, jobs.RunPolicy{RestartInPlace: true, WarmStart: true, StartCheck: &jobs.StartCheck{Command: []string{"true"}}}, 1, steps)
	warm.shared.touch("hold")
	warm.untilStarts(1)
	warm.untilWarm()
	warm.crash()
	must(t, os.Remove(filepath.Join(warm.shared.path, "hold")))
	warm.untilStarts(2)
	time.Sleep(time.Second)
	warm.loseLeader()
	warm.untilStarts(3)
	warm.wantWhy("Rank 0 is in j-worker-2")

	if got, want := warm.result(), cold.result(); got != want || !strings.HasPrefix(got, "RESULT") {
		t.Errorf("got %s, want %s", got, want)
	}
	warm.wantCounts(1, 1)
	// Worker 1 has had two warm starts, and the spare one. The lost pod's log has gone.
	seeds := sets.New(slices.DeleteFunc(warm.logs(), func(line string) bool { return !strings.HasPrefix(line, "warm with the seed") })...)
	if seeds.Len() != 3 {
		t.Errorf("the logs are:\n%s", strings.Join(warm.logsButSteps(), "\n"))
	}
}

func TestSpares(t *testing.T) {
	inPlace := jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}
	hasSpare := func(s status.Job) bool {
		ranks := s.ReplicaStatuses["Worker"].Ranks
		return ranks != nil && ranks.ReadySpares == "2"
	}
	for _, transport := range []mpi.Transport{mpi.Exec, mpi.SSH} {
		t.Run("under MPI over "+string(transport), func(t *testing.T) {
			t.Parallel()
			spec := debian.spec(3, transport)
			spec.SlotsPerWorker = nil
			spec.RunPolicy = inPlace
			mainOf(spec.ReplicaSpecs["Launcher"]).Command = []string{"sh", "-c", "[ $JOB_RESTARTS != 0 ] || exec sleep 600; exec mpirun /opt/allreduce-debian"}
			workers := spec.ReplicaSpecs["Worker"]
			workers.Spares = 1
			spec.ReplicaSpecs["Worker"] = workers
			j := submit(t, "MPIJob", spec)
			j.until("run with a spare", func(s status.Job) bool { return s.Is(status.Running) && hasSpare(s) })
			j.evict("worker-0")
			j.wantResults(results("j", 1, map[mpi.Transport]string{mpi.Exec: " gpus=GPU-7", mpi.SSH: " gpus=unset"}[transport], "worker-2", "worker-1")...)
			j.wantCounts(0, 1)
		})
	}

	t.Run("under JAX", func(t *testing.T) {
		t.Parallel()
		workers := withFramework(3, "jax", "sh", "-c", "[ $JOB_RESTARTS != 0 ] || exec sleep 600; exec python /opt/gather.py")
		workers.Spares = 1
		j := submit(t, "JAXJob", &jax.Spec{RunPolicy: inPlace, ReplicaSpecs: roles{"Worker": workers}})
		j.until("run with a spare", func(s status.Job) bool { return s.Is(status.Running) && hasSpare(s) })
		j.evict("worker-0")
		j.wantResults(results("j", 1, "", "worker-2", "worker-1")...)
	})

	t.Run("for a pod that fails its start check", func(t *testing.T) {
		t.Parallel()
		runPolicy := inPlace
		runPolicy.StartCheck = &jobs.StartCheck{Command: []string{"sh", "-c", "[ $JOB_RESTARTS$HOSTNAME != 0j-worker-1 ] || { sleep 5; exit 3; }"}}
		workers := shell(3, "[ $JOB_RESTARTS != 0 ] || exec sleep 600; echo RESULT $(RANK) $HOSTNAME")
		workers.Spares = 1
		j := submit(t, "PyTorchJob", &pytorch.Spec{RunPolicy: runPolicy, ReplicaSpecs: roles{"Worker": workers}})
		j.wantResults("0 j-worker-0", "1 j-worker-2")
		j.wantCounts(0, 1)
		if s := j.status(); len(s.BadNodes) != 1 || s.Incidents[0].Reason != "StartCheckFailed" {
			t.Error(asJSON(s))
		}
	})
}
