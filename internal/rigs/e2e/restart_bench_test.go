//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/pytorch"
)

// crashers are ranks that say when they start, and print until rank 0 finds a file named crash.
func crashers(ranks int32) *pytorch.Spec {
	const script = `
		trap exit TERM
		touch /shared/started-$JOB_RESTARTS-$RANK
		[ $RANK = 0 ] || { sleep 3600 & wait; }
		echo $((JOB_RESTARTS + 1)) >${JOB_PROGRESS_FILE:-/dev/null}
		until [ -e /shared/crash ]; do echo working; usleep 20000; done
		rm /shared/crash
		exit 1`
	return &pytorch.Spec{ReplicaSpecs: roles{"Worker": shell(ranks, script)}, RunPolicy: jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}}
}

func (s shared) untilStarted(restarts, ranks int) {
	s.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		started, err := filepath.Glob(filepath.Join(s.path, fmt.Sprintf("started-%d-*", restarts)))
		must(s, err)
		if len(started) == ranks {
			return
		}
		if time.Now().After(end) {
			s.Fatalf("after restart %d, only these have started: %q", restarts, started)
		}
	}
}

// BenchmarkRestart times two pods under torchrun from a fault until their next step. Each figure is the median of three faults of one job.
func BenchmarkRestart(b *testing.B) {
	inPlace := jobs.RunPolicy{RestartInPlace: true}
	warm := jobs.RunPolicy{RestartInPlace: true, WarmStart: true}
	for _, way := range []struct {
		name      string
		runPolicy jobs.RunPolicy
		spares    int32
		fault     func(learner)
	}{
		{"crash-new-pods", jobs.RunPolicy{}, 0, learner.crash},
		{"crash-in-place", inPlace, 0, learner.crash},
		{"crash-warm", warm, 0, learner.crash},
		{"lost-pod-warm-spare", warm, 1, learner.loseLeader},
	} {
		b.Run(way.name, func(b *testing.B) {
			l := submitLearner(b, way.runPolicy, way.spares, 1_000_000)
			var seconds []float64
			for trial := 1; trial <= 3; trial++ {
				l.untilStarts(trial)
				if way.runPolicy.WarmStart {
					l.untilWarm()
				}
				time.Sleep(5 * time.Second) // the nodes come to rest, and the job works
				if trial != 2 {
					b.ReportMetric(l.mebibytes("j-worker-1"), fmt.Sprint("MiB-before-fault-", trial))
				}
				began := time.Now()
				way.fault(l)
				l.untilStarts(trial + 1)
				seconds = append(seconds, time.Since(began).Seconds())
			}
			b.Logf("%.2f s", seconds)
			b.ReportMetric(slices.Sorted(slices.Values(seconds))[1], "s")
			b.ReportMetric(0, "ns/op")
			run(b, "kubectl", "-n", l.object.GetNamespace(), "delete", "pytorchjob", "j", "--cascade=foreground")
		})
	}
}

// mebibytes is the anonymous memory of a pod's processes, with what they share counted once.
func (j job) mebibytes(pod string) float64 {
	var kibibytes float64
	_, err := fmt.Sscan(j.exec(pod, `cat /proc/[0-9]*/smaps_rollup 2>/dev/null | awk '/^Pss_Anon/ {sum += $2} END {print sum}'`), &kibibytes)
	must(j.t, err)
	return kibibytes / 1024
}
