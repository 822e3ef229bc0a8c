//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

// A faulty job runs faults.py.
type faulty struct {
	job
	shared shared
}

func submitFaulty(tb testing.TB, runPolicy jobs.RunPolicy, pods, ranksPerPod int32, command ...string) faulty {
	tb.Helper()
	runPolicy.ProgressPattern = `^step (?P<step>\d+)`
	spec := &pytorch.Spec{
		NprocPerNode: ptr.To(intstr.FromString(fmt.Sprint(ranksPerPod))), RunPolicy: runPolicy,
		ReplicaSpecs: roles{"Worker": withFramework(pods, "pytorch-cpu", command...)},
	}
	folder := share(tb, spec.ReplicaSpecs)
	return faulty{submit(tb, "PyTorchJob", spec), folder}
}

// inject waits until the job has started so often, has a rank commit a fault, and returns the incident.
func (f faulty) inject(starts int, fault string, rank int) status.Incident {
	f.t.Helper()
	before := f.until("take steps", func(s status.Job) bool { return s.Is(status.Running) && len(f.shared.numbers("starts")) >= starts })
	f.shared.touch(fmt.Sprint(fault, "-", rank))
	after := f.until("have an incident", func(s status.Job) bool { return s.Failures+s.Disruptions > before.Failures+before.Disruptions })
	return after.Incidents[len(after.Incidents)-1]
}

func (j job) plugin(command string) string {
	return run(j.t, filepath.Join(cache, "bin", "kubectl-jobkit"), command, j.object.GetName(), "-n", j.object.GetNamespace())
}

func (j job) wantWhy(phrases ...string) {
	j.t.Helper()
	if why := j.plugin("why"); !containsAll(why, phrases) {
		j.t.Errorf("want %q in:\n%s", phrases, why)
	}
}

// wantIncident is for a rank of worker 1.
func wantIncident(t *testing.T, got status.Incident, rank, code int32) {
	const replica = "j-worker-1"
	t.Helper()
	if got.Replica != replica || ptr.Deref(got.Rank, -1) != rank || got.ExitCode != code || got.BlamesNode {
		t.Errorf("want rank %d in %s with the code %d, got %s", rank, replica, code, asJSON(got))
	}
}

func TestBlameInPyTorch(t *testing.T) {
	fatal := jobs.RunPolicy{OnFailure: jobs.FailJob, CleanPodPolicy: jobs.CleanRunning}

	t.Run("a slow rank under torchrun", func(t *testing.T) {
		f := submitFaulty(t, fatal, 2, 2, "torchrun", "/opt/faults.py")
		wantIncident(t, f.inject(1, "linger", 3), 3, 1)
		f.wantCounts(1, 0)
		f.wantWhy("has failed", "j-worker-1, rank 3", "in commit_faults", "ValueError: a bad sample")
	})

	t.Run("plain Python under a shell, with new pods", func(t *testing.T) {
		f := submitFaulty(t, jobs.RunPolicy{OnFailure: jobs.RestartJob}, 2, 1, "bash", "-c", "python /opt/faults.py || exit 1")
		wantIncident(t, f.inject(1, "exit", 1), 1, 42)
		f.until("work again", func(s status.Job) bool { return s.LostSeconds > 0 })
		if history := f.plugin("history"); !containsAll(history, []string{"exit code 42", "RestartJob", "x", "Goodput"}) {
			t.Error(history)
		}
	})

	t.Run("a script that sets PYTHONPATH anew", func(t *testing.T) {
		f := submitFaulty(t, fatal, 2, 2, "bash", "-c", "PYTHONPATH=/opt exec torchrun /opt/faults.py")
		wantIncident(t, f.inject(1, "kill", 2), 2, 137)
	})

	t.Run("a fatal hang", func(t *testing.T) {
		hangs := fatal
		hangs.ProgressDeadlineSeconds = ptr.To[int64](5)
		hangs.ProgressWarmupSeconds = ptr.To[int64](20)
		f := submitFaulty(t, hangs, 2, 1, "torchrun", "/opt/faults.py")
		wantIncident(t, f.inject(1, "sleep", 1), 1, 0)
		eventually(t, func() error {
			if first, second := f.pod("worker-0").Status.Phase, f.pod("worker-1").Status.Phase; first != corev1.PodFailed || second != corev1.PodFailed {
				return fmt.Errorf("the pods are %s and %s", first, second)
			}
			return nil
		})
		f.wantWhy("NoProgress", "stacks of rank 1", "in commit_faults")
	})
}

