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
func crashers(ranks int32, inPlace bool) *pytorch.Spec {
	const script = `
		trap exit TERM
		touch /shared/started-$JOB_RESTARTS-$RANK
		[ $RANK = 0 ] || { sleep 3600 & wait; }
		echo $((JOB_RESTARTS + 1)) >${JOB_PROGRESS_FILE:-/dev/null}
		until [ -e /shared/crash ]; do echo working; usleep 20000; done
		rm /shared/crash
		exit 1`
	return &pytorch.Spec{ReplicaSpecs: roles{"Worker": shell(ranks, script)}, RunPolicy: jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: inPlace}}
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

// BenchmarkRestart times 16 ranks from a crash until every one runs again. With new pods, each
// crash is a new job's first, so that no backoff is in the figure. In place, one job has ten.
func BenchmarkRestart(b *testing.B) {
	const ranks = 16
	useFlags(b, supervisorFlag)
	crashes := func(inPlace bool, count int) []float64 {
		spec := crashers(ranks, inPlace)
		folder := share(b, spec.ReplicaSpecs)
		j := submit(b, "PyTorchJob", spec)
		folder.untilStarted(0, ranks)
		var seconds []float64
		for restart := range count {
			time.Sleep(5 * time.Second) // the kubelets come to rest, and the job works
			crashed := time.Now()
			folder.touch("crash")
			folder.untilStarted(restart+1, ranks)
			seconds = append(seconds, time.Since(crashed).Seconds())
		}
		j.wantCounts(int32(count), 0)
		run(b, "kubectl", "-n", j.object.GetNamespace(), "delete", "pytorchjob", "j", "--cascade=foreground")
		return seconds
	}
	for b.Loop() {
		newPods := slices.Concat(crashes(false, 1), crashes(false, 1), crashes(false, 1))
		inPlace := crashes(true, 10)
		b.Logf("with new pods %.2f, in place %.2f", newPods, inPlace)
		b.ReportMetric(slices.Sorted(slices.Values(newPods))[1], "s-new-pods")
		b.ReportMetric(inPlace[0], "s-first-in-place")
		b.ReportMetric(inPlace[9], "s-tenth-in-place")
		b.ReportMetric(slices.Max(inPlace), "s-worst-in-place")
	}
}