func TestBlameInMPI(t *testing.T) {
	for name, m := range makes {
		for fault, code := range map[string]int32{"crash": 3, "kill": 137} {
			if name == "MPICH" && fault == "crash" {
				continue // on several hosts, its mpirun waits for ever after a rank's exit, also outside a cluster
			}
			t.Run(name+"/"+fault, func(t *testing.T) {
				t.Parallel()
				spec := m.spec(2, map[string]mpi.Transport{"crash": mpi.Exec, "kill": mpi.SSH}[fault])
				spec.RunPolicy = jobs.RunPolicy{OnFailure: jobs.FailJob, AvoidNodes: &jobs.NodePolicy{}}
				launcher := mainOf(spec.ReplicaSpecs["Launcher"])
				launcher.Command = []string{launcher.Command[0], "/opt/resume-" + m.framework, "0"}
				folder := share(t, spec.ReplicaSpecs)
				j := submit(t, "MPIJob", spec)
				j.until("take steps", func(status.Job) bool {
					return len(folder.numbers("checkpoint")) > 0 && folder.numbers("checkpoint")[0] > 15
				})
				folder.touch(fault)

				s := j.untilIs(status.Failed)
				got := s.Incidents[0]
				if m == debian {
					wantIncident(t, got, 3, code)
				}
				// The others may not tell which rank was first.
				wrong := (got.Replica != "j-worker-1" && got.Replica != "") || ptr.Deref(got.Rank, 3) != 3
				if wrong || got.ReportedBy != "j-launcher" || len(s.BadNodes) > 0 {
					t.Errorf("got %s\n%s", asJSON(s), strings.Join(j.logs(), "\n"))
				}
			})
		}
	}
}

// BenchmarkBlame injects faults into random ranks of one job, and counts how often status names that rank.
func BenchmarkBlame(b *testing.B) {
	const pods, ranksPerPod, rounds, seed = 3, 2, 6, 1
	runPolicy := jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true, ProgressDeadlineSeconds: ptr.To[int64](5)}
	f := submitFaulty(b, runPolicy, pods, ranksPerPod, "torchrun", "/opt/faults.py")

	random := rand.New(rand.NewPCG(seed, 0))
	counts := map[string]float64{}
	injected := 0
	for range rounds {
		for _, fault := range []string{"raise", "linger", "exit", "kill", "segfault", "sleep", "freeze"} {
			rank := random.IntN(pods * ranksPerPod)
			injected++
			got := f.inject(injected, fault, rank)
			verdict := "wrong"
			if got.Replica == fmt.Sprint("j-worker-", rank/ranksPerPod) && ptr.Deref(got.Rank, -1) == int32(rank) {
				verdict = "right"
			} else if got.Rank == nil && (got.Replica == "" || got.Replica == fmt.Sprint("j-worker-", rank/ranksPerPod)) {
				verdict = "unknown"
			}
			counts[verdict]++
			if verdict != "right" {
				b.Logf("%s of rank %d: %s", fault, rank, asJSON(got))
			}
		}
	}
	f.wantCounts(int32(injected), 0)
	for _, verdict := range []string{"right", "unknown", "wrong"} {
		b.ReportMetric(counts[verdict], verdict)
	}
	if counts["wrong"] > 0 || counts["right"] < 0.95*float64(injected) {
		b.Errorf("of %d faults: %v", injected, counts)
	}
}
